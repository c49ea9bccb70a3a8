package stormglass.load;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import stormglass.jdk.Hooks;

/** How shared code finds the classes of the worker that calls it. */
public final class ContextClasses {
    private ContextClasses() {}

    public static Class<?> forName(String name) throws ClassNotFoundException {
        needsClass(name);
        try {
            return Class.forName(name, true, loader());
        } catch (ClassNotFoundException missing) {
            // Settings and Flux files name Storm's classes as their own version did.
            String renamed = name.replaceFirst("^(backtype\\.storm|storm(?=\\.trident))\\.", "org.apache.storm.");
            if (renamed.equals(name)
                    || System.getProperty("stormglass.oldDefaults") == null
                    || ClassFile.find(renamed) == null) {
                throw missing;
            }
            return Class.forName(renamed, true, loader());
        }
    }

    /** Waits if another thread is initializing the class of this name. */
    public static void needsClass(String name) {
        try {
            if (Hooks.hasInitializerWaited && name != null) {
                Hooks.needsClass(Class.forName(name, false, loader()));
            }
        } catch (ClassNotFoundException | LinkageError missing) {
            // The caller is about to hear that itself.
        }
    }

    private static ClassLoader loader() {
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        return context == null || context == ClassLoader.getSystemClassLoader() ? SharedLoader.INSTANCE : context;
    }

    public static class Input extends ObjectInputStream {
        public Input(InputStream in) throws IOException {
            super(in);
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass type) throws IOException, ClassNotFoundException {
            needsClass(type.getName());
            try {
                return Class.forName(type.getName(), false, loader());
            } catch (ClassNotFoundException primitive) {
                return super.resolveClass(type);
            }
        }

        @Override
        @SuppressWarnings("deprecation")
        protected Class<?> resolveProxyClass(String[] names) throws ClassNotFoundException {
            Class<?>[] interfaces = new Class<?>[names.length];
            for (int index = 0; index < names.length; index++) {
                interfaces[index] = Class.forName(names[index], false, loader());
            }
            return java.lang.reflect.Proxy.getProxyClass(loader(), interfaces);
        }
    }
}

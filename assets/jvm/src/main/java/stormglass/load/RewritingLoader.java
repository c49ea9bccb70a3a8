package stormglass.load;

import java.util.jar.Attributes;
import stormglass.jdk.Hooks;

/** Defines some classes of the class path itself, and leaves the rest to its parent. */
abstract class RewritingLoader extends ClassLoader {
    static {
        registerAsParallelCapable();
    }

    RewritingLoader(ClassLoader parent) {
        super(parent);
    }

    /** Null leaves it to the parent. */
    abstract ClassFile classFile(String name);

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Hooks.enterHost();
        try {
            synchronized (getClassLoadingLock(name)) {
                Class<?> loaded = findLoadedClass(name);
                ClassFile file = loaded == null ? classFile(name) : null;
                if (file != null) {
                    definePackageOf(name, file.manifest());
                    return defineClass(name, file.bytes(), 0, file.bytes().length, file.domain());
                }
                return loaded != null ? loaded : getParent().loadClass(name);
            }
        } finally {
            Hooks.exitHost();
        }
    }

    /** Libraries read their own versions from it. */
    private synchronized void definePackageOf(String className, Attributes manifest) {
        String name = className.substring(0, Math.max(0, className.lastIndexOf('.')));
        if (!name.isEmpty() && getDefinedPackage(name) == null) {
            definePackage(
                    name,
                    manifest.getValue(Attributes.Name.SPECIFICATION_TITLE),
                    manifest.getValue(Attributes.Name.SPECIFICATION_VERSION),
                    manifest.getValue(Attributes.Name.SPECIFICATION_VENDOR),
                    manifest.getValue(Attributes.Name.IMPLEMENTATION_TITLE),
                    manifest.getValue(Attributes.Name.IMPLEMENTATION_VERSION),
                    manifest.getValue(Attributes.Name.IMPLEMENTATION_VENDOR),
                    null);
        }
    }
}

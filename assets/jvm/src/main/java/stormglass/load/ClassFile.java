package stormglass.load;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.jar.Attributes;
import java.util.jar.Manifest;

/** A class on the class path, with what code may ask about its origin. */
record ClassFile(byte[] bytes, ProtectionDomain domain, Attributes manifest) {
    /** Null if there is none. */
    static ClassFile find(String name) {
        String path = name.replace('.', '/') + ".class";
        URL url = ClassLoader.getSystemResource(path);
        if (url == null || url.getProtocol().equals("jrt")) {
            return null;
        }
        try {
            URLConnection connection = url.openConnection();
            JarURLConnection jar = connection instanceof JarURLConnection it ? it : null;
            URL location = jar != null ? jar.getJarFileURL() : folderOf(url, path);
            Manifest manifest = jar != null ? Manifests.of(jar) : null;
            try (InputStream in = connection.getInputStream()) {
                ProtectionDomain domain = new ProtectionDomain(new CodeSource(location, (CodeSigner[]) null), null);
                return new ClassFile(
                        in.readAllBytes(), domain, manifest == null ? new Attributes() : manifest.getMainAttributes());
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static URL folderOf(URL file, String path) throws IOException {
        String up =
                "../".repeat((int) path.chars().filter(letter -> letter == '/').count());
        return URI.create(file.toString()).resolve("./" + up).toURL();
    }

    /** The oldest Java that runs it. */
    int javaVersion() {
        return bytes.length < 8 ? 0 : ByteBuffer.wrap(bytes).getChar(6) - 44;
    }

    ClassFile with(byte[] rewritten) {
        return new ClassFile(rewritten, domain, manifest);
    }

    /** A jar's connection copies its manifest, which may be large, each time that it is asked. */
    private static final class Manifests {
        private static final java.util.Map<String, Manifest> BY_JAR = new java.util.HashMap<>();

        static synchronized Manifest of(JarURLConnection jar) throws IOException {
            String name = jar.getJarFileURL().toString();
            if (!BY_JAR.containsKey(name)) {
                BY_JAR.put(name, jar.getManifest());
            }
            return BY_JAR.get(name);
        }
    }
}

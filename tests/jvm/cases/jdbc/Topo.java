package cases.jdbc;

import cases.Numbers;
import cases.Stage;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;
import java.util.logging.Logger;
import org.apache.storm.Config;
import org.apache.storm.tuple.Tuple;

/** Connects through a driver that only META-INF/services names. */
public class Topo extends Stage {
    public static class Stub implements Driver {
        static {
            try {
                DriverManager.registerDriver(new Stub());
            } catch (SQLException error) {
                throw new IllegalStateException(error);
            }
        }

        public Connection connect(String url, Properties info) {
            return (Connection) Proxy.newProxyInstance(
                    Stub.class.getClassLoader(), new Class<?>[] {Connection.class}, (self, method, args) -> url);
        }

        public boolean acceptsURL(String url) {
            return true;
        }

        public DriverPropertyInfo[] getPropertyInfo(String url, Properties info) {
            return null;
        }

        public int getMajorVersion() {
            return 1;
        }

        public int getMinorVersion() {
            return 0;
        }

        public boolean jdbcCompliant() {
            return false;
        }

        public Logger getParentLogger() {
            return null;
        }
    }

    protected void process(Tuple input) throws Exception {
        String url = DriverManager.getConnection("jdbc:stub").getCatalog();
        Thread.sleep(2000);
        finish(input, url + " of " + DriverManager.drivers().count());
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit(new Numbers(1), new Config());
    }
}

package stormglass.junit;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/**
 * One case of the report that {@code stormglass test --junit} writes.
 *
 * @param failure why it failed and what to type next; null if it passed
 * @param seed the one that failed, or null
 * @param remarks the notes and warnings of a pass
 */
record Outcome(String name, String failure, String seed, String remarks) {
    static List<Outcome> readAll(Path report) throws IOException {
        NodeList cases;
        try {
            cases = DocumentBuilderFactory.newDefaultInstance()
                    .newDocumentBuilder()
                    .parse(report.toFile())
                    .getElementsByTagName("testcase");
        } catch (ParserConfigurationException | SAXException damaged) {
            throw new IOException(damaged);
        }
        List<Outcome> outcomes = new ArrayList<>();
        for (int index = 0; index < cases.getLength(); index++) {
            outcomes.add(of((Element) cases.item(index)));
        }
        return outcomes;
    }

    private static Outcome of(Element test) {
        Element problem = first(test, "failure", "error");
        Element seed = first(test, "property");
        Element remarks = first(test, "system-out");
        String interruption = first(test, "skipped") == null ? null : "stormglass was interrupted";
        return new Outcome(
                test.getAttribute("name"),
                problem == null ? interruption : problem.getTextContent().stripTrailing(),
                seed == null ? null : seed.getAttribute("value"),
                remarks == null ? "" : remarks.getTextContent());
    }

    private static Element first(Element parent, String... tags) {
        for (String tag : tags) {
            if (parent.getElementsByTagName(tag).item(0) instanceof Element found) {
                return found;
            }
        }
        return null;
    }
}

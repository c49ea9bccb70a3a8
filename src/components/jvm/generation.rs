//! Which Storm some jars were built for.

use std::path::{Path, PathBuf};
use std::{fs, io};

use memchr::memmem;

use super::class_file::ClassFile;
use super::class_path;
use super::code::JvmError;
use super::toolchain;

const IN_STORM_2: &str = "org/apache/storm/executor/Executor.class";
const IN_STORM_1: &str = "org/apache/storm/topology/TopologyBuilder.class";
const IN_STORM_0: &str = "backtype/storm/topology/TopologyBuilder.class";
const IN_JSTORM: &str = "com/alibaba/jstorm/client/ConfigExtension.class";

/// The packages that any spout, bolt or main method names.
const API: [&str; 5] = ["topology/", "task/", "tuple/", "spout/", "trident/"];
/// The class file version of Java 8, which Storm 2 needs.
const JAVA_8: u16 = 52;

/// Parts of references that only JStorm can satisfy.
const ONLY_JSTORM: [&str; 9] = [
    "com/alibaba/jstorm/",
    "shade/storm/",
    ".localFirstGrouping(",
    "backtype/storm/task/ICollectorCallback",
    "backtype/storm/task/TopologyContext.getTopologyId(",
    "backtype/storm/tuple/Values.<init>([Ljava/lang/String;",
    "backtype/storm/tuple/Values.<init>([Ljava/lang/Integer;",
    "backtype/storm/utils/TupleHelpers",
    "backtype/storm/utils/Utils.loadConf(",
];
/// Parts of references that Storm 1 can satisfy, and Storm 2 cannot.
const ONLY_STORM_1: [&str; 13] = [
    ".getSourceGlobalStreamid(",
    "LocalCluster.submitTopology(Ljava/lang/String;Ljava/util/Map;Lorg/apache/storm/generated/StormTopology;)V",
    "org/apache/storm/utils/NimbusClient.getClient()Lorg/apache/storm/generated/Nimbus$Client;",
    "org/apache/storm/utils/Utils.getInt(",
    "org/apache/storm/utils/Utils.getDouble(",
    "org/apache/storm/utils/Utils.getBoolean(",
    "org/apache/storm/utils/Utils.getString(",
    "org/apache/storm/utils/Utils.getStrings(",
    "org/apache/storm/utils/Utils.newInstance(",
    "org/apache/storm/task/TopologyContext.getHooks()Ljava/util/Collection;",
    "org/apache/storm/transactional/TransactionalTopologyBuilder",
    "org/apache/storm/kafka/SpoutConfig",
    "org/apache/storm/kafka/ZkHosts",
];

#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
pub(super) enum Generation {
    Storm2,
    Storm1,
    /// 0.9 and 0.10, whose package is `backtype.storm`.
    Storm0,
    JStorm,
}

impl Generation {
    pub fn name(self) -> &'static str {
        match self {
            Self::Storm2 => "Storm 2",
            Self::Storm1 => "Storm 1",
            Self::Storm0 => "Storm 0.9 or 0.10",
            Self::JStorm => "JStorm",
        }
    }

    /// The Storm that an entry of a class path holds itself.
    pub fn held_by(entry: &Path) -> Option<Self> {
        let marks = [
            (IN_STORM_2, Self::Storm2),
            (IN_JSTORM, Self::JStorm),
            (IN_STORM_1, Self::Storm1),
            (IN_STORM_0, Self::Storm0),
        ];
        let holds = class_path::index(entry);
        let is_storm = holds(IN_STORM_1) || holds(IN_STORM_0);
        marks.into_iter().find(|(mark, _)| is_storm && holds(mark)).map(|it| it.1)
    }

    /// An old Storm among the jars decides, and otherwise the first jar that uses Storm.
    pub fn of(jars: &[PathBuf]) -> Result<Self, JvmError> {
        let held = jars.iter().enumerate().find_map(|(at, it)| Some((at, Self::held_by(it)?)));
        let before_storm = match held {
            Some((at, Self::Storm2)) => &jars[..at],
            Some((_, old)) => return Ok(old),
            None => jars,
        };
        let used = before_storm.iter().find_map(|it| Self::remembered(it).transpose());
        Ok(match used.transpose()? {
            // Storm 1 is told by hints only, which a user may overrule by listing Storm 2.
            Some(Self::Storm1) if held.is_some() => Self::Storm2,
            used => used.unwrap_or(Self::Storm2),
        })
    }

    /// Reading a fat jar takes a second, so it is done once for each build.
    fn remembered(entry: &Path) -> Result<Option<Self>, JvmError> {
        let inputs = (class_path::stamp(entry), ONLY_JSTORM, ONLY_STORM_1);
        let mut unreadable = None;
        let file = toolchain::cached("generation", inputs, Path::is_file, |file| {
            let used = Self::used_by(entry).map_err(|it| unreadable.insert(it).kind());
            Ok(fs::write(file, used.map_err(io::Error::from)?.map_or("", Self::name))?)
        });
        unreadable.map_or(Ok(()), |cause| Err(JvmError::Jar { jar: entry.to_owned(), cause }))?;
        let name = fs::read_to_string(file?).unwrap_or_default();
        let all = [Self::Storm2, Self::Storm1, Self::Storm0, Self::JStorm];
        Ok(all.into_iter().find(|it| it.name() == name))
    }

    fn used_by(entry: &Path) -> io::Result<Option<Self>> {
        let mut hints = Hints::default();
        class_path::read_each(entry, &[".class", "/pom.xml"], |name, bytes| {
            if name.ends_with(".xml") {
                hints.poms.push(String::from_utf8_lossy(bytes).split_whitespace().collect());
            } else if memmem::find(bytes, b"storm/").is_some() {
                ClassFile::parse(bytes).iter().for_each(|class| hints.note(class));
            }
        })?;
        Ok(hints.generation())
    }
}

/// What one jar's classes say of their Storm.
#[derive(Default)]
struct Hints {
    uses_backtype: bool,
    /// The latest version among the classes that use `org.apache.storm`.
    apache_version: Option<u16>,
    needs_jstorm: bool,
    needs_storm_1: bool,
    /// Without white space.
    poms: Vec<String>,
}

impl Hints {
    fn note(&mut self, class: &ClassFile<'_>) {
        for reference in class.references() {
            let is_api = |root| {
                let rest = reference.strip_prefix(root);
                rest.is_some_and(|rest| API.iter().any(|it| rest.starts_with(it)))
            };
            self.uses_backtype |= is_api("backtype/storm/") || is_api("storm/");
            let version = is_api("org/apache/storm/").then_some(class.version);
            self.apache_version = self.apache_version.max(version);
            self.needs_jstorm |= ONLY_JSTORM.iter().any(|it| reference.contains(it));
            self.needs_storm_1 |= ONLY_STORM_1.iter().any(|it| reference.contains(it));
        }
    }

    fn generation(&self) -> Option<Generation> {
        // A fat jar also holds the poms of its libraries.
        let pom = if let [own] = &self.poms[..] { own } else { "" };
        let names_storm_1 = ["storm-core</artifactId><version>1.", "<storm.version>1."]
            .iter()
            .any(|it| pom.contains(it));
        Some(match self.apache_version {
            Some(version) if version < JAVA_8 || self.needs_storm_1 || names_storm_1 => {
                Generation::Storm1
            }
            Some(_) => Generation::Storm2,
            None if !self.uses_backtype => return None,
            None if self.needs_jstorm || pom.contains("jstorm-core<") => Generation::JStorm,
            None => Generation::Storm0,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::class_file::tests::calling;
    use super::Generation::{JStorm, Storm0, Storm1, Storm2};
    use super::*;

    fn folder(files: &[(&str, Vec<u8>)]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().expect("a folder");
        for (name, bytes) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().expect("a parent")).expect("writable");
            fs::write(path, bytes).expect("writable");
        }
        folder
    }

    #[test]
    fn a_thin_jar_is_told_by_its_references_its_java_and_its_pom() {
        let tuple = |version, root: &str, method| {
            ("A.class", calling(version, &format!("{root}/storm/tuple/Tuple"), method, "()V"))
        };
        let (new, old) = (tuple(52, "org/apache", "size"), tuple(52, "backtype", "size"));
        let other = |class, method, kind| ("B.class", calling(52, class, method, kind));
        let pom = |name, text: &str| (name, text.as_bytes().to_vec());
        let storm_1 = "<artifactId>storm-core</artifactId>\n  <version>1.2.3</version>";
        let cases = [
            (vec![other("java/util/List", "size", "()I")], None),
            (vec![new.clone()], Some(Storm2)),
            (vec![new.clone(), ("B.class", old.1.clone())], Some(Storm2)),
            (vec![tuple(51, "org/apache", "size")], Some(Storm1)),
            (vec![tuple(52, "org/apache", "getSourceGlobalStreamid")], Some(Storm1)),
            (vec![new.clone(), pom("a/pom.xml", storm_1)], Some(Storm1)),
            (vec![new, pom("a/pom.xml", storm_1), pom("b/pom.xml", "")], Some(Storm2)),
            (vec![old.clone()], Some(Storm0)),
            (
                vec![
                    old.clone(),
                    other("backtype/storm/topology/BoltDeclarer", "localFirstGrouping", "()V"),
                ],
                Some(JStorm),
            ),
            (vec![old, pom("a/pom.xml", "<artifactId>jstorm-core</artifactId>")], Some(JStorm)),
        ];
        for (row, (files, expected)) in cases.into_iter().enumerate() {
            assert_eq!(Generation::used_by(folder(&files).path()).ok(), Some(expected), "{row}");
        }
    }

    #[test]
    fn the_first_storm_among_the_jars_decides() {
        let storm = |marks: &[&str]| folder(&Vec::from_iter(marks.iter().map(|it| (*it, vec![]))));
        let (two, one) = (storm(&[IN_STORM_1, IN_STORM_2]), storm(&[IN_STORM_1]));
        let (zero, jstorm) = (storm(&[IN_STORM_0]), storm(&[IN_STORM_0, IN_JSTORM]));
        for (first, expected) in
            [(&two, Storm2), (&one, Storm1), (&zero, Storm0), (&jstorm, JStorm)]
        {
            let jars = [first, &one, &two].map(|it| it.path().to_owned());
            assert_eq!(Generation::of(&jars).ok(), Some(expected));
        }
    }
}

//! Finds the main methods that build a topology, among compiled classes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::class_file::ClassFile;
use super::class_path::read_each;

/// The classes of any Storm through which a topology is built or submitted.
const SIGNS: [&str; 7] = [
    "StormSubmitter",
    "LocalCluster",
    "ConfigurableTopology",
    "TopologyBuilder",
    "TridentTopology",
    "StreamBuilder",
    "LinearDRPCTopologyBuilder",
];

/// The classes in this folder that have a main method and use one of those, by themselves or through
/// others in the folder. The nearest come first.
pub(crate) fn topology_mains(folder: &Path) -> Vec<String> {
    let (mut mains, mut uses) = (Vec::new(), BTreeMap::new());
    // A class that cannot be read is not found, and the user can still name it.
    let _unreadable = read_each(folder, &[".class"], |file, bytes| {
        let name = Path::new(file).strip_prefix(folder).map(|it| it.with_extension(""));
        let Some((name, class)) = name.ok().zip(ClassFile::parse(bytes)) else { return };
        let name = name.to_string_lossy().replace('\\', "/");
        if class.has_text("main") && class.has_text("([Ljava/lang/String;)V") {
            mains.push(name.clone());
        }
        uses.insert(name, Vec::from_iter(class.references().filter(|it| !it.contains('.'))));
    });
    let found = mains.iter().filter_map(|it| Some((distance(it, &uses)?, it.replace('/', "."))));
    BTreeSet::from_iter(found).into_iter().map(|(_, name)| name).collect()
}

/// How many of the folder's classes lie between this one and Storm's.
fn distance(main: &str, uses: &BTreeMap<String, Vec<String>>) -> Option<usize> {
    let is_sign = |class: &&str| {
        class
            .rsplit_once('/')
            .is_some_and(|(at, name)| at.contains("storm") && SIGNS.contains(&name))
    };
    let (mut seen, mut nearest) = (BTreeSet::from([main]), vec![main]);
    for distance in 0.. {
        let used = nearest.iter().filter_map(|it| uses.get(*it)).flatten().map(String::as_str);
        nearest = used.filter(|it| seen.insert(it)).collect();
        if nearest.is_empty() || nearest.iter().any(is_sign) {
            return (!nearest.is_empty()).then_some(distance);
        }
    }
    None
}

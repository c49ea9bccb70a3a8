//! Warns of what is assumed in place of Java classes whose jars were not given.

use super::{Node, Pair, Reader, Resolver};
use crate::components::{self, Assumed, Behaviour, Folder};
use crate::topology::{Config, FindingCode, Topology};

impl Resolver {
    pub(super) fn check_assumptions(&mut self, document: &mut Node) {
        if self.java.is_some() {
            return;
        }
        let config = document.entry("config");
        let config = config.and_then(|it| Reader::default().settings(it)).unwrap_or_default();
        for (id, bolt) in document.entries_of_mut("bolts") {
            for class in bolt.items_of("inputs").into_iter().filter_map(|it| it.get("class")) {
                let name = class.node.as_str().unwrap_or_default();
                let message = format!("the grouping `{name}` is assumed to pick each task in turn");
                let help =
                    "give the input a `script` in a scenario, or give the topology its `jars`";
                self.warn(FindingCode::AssumedBehaviour, id, class.mistake(message).help(help));
            }
            self.drop_refused_window(id, bolt, &config);
        }
    }

    /// An imported window is a guess from the names of an unknown class's methods, and a guess
    /// must not crash the run.
    fn drop_refused_window(&mut self, id: &str, bolt: &mut Node, config: &Config) {
        let is_imported = |window: &Pair<'_>| window.key.file != 0 && bolt.get("class").is_some();
        let Some(window) = bolt.entry("window").filter(is_imported) else { return };
        let Some(reason) = rejection(window, config) else { return };
        let message =
            format!("Storm would not prepare `{id}`: {reason}. It is assumed to have no window");
        let help = "raise that setting, for instance with --set";
        self.warn(FindingCode::AssumedBehaviour, id, window.mistake(message).help(help));
        bolt.remove("window");
    }
}

fn rejection(window: Pair<'_>, config: &Config) -> Option<String> {
    let window = Some(Reader::default().window(window)?);
    let behaviour = Behaviour::Assumed(Assumed { window, ..Assumed::default() });
    let components = vec![components::blank_bolt("bolt")];
    let mut alone = Topology { name: String::new(), config: config.clone(), components };
    components::install(&mut alone, [("bolt", &behaviour)], &Folder("".into()));
    components::window_rejection(&config.merged(&alone.components.first()?.config))
}

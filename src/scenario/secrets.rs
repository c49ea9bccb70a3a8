//! Hides passwords and the like in a document that is about to be stored.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::mentions::Mentions;
use super::settings::well_known;
use super::{Kind, Node, keys, normalize};

const MASK: &str = "********";
const SECRET_WORDS: [&str; 15] = [
    "accountkey",
    "authorization",
    "webhook",
    "sharedkey",
    "password",
    "passwd",
    "passphrase",
    "pwd",
    "secret",
    "token",
    "credential",
    "apikey",
    "accesskey",
    "privatekey",
    "jaas",
];

/// Shorter values are too likely to be part of something else.
const SHORTEST_SECRET: usize = 4;

/// Values that placeholders took from the environment, or from a property that looks secret.
#[derive(Clone, Default)]
pub(crate) struct Secrets(BTreeSet<String>);

impl fmt::Debug for Secrets {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(MASK)
    }
}

impl Secrets {
    pub fn note(&mut self, placeholder: &str, value: &str) {
        let is_private = placeholder.starts_with("ENV-") || looks_secret(placeholder);
        let value = value.trim();
        if is_private && value.len() >= SHORTEST_SECRET && !self.0.contains(value) {
            self.0.insert(value.to_owned());
        }
    }

    /// `text` with a star for each character of a secret, so that its columns hold.
    pub fn hide(&self, text: &str) -> String {
        let stars = |text: String, secret: &String| {
            text.replace(secret, &"*".repeat(secret.chars().count()))
        };
        // A secret that starts with another one sorts after it, and must go first.
        self.0.iter().rev().fold(text.to_owned(), stars)
    }
}

/// Masks what looks secret and no script can read.
pub(super) struct Masker<'a> {
    read: Mentions,
    filled_in: &'a Secrets,
    /// The names of the settings that were masked.
    pub masked: BTreeSet<String>,
    /// Those that look secret but were left as they are, because a script may read them.
    pub kept: BTreeSet<String>,
}

pub(super) fn mask<'a>(document: &mut Node, filled_in: &'a Secrets) -> Masker<'a> {
    let mut read = Mentions::default();
    let scripts = document.components().flat_map(|it| keys::CODE.map(|key| it.node.get_str(key)));
    scripts.flatten().for_each(|code| read.add(code, "config"));
    let mut masker = Masker { read, filled_in, masked: BTreeSet::new(), kept: BTreeSet::new() };
    masker.settings(document);
    for section in ["spouts", "bolts"] {
        for (_, component) in document.entries_of_mut(section) {
            masker.settings(component);
            masker.program(component);
        }
    }
    masker
}

impl Masker<'_> {
    /// `owner` is the document or one of its components.
    fn settings(&mut self, owner: &mut Node) {
        for (key, value) in owner.entries_of_mut("config") {
            // The engine reads these, wherever their values came from.
            if key.starts_with("topology.bolts.") || well_known(key).is_some() {
                continue;
            }
            let mut masked = value.clone();
            if !self.value(&mut masked, key == "topology.environment" || looks_secret(key)) {
                continue;
            }
            if self.read.as_a_whole || self.read.named.iter().any(|(name, _)| name == key) {
                self.kept.insert(key.to_string());
            } else {
                *value = masked;
                self.masked.insert(key.to_string());
            }
        }
    }

    fn program(&mut self, component: &mut Node) {
        // A constructor's arguments have no names to judge by, and a replay never constructs.
        component.remove("args");
        for (name, value) in component.entries_of_mut("env") {
            self.value(value, true);
            self.masked.insert(name.to_string());
        }
        // A command that is assumed stands here as one line.
        if component.get_mut("class").is_some_and(|class| self.value(class, false)) {
            self.masked.insert("class".to_owned());
        }
        let Some(Kind::List(words)) = component.get_mut("command").map(|it| &mut it.kind) else {
            return;
        };
        let mut follows_secret_flag = false;
        for word in Arc::make_mut(words) {
            let text = word.as_str().unwrap_or_default().to_owned();
            if self.value(word, follows_secret_flag) {
                self.masked.insert("command".to_owned());
            }
            follows_secret_flag =
                text.starts_with('-') && !text.contains('=') && looks_secret(&text);
        }
    }

    /// Whether anything in `node` was masked.
    fn value(&self, node: &mut Node, is_secret: bool) -> bool {
        match &mut node.kind {
            Kind::List(items) => {
                let items = Arc::make_mut(items).iter_mut();
                items.fold(false, |any, item| self.value(item, is_secret) | any)
            }
            Kind::Map(entries) => {
                Arc::make_mut(entries).iter_mut().fold(false, |any, (key, it)| {
                    self.value(&mut it.1, is_secret || looks_secret(key)) | any
                })
            }
            Kind::Scalar(..) => {
                let holds_secret =
                    |text: &str| embeds_secret(text) || self.filled_in.hide(text) != text;
                let hidden = node.as_str().is_some_and(|text| is_secret || holds_secret(text));
                if hidden {
                    *node = Node::text(MASK, node.span);
                }
                hidden
            }
        }
    }
}

pub(super) fn looks_secret(name: &str) -> bool {
    let last_word = name.rsplit(['.', '_', '-']).next().unwrap_or_default();
    // `key` alone is far more often a field than a secret.
    let is_qualified_key = last_word.eq_ignore_ascii_case("key") && last_word != name;
    let name = normalize(name).replace("tokeniz", "").replace("tokenis", "");
    is_qualified_key
        || ["pass", "auth", "pw"].iter().any(|word| last_word.eq_ignore_ascii_case(word))
        || SECRET_WORDS.iter().any(|word| name.contains(word))
}

/// Finds `scheme://user:password@host`, `password=…` and `Authorization: …` inside a value.
fn embeds_secret(text: &str) -> bool {
    let mut authorities = text.split("://").skip(1).filter_map(|rest| rest.split('/').next());
    let mut names =
        text.rsplit('=').skip(1).filter_map(|it| it.rsplit([' ', ';', '&', '?']).next());
    authorities.any(|it| it.split_once('@').is_some_and(|(user, _)| user.contains(':')))
        || names.any(looks_secret)
        || text.contains("Bearer ")
        || text.starts_with("Basic ")
        || (text.starts_with("jdbc:")
            && text.split_once('@').is_some_and(|(user, _)| user.contains('/')))
        || text.split_once(": ").is_some_and(|(header, _)| looks_secret(header))
}

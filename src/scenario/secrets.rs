//! Hides passwords and the like in a document that is about to be stored.

use std::sync::Arc;

use super::mentions::Mentions;
use super::mistake::squash;
use super::yaml::{Kind, Node};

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
const CODE_KEYS: [&str; 6] =
    ["script", "on_tick", "on_ack", "on_fail", "on_activate", "on_deactivate"];

/// Masks what looks secret and no script can read, and returns the names of what it masked.
pub(super) fn mask(document: &mut Node) -> Vec<String> {
    let read = read_settings(document);
    let mut masked = Vec::new();
    mask_owner(document, &read, &mut masked);
    for section in ["spouts", "bolts"] {
        let components = document.get_mut(section).and_then(Node::entries_mut);
        for (_, component) in components.into_iter().flat_map(|entries| entries.values_mut()) {
            mask_owner(component, &read, &mut masked);
        }
    }
    masked.sort();
    masked.dedup();
    masked
}

/// `owner` is the document or one of its components.
fn mask_owner(owner: &mut Node, read: &Mentions, masked: &mut Vec<String>) {
    for section in ["config", "env"] {
        let entries = owner.get_mut(section).and_then(Node::entries_mut);
        for (key, (_, value)) in entries.into_iter().flatten() {
            let is_read = read.as_a_whole || read.named.iter().any(|(name, _)| name == key);
            let is_secret = section == "env" || key == "topology.environment" || looks_secret(key);
            if (section == "env" || !is_read) && mask_value(value, is_secret) {
                masked.push(key.to_string());
            }
        }
    }
    // A constructor's arguments have no names to judge by, and a replay never constructs.
    owner.remove("args");
    if let Some(Kind::List(words)) = owner.get_mut("command").map(|command| &mut command.kind) {
        let mut follows_secret_flag = false;
        for word in Arc::make_mut(words) {
            let text = word.as_str().unwrap_or_default().to_owned();
            if mask_value(word, follows_secret_flag) {
                masked.push("command".to_owned());
            }
            follows_secret_flag =
                text.starts_with('-') && !text.contains('=') && looks_secret(&text);
        }
    }
}

/// Whether anything in `node` was masked.
fn mask_value(node: &mut Node, is_secret: bool) -> bool {
    let any = |found: bool, next: bool| found | next;
    match &mut node.kind {
        Kind::List(items) => {
            Arc::make_mut(items).iter_mut().map(|it| mask_value(it, is_secret)).fold(false, any)
        }
        Kind::Map(entries) => Arc::make_mut(entries)
            .iter_mut()
            .map(|(key, (_, value))| mask_value(value, is_secret || looks_secret(key)))
            .fold(false, any),
        Kind::Scalar(..) => {
            let hidden = node.as_str().is_some_and(|text| is_secret || embeds_secret(text));
            if hidden {
                *node = Node::text(MASK, node.span);
            }
            hidden
        }
    }
}

fn looks_secret(name: &str) -> bool {
    let last_word = name.rsplit(['.', '_', '-']).next().unwrap_or_default();
    let name = squash(name).replace("tokeniz", "").replace("tokenis", "");
    ["pass", "auth"].iter().any(|word| last_word.eq_ignore_ascii_case(word))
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
        || text.split_once(": ").is_some_and(|(header, _)| looks_secret(header))
}

/// The settings that the document's scripts read.
fn read_settings(document: &Node) -> Mentions {
    let sections = ["spouts", "bolts"].into_iter().filter_map(|section| document.get(section));
    let components = sections.flat_map(Node::entries).map(|(_, _, component)| component);
    let scripts = components.flat_map(|it| CODE_KEYS.iter().filter_map(move |key| it.get(key)));
    let mut read = Mentions::default();
    scripts.filter_map(Node::as_str).for_each(|code| read.add(code, "config"));
    read
}

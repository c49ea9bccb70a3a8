//! Which entries of a variable, such as `config` or `input`, a script names.

use itertools::Itertools;

use crate::components::{ScriptPosition, ScriptText};

#[derive(Debug, Default)]
pub(super) struct Mentions {
    /// From `variable.name` and `variable["name"]`.
    pub named: Vec<(String, Option<ScriptPosition>)>,
    /// Whether it is also used in a way that may reach any entry.
    pub as_a_whole: bool,
}

impl Mentions {
    pub fn add(&mut self, code: &str, variable: &str) {
        if code.contains(variable) {
            let (named, as_a_whole) = ScriptText::from(code).mentions(variable);
            self.named.extend(named.into_iter().dedup());
            self.as_a_whole |= as_a_whole;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Mentions;

    fn of(code: &str) -> (Vec<String>, bool) {
        let mut mentions = Mentions::default();
        mentions.add(code, "config");
        (mentions.named.into_iter().map(|(name, _)| name).collect(), mentions.as_a_whole)
    }

    #[test]
    fn literal_keys_are_found_wherever_they_stand() {
        let scripts = [
            "config.a",
            "config[\"a\"].len() // config",
            "config.a.b[0] /* config */",
            "let configuration = \"config\"; x.push(config.a)",
            "x.y.push(f(config?.a))",
            "try { f() } catch { return config.a; }",
            "for x in config.a { while x { throw 1; } }",
            "switch 1 { 1 if config.a => 2, _ => 3 }",
            "switch 1 { 0..2 => config.a }",
            "switch 1 { 1 => 2, _ => config.a }",
            "do { x[0] += config.a; } until x;",
            "fn f() { `${config.a}` }",
            "switch 1 { 1 => #{k: config[\"a\"][\"b\"]} }",
        ];
        for script in scripts {
            assert_eq!(of(script), (vec!["a".to_owned()], false), "{script}");
        }
    }

    #[test]
    fn any_other_use_may_reach_every_key() {
        for script in [
            "config[k]",
            "config[\"a\".to_upper()]",
            "config.keys()",
            "f(config)",
            "x[config]",
            "loop { break config.a; }",
            "config (",
        ] {
            assert!(of(script).1, "{script}");
        }
    }
}

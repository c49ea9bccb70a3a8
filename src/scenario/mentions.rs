//! Which entries of a variable, such as `config` or `input`, a script names.

use rhai::{ASTNode, Engine, Expr, OptimizationLevel, Stmt};

use crate::components::ScriptPosition;

/// Deeper than any script that compiles, and shallow enough for the stack.
const MAX_DEPTH: usize = 128;

#[derive(Debug, Default)]
pub(super) struct Mentions {
    /// From `variable.name` and `variable["name"]`.
    pub named: Vec<(String, Option<ScriptPosition>)>,
    /// Whether it is also used in a way that may reach any entry.
    pub as_a_whole: bool,
}

impl Mentions {
    pub fn add(&mut self, code: &str, variable: &str) {
        if !code.contains(variable) {
            return;
        }
        let mut engine = Engine::new_raw();
        engine.set_optimization_level(OptimizationLevel::None);
        engine.set_max_expr_depths(MAX_DEPTH, MAX_DEPTH);
        let Ok(ast) = engine.compile(code) else {
            self.as_a_whole = true;
            return;
        };
        ast.walk(&mut |path: &[ASTNode<'_>]| {
            if let [before @ .., ASTNode::Expr(used @ Expr::Variable(name, ..))] = path
                && name.1 == variable
            {
                match before.last().and_then(|parent| entry_named(*parent, used)) {
                    Some(entry) => self.named.push(entry),
                    None => self.as_a_whole = true,
                }
            }
            // The walk does not enter the value of a `break`.
            self.as_a_whole |=
                matches!(path.last(), Some(ASTNode::Stmt(Stmt::BreakLoop(Some(_), ..))));
            true
        });
        self.named.dedup();
    }
}

fn entry_named(parent: ASTNode<'_>, variable: &Expr) -> Option<(String, Option<ScriptPosition>)> {
    let ASTNode::Expr(access @ (Expr::Dot(parts, ..) | Expr::Index(parts, ..))) = parent else {
        return None;
    };
    // The rest of a chain hangs to the right: `a.b.c` is `a.(b.c)`.
    let first = match (&parts.rhs, access.options().contains(rhai::ASTFlags::BREAK)) {
        (Expr::Dot(rest, ..) | Expr::Index(rest, ..), false) => &rest.lhs,
        (last, _) => last,
    };
    let name = match first {
        _ if !std::ptr::eq(&parts.lhs, variable) => return None,
        Expr::Property(property, _) => property.2.to_string(),
        Expr::StringConstant(text, _) => text.to_string(),
        _ => return None,
    };
    let at = first.position();
    Some((name, at.line().zip(at.position()).map(|(line, column)| ScriptPosition { line, column })))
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

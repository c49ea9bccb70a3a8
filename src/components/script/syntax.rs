//! Questions about a script's syntax tree.

use std::collections::BTreeSet;

use rhai::{AST, ASTNode, Expr, FnCallExpr, Position, Stmt};

use crate::components::ScriptPosition;

pub(super) fn position_of(at: Position) -> Option<ScriptPosition> {
    Some(ScriptPosition { line: at.line()?, column: at.position().unwrap_or(1) })
}

/// Visits each node, with whether it is within a function.
pub(super) fn visit(ast: &AST, mut on_node: impl FnMut(ASTNode<'_>, bool)) {
    for (part, in_function) in
        [(ast.clone_statements_only(), false), (ast.clone_functions_only(), true)]
    {
        part.walk(&mut |path: &[ASTNode<'_>]| {
            path.last().into_iter().for_each(|&node| on_node(node, in_function));
            true
        });
    }
}

/// A call that is written as `name(…)`.
pub(super) fn plain_call<'a>(node: ASTNode<'a>) -> Option<(&'a FnCallExpr, Position)> {
    match node {
        ASTNode::Expr(Expr::FnCall(call, at)) | ASTNode::Stmt(Stmt::FnCall(call, at)) => {
            Some((&**call, *at)).filter(|_| !call.is_operator_call())
        }
        _ => None,
    }
}

/// The names that follow a dot, other than those of methods: all, and those left of an assignment.
pub(super) fn properties(ast: &AST) -> (BTreeSet<String>, BTreeSet<String>) {
    let name = |node: &ASTNode<'_>| match node {
        ASTNode::Expr(Expr::Property(property, _)) => Some(property.2.to_string()),
        _ => None,
    };
    let (mut all, mut assigned) = (BTreeSet::new(), BTreeSet::new());
    visit(ast, |node, _| {
        all.extend(name(&node));
        if let ASTNode::Stmt(Stmt::Assignment(parts)) = node {
            parts.1.lhs.walk(&mut Vec::new(), &mut |path| {
                assigned.extend(path.last().and_then(name));
                true
            });
        }
    });
    (all, assigned)
}

/// The keys that are used of the map in `variable`; `None` if the map may be used as a whole.
pub(super) fn keys_used(ast: &AST, variable: &str) -> Option<BTreeSet<String>> {
    let is_variable = |it: &Expr| matches!(it, Expr::Variable(name, ..) if name.1 == variable);
    let (mut keys, mut uses) = (Vec::new(), 0);
    visit(ast, |node, _| match node {
        ASTNode::Expr(it) if is_variable(it) => uses += 1,
        ASTNode::Expr(Expr::Dot(parts, ..)) if is_variable(&parts.lhs) => {
            let first = match &parts.rhs {
                Expr::Dot(rest, ..) | Expr::Index(rest, ..) => &rest.lhs,
                only => only,
            };
            if let Expr::Property(property, _) = first {
                keys.push(property.2.to_string());
            }
        }
        ASTNode::Expr(Expr::Index(parts, ..)) if is_variable(&parts.lhs) => {
            if let Expr::StringConstant(key, _) = &parts.rhs {
                keys.push(key.to_string());
            }
        }
        // Rhai's walk does not enter the value of a `break`.
        ASTNode::Stmt(Stmt::BreakLoop(Some(_), ..)) => uses += 1,
        _ => {}
    });
    (keys.len() == uses).then(|| keys.into_iter().collect())
}

//! Questions about a script's syntax tree.

use std::collections::BTreeSet;

use rhai::{AST, ASTFlags, ASTNode, Expr, FnCallExpr, Position, Stmt};

use crate::components::ScriptPosition;

pub(super) type NamedEntries = Vec<(String, Option<ScriptPosition>)>;

pub(super) fn position_of(at: Position) -> Option<ScriptPosition> {
    Some(ScriptPosition { line: at.line()?, column: at.position().unwrap_or(1) })
}

/// Visits each node, with whether it is within a function.
pub(super) fn visit(ast: &AST, mut on_node: impl FnMut(ASTNode<'_>, bool)) {
    visit_paths(ast, |path, in_function| {
        path.last().iter().for_each(|it| on_node(**it, in_function))
    });
}

/// The same, for the path from a topmost statement to each node.
pub(super) fn visit_paths(ast: &AST, mut on_path: impl FnMut(&[ASTNode<'_>], bool)) {
    for (part, in_function) in
        [(ast.clone_statements_only(), false), (ast.clone_functions_only(), true)]
    {
        part.walk(&mut |path: &[ASTNode<'_>]| {
            on_path(path, in_function);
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

/// The entries of a variable that a script names, and whether it may also reach any other.
pub(super) fn mentions(ast: &AST, variable: &str) -> (NamedEntries, bool) {
    let is_variable = |it: &Expr| matches!(it, Expr::Variable(name, ..) if name.1 == variable);
    let (mut named, mut uses) = (Vec::new(), 0);
    visit(ast, |node, _| match node {
        ASTNode::Expr(it) if is_variable(it) => uses += 1,
        ASTNode::Expr(it)
            if let (start, links) = chain(it)
                && let Some(link) = links.first() =>
        {
            let key = key_of(link).filter(|_| is_variable(start));
            named.extend(key.map(|key| (key.to_owned(), position_of(link.position()))));
        }
        // Rhai's walk does not enter the value of a `break`.
        ASTNode::Stmt(Stmt::BreakLoop(Some(_), ..)) => uses += 1,
        _ => {}
    });
    let as_a_whole = named.len() < uses;
    (named, as_a_whole)
}

/// The start of a chain of dots and indices, and its properties, indices and method calls.
pub(super) fn chain(whole: &Expr) -> (&Expr, Vec<&Expr>) {
    let (mut parts, mut rest) = (Vec::new(), whole);
    // A chain hangs to the right: `a.b.c` is `a.(b.c)`. A flag tells that from `a[b.c]`.
    while let Expr::Dot(pair, flags, _) | Expr::Index(pair, flags, _) = rest {
        parts.push(&pair.lhs);
        rest = &pair.rhs;
        if flags.contains(ASTFlags::BREAK) {
            break;
        }
    }
    parts.push(rest);
    (parts.remove(0), parts)
}

/// The name in `.name` or `["name"]`.
pub(super) fn key_of(link: &Expr) -> Option<&str> {
    match link {
        Expr::Property(property, _) => Some(&property.2),
        Expr::StringConstant(text, _) => Some(text),
        _ => None,
    }
}

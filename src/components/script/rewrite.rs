//! What is added to a script's text before it runs. No line moves.

use std::collections::BTreeSet;

use rhai::{AST, ASTNode, Expr, Position, Stmt};

use super::engine::{CHECK_VARIABLE, EMIT_PREFIX};
use super::syntax::{self, position_of};
use crate::components::ScriptPosition;

/// Lines and columns.
type Places = BTreeSet<(usize, usize)>;

/// `library` has all functions that the script can call.
pub(super) fn rewritten(text: &str, ast: &AST, library: &AST, inlines_emits: bool) -> String {
    let emits = if inlines_emits { emits_of_lists(ast, library) } else { Places::new() };
    let (name_ends, blocks) = (ends_of_called_names(ast, library), unchecked_blocks(ast));
    let (mut marked, mut place) = (String::with_capacity(text.len()), (1, 1));
    for (at, letter) in text.char_indices() {
        if name_ends.contains(&place) && matches!(letter, '(' | ' ') {
            marked.push('!');
        }
        if emits.contains(&place) && text[at..].starts_with("emit") {
            marked.push_str(EMIT_PREFIX);
        }
        marked.push(letter);
        if letter == '{' && blocks.contains(&place) {
            marked.extend([CHECK_VARIABLE, ";"]);
        }
        place = if letter == '\n' { (place.0 + 1, 1) } else { (place.0, place.1 + 1) };
    }
    marked
}

/// Each `emit([…])` whose list is not constant, and begins on the line that its errors must name.
fn emits_of_lists(ast: &AST, library: &AST) -> Places {
    let (mut emits, is_redefined) =
        (Places::new(), library.iter_functions().any(|f| f.name == "emit"));
    syntax::visit(ast, |node, _| {
        if let Some((call, at)) = syntax::plain_call(node)
            && let [list @ Expr::Array(..)] = &call.args[..]
            && (call.name == "emit" && !is_redefined)
            && (!list.is_constant() && list.position().line() == at.line())
        {
            emits.extend(position_of(at).map(|at| (at.line, at.column)));
        }
    });
    emits
}

/// Rhai's functions see no variables but their parameters, unless called as `name!(…)`. With
/// every call so marked, they can use `state` and `input` as the rest of the script does.
fn ends_of_called_names(ast: &AST, library: &AST) -> Places {
    let mut name_ends = Places::new();
    syntax::visit(ast, |node, _| {
        if let Some((call, at)) = syntax::plain_call(node)
            && !call.capture_parent_scope
            && library
                .iter_functions()
                .any(|f| call.name == f.name && f.params.len() == call.args.len())
            && let Some(ScriptPosition { line, column }) = position_of(at)
        {
            name_ends.insert((line, column + call.name.chars().count()));
        }
    });
    name_ends
}

/// Values are measured when a variable is read, and `this` is none. So where a script has `this`,
/// whatever can repeat must read one: the bodies of functions, and of the loops in them.
fn unchecked_blocks(ast: &AST) -> Places {
    let mut starts: Vec<Position> = ast.iter_fn_def().map(|f| f.body.start_position()).collect();
    let mut has_this = false;
    syntax::visit(ast, |node, in_function| match node {
        ASTNode::Expr(Expr::ThisPtr(_)) => has_this = true,
        ASTNode::Stmt(Stmt::While(flow, ..) | Stmt::Do(flow, ..)) if in_function => {
            starts.push(flow.body.position());
        }
        ASTNode::Stmt(Stmt::For(parts, ..)) if in_function => starts.push(parts.2.body.position()),
        _ => {}
    });
    let starts = starts.into_iter().filter(|_| has_this).filter_map(position_of);
    starts.map(|at| (at.line, at.column)).collect()
}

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
    let inlines_emits = inlines_emits && library.iter_functions().all(|f| f.name != "emit");
    let (mut emits, mut name_ends, blocks) = (Places::new(), Places::new(), unchecked_blocks(ast));
    syntax::visit(ast, |node, _| {
        let Some((call, at)) = syntax::plain_call(node) else { return };
        let Some(ScriptPosition { line, column }) = position_of(at) else { return };
        // The list must not be constant, and must begin on the line that its errors name.
        if let [list @ Expr::Array(..)] = &call.args[..]
            && (inlines_emits && call.name == "emit")
            && (!list.is_constant() && list.position().line() == Some(line))
        {
            emits.insert((line, column));
        }
        // Rhai's functions see no variables but their parameters, unless called as `name!(…)`. With
        // every call so marked, they can use `state` and `input` as the rest of the script does.
        let mut own = library.iter_functions().filter(|f| call.name == f.name);
        if !call.capture_parent_scope && own.any(|f| f.params.len() == call.args.len()) {
            name_ends.insert((line, column + call.name.chars().count()));
        }
    });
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

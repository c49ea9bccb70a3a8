//! A compiled script, and running it once.

use std::collections::BTreeSet;
use std::sync::Arc;

use rhai::{
    AST, Caches, Dynamic, EvalAltResult, EvalContext, Expr, ParseError, Position, Scope, StmtBlock,
};

use super::call::Call;
use super::engine::ENGINE;
use super::explain::{Failure, explain};
use super::rewrite::rewritten;
use super::{lint, pulse};
use crate::components::{ScriptError, ScriptPosition, ScriptText};

/// What a script is for, which decides the functions that it may call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Spout,
    Bolt,
    Expression,
}

pub(super) struct Program {
    /// The key under which it was written, such as `on_tick`.
    key: &'static str,
    source: ScriptText,
    body: Expr,
    /// Its own functions, and those of `main`.
    library: AST,
    own_functions: BTreeSet<String>,
    main: Option<Arc<Program>>,
}

pub(super) fn position_of(at: Position) -> Option<ScriptPosition> {
    Some(ScriptPosition { line: at.line()?, column: at.position().unwrap_or(1) })
}

fn parse(text: &str) -> Result<AST, Vec<ScriptError>> {
    ENGINE.compile(text).map_err(|ParseError(cause, at)| {
        let mut message = cause.to_string();
        if let Some(first) = message.get_mut(..1) {
            first.make_ascii_lowercase();
        }
        vec![ScriptError { position: position_of(at), message, help: None }]
    })
}

impl Program {
    /// Compiles a script that sees `variables`, and the functions of `main`.
    pub fn compile(
        key: &'static str,
        source: &ScriptText,
        (role, variables): (Role, &[&str]),
        main: Option<&Arc<Self>>,
    ) -> Result<Self, Vec<ScriptError>> {
        let library_of = |ast: &AST| match main {
            Some(main) => main.library.merge(&ast.clone_functions_only()),
            None => ast.clone_functions_only(),
        };
        let mut ast = parse(&source.text)?;
        let mut library = library_of(&ast);
        let mistakes = lint::mistakes(&ast, &library, role, variables);
        if !mistakes.is_empty() {
            return Err(mistakes);
        }
        if library.has_functions() {
            ast = parse(&rewritten(&source.text, &ast, &library))?;
            library = library_of(&ast);
        }
        let body = StmtBlock::new(ast.statements().to_vec(), Position::NONE, Position::NONE);
        Ok(Self {
            key,
            source: source.clone(),
            body: Expr::Stmt(Box::new(body)),
            library,
            own_functions: ast.iter_functions().map(|f| f.name.to_owned()).collect(),
            main: main.cloned(),
        })
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// Runs the script. Keeping `caches` between calls saves looking each function up again.
    pub fn run(
        &self,
        scope: &mut Scope<'_>,
        caches: &mut Caches,
        call: &Arc<Call>,
    ) -> Result<Dynamic, Failure> {
        pulse::begin_call();
        let mut global = ENGINE.new_global_runtime_state();
        global.lib.push(self.library.shared_lib().clone());
        global.tag = Dynamic::from(Arc::clone(call));
        let mut context = EvalContext::new(&ENGINE, &mut global, caches, scope, None);
        context.eval_expression_tree(&(&self.body).into()).or_else(|error| match *error {
            EvalAltResult::Return(value, _) | EvalAltResult::Exit(value, _) => Ok(value),
            error => Err(explain(error)),
        })
    }

    /// A failure's message, after the line on which it happened.
    pub fn locate(&self, failure: &Failure) -> String {
        let elsewhere = failure.function.as_ref().is_some_and(|f| !self.own_functions.contains(f));
        let Self { key, source, .. } = self.main.as_deref().filter(|_| elsewhere).unwrap_or(self);
        let message = &failure.message;
        match (failure.position.line(), &source.origin) {
            (Some(line), Some((file, first))) => format!("{file}:{}: {message}", first + line - 1),
            (Some(line), None) => format!("`{key}`, line {line}: {message}"),
            (None, _) => format!("`{key}`: {message}"),
        }
    }
}

//! Which variables of a component's scripts are sure to hold one of its input tuples.

use std::collections::BTreeSet;

use rhai::{AST, ASTNode, Expr, FnPtr, Stmt};

use super::syntax::{chain, key_of, visit};

pub(super) const WINDOW_LISTS: [&str; 3] = ["tuples", "added", "expired"];

/// Scopes are ignored: a name that is anything else anywhere is not sure to be a tuple.
#[derive(Default)]
pub(super) struct TupleNames {
    tuples: BTreeSet<String>,
    others: BTreeSet<String>,
    /// The closures that get a window's tuples, each with the position of that parameter.
    parameters: BTreeSet<(String, usize)>,
    /// The fields that a script looks for, as in `"word" in input`.
    optional_fields: BTreeSet<String>,
    /// Whether a script may find out in another way which fields a tuple has.
    asks_for_fields: bool,
    /// Whether it may count a tuple's values.
    pub asks_for_values: bool,
}

impl TupleNames {
    pub fn of<'a>(scripts: impl Iterator<Item = &'a AST> + Clone) -> Self {
        let mut names = Self { tuples: ["input".to_owned()].into(), ..Self::default() };
        scripts.clone().for_each(|ast| visit(ast, |node, _| names.learn_binding(node)));
        for function in scripts.clone().flat_map(AST::iter_functions) {
            for (at, name) in function.params.iter().enumerate() {
                names.bind(name, names.parameters.contains(&(function.name.to_owned(), at)));
            }
        }
        scripts.for_each(|ast| visit(ast, |node, _| names.learn_question(node)));
        names
    }

    pub fn is_tuple(&self, expression: &Expr) -> bool {
        matches!(expression, Expr::Variable(name, ..)
            if self.tuples.contains(&*name.1) && !self.others.contains(&*name.1))
    }

    /// Whether it is the variable that the script was given under this name.
    pub fn is_given(&self, expression: &Expr, wanted: &str) -> bool {
        matches!(expression, Expr::Variable(name, ..) if name.1 == wanted)
            && !self.others.contains(wanted)
    }

    /// The links that follow `window.tuples`, or another of the window's lists.
    pub fn after_window_list<'a>(&self, expression: &'a Expr) -> Option<Vec<&'a Expr>> {
        let (start, links) = chain(expression);
        let is_list = WINDOW_LISTS.contains(&key_of(links.first()?)?);
        (is_list && self.is_given(start, "window")).then(|| links[1..].to_vec())
    }

    pub fn may_be_absent(&self, field: &str) -> bool {
        self.asks_for_fields || self.optional_fields.contains(field)
    }

    fn bind(&mut self, name: &str, is_tuple: bool) {
        if is_tuple { &mut self.tuples } else { &mut self.others }.insert(name.to_owned());
    }

    fn learn_binding(&mut self, node: ASTNode<'_>) {
        match node {
            ASTNode::Stmt(Stmt::Var(binding, ..)) => self.bind(&binding.0.name, false),
            ASTNode::Stmt(Stmt::For(parts, ..)) => {
                let rest = self.after_window_list(&parts.2.expr);
                self.bind(&parts.0.name, rest.is_some_and(|rest| rest.is_empty()));
                parts.1.iter().for_each(|counter| self.bind(&counter.name, false));
            }
            ASTNode::Stmt(Stmt::Assignment(parts)) => self.bind_target(&parts.1.lhs),
            ASTNode::Stmt(Stmt::TryCatch(flow, ..)) => self.bind_target(&flow.expr),
            ASTNode::Expr(it)
                if let Some([Expr::MethodCall(call, _), ..]) =
                    self.after_window_list(it).as_deref()
                    && let Some(Expr::DynamicConstant(closure, _)) = call.args.first()
                    && let Some(closure) = closure.read_lock::<FnPtr>() =>
            {
                let position = match call.name.as_str() {
                    "map" | "filter" | "find" | "some" | "all" => 0,
                    "reduce" => 1,
                    _ => return,
                };
                self.parameters.insert((closure.fn_name().to_owned(), position));
            }
            _ => {}
        }
    }

    fn bind_target(&mut self, target: &Expr) {
        if let Expr::Variable(name, ..) = chain(target).0 {
            self.bind(&name.1, false);
        }
    }

    fn learn_question(&mut self, node: ASTNode<'_>) {
        let (name, subject, argument) = match node {
            // This is also how `"word" in input` is parsed.
            ASTNode::Expr(Expr::FnCall(call, _)) | ASTNode::Stmt(Stmt::FnCall(call, _)) => {
                (&call.name, call.args.first(), call.args.get(1))
            }
            ASTNode::Expr(it)
                if let (start, links) = chain(it)
                    && let Some(Expr::MethodCall(call, _)) = links.first() =>
            {
                (&call.name, Some(start), call.args.first())
            }
            _ => return,
        };
        let of_tuple = subject.is_some_and(|subject| self.is_tuple(subject));
        match (name.as_str(), argument.and_then(key_of)) {
            ("contains", Some(field)) => _ = self.optional_fields.insert(field.to_owned()),
            ("contains" | "fields", None) => self.asks_for_fields |= of_tuple,
            ("values", _) => self.asks_for_values |= of_tuple,
            _ => {}
        }
        self.asks_for_values |= self.asks_for_fields;
    }
}

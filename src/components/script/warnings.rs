//! Reads and emits that cannot fit a component's streams. They are warnings, since the run may
//! never get there, and scenarios that hold them have always loaded.

use itertools::Itertools;
use rhai::{AST, ASTNode, Expr, FnCallExpr, Position, Stmt};

use super::engine::ENGINE;
use super::syntax::{chain, key_of, plain_call, position_of, visit_paths};
use super::tuple_names::{TupleNames, WINDOW_LISTS};
use super::{Hook, sources};
use crate::components::error::nearest;
use crate::components::{BehaviourError, Script, ScriptError};
use crate::topology::{
    Component, DEFAULT_STREAM, Grouping, Input, Stream, StreamSchema, Subscription, Topology,
};

/// Each with the number of its arguments before the stream and the values.
const EMITS: [(&str, usize); 6] = [
    ("emit", 0),
    ("emit_unanchored", 0),
    ("emit_anchored", 1),
    ("emit_with_id", 1),
    ("emit_direct", 1),
    ("emit_direct_with_id", 2),
];

struct Checker<'a> {
    component: &'a Component,
    topology: &'a Topology,
    inputs: Vec<StreamSchema>,
    readers: Vec<Subscription>,
    scripts: Vec<(Hook, &'static str, AST)>,
    names: TupleNames,
    has_try: bool,
    /// Ticks may join a window.
    has_window: bool,
}

/// What is known at one node of a script.
struct Site<'a> {
    /// The streams that `input` may have come on.
    input: Vec<&'a StreamSchema>,
    /// Whether a `try` may catch an error here, which a wrong emit is not.
    is_guarded: bool,
}

impl Script {
    /// `component` runs this script, and `topology` has its behaviours installed.
    pub fn warnings(&self, component: &Component, topology: &Topology) -> Vec<BehaviourError> {
        let scripts: Vec<_> = sources(self)
            .filter_map(|(hook, key, source)| Some((hook, key, ENGINE.compile(&source.text).ok()?)))
            .collect();
        let schemas =
            component.subscriptions().into_iter().map(|Input { from, stream, .. }| {
                let fields = topology.component(from)?.stream(stream)?.fields.clone();
                Some(StreamSchema { component: from.clone(), stream: stream.clone(), fields })
            });
        let checker = Checker {
            component,
            topology,
            inputs: schemas.collect::<Option<_>>().unwrap_or_default(),
            readers: topology
                .subscriptions()
                .into_iter()
                .filter(|it| it.from == component.id)
                .collect(),
            names: TupleNames::of(scripts.iter().map(|(.., ast)| ast)),
            has_try: sources(self).any(|(.., source)| source.text.contains("catch")),
            has_window: self.window.is_some(),
            scripts,
        };
        let each = checker.scripts.iter().map(|(hook, key, ast)| (key, checker.check(*hook, ast)));
        each.flat_map(|(key, found)| found.into_iter().map(|it| it.under(&[key]))).collect()
    }
}

fn warning(at: Position, message: String, help: impl Into<String>) -> Option<ScriptError> {
    Some(ScriptError { position: position_of(at), message, help: Some(help.into()) })
}

fn listed<'a>(lists: impl Iterator<Item = &'a Vec<String>>) -> String {
    lists.unique().map(|fields| format!("[{}]", fields.join(", "))).join(" or ")
}

impl Checker<'_> {
    fn check(&self, hook: Hook, ast: &AST) -> Vec<ScriptError> {
        let mut found = Vec::new();
        visit_paths(ast, |path, in_function| {
            let (Some(site), Some(&node)) = (self.site(path, hook, in_function), path.last())
            else {
                return;
            };
            found.extend(match (plain_call(node), node) {
                (Some((call, at)), _) => self.check_call(call, at, &site),
                (_, ASTNode::Expr(read)) if !site.is_guarded => self.check_read(read, &site),
                _ => None,
            });
        });
        found.sort_by_key(|error| error.position.map(|at| (at.line, at.column)));
        found.dedup();
        found
    }

    /// `None` in a branch for a sender or a stream that this bolt does not read.
    fn site(&self, path: &[ASTNode<'_>], hook: Hook, in_function: bool) -> Option<Site<'_>> {
        // Any hook may call a function.
        let has_ticks = self.scripts.iter().any(|(hook, ..)| *hook == Hook::Tick);
        let tick = (hook == Hook::Tick || in_function && has_ticks).then(StreamSchema::tick);
        let others = self.inputs.iter().filter(|_| hook != Hook::Tick || in_function);
        let input = others.chain(tick).collect();
        let mut site = Site { input, is_guarded: in_function && self.has_try };
        for pair in path.windows(2) {
            let [ASTNode::Stmt(outer), ASTNode::Stmt(inner)] = *pair else { continue };
            let (Stmt::If(flow, _) | Stmt::TryCatch(flow, _)) = outer else { continue };
            let is_in_body = flow.body.iter().any(|it| std::ptr::eq(it, inner));
            if matches!(outer, Stmt::TryCatch(..)) {
                site.is_guarded |= is_in_body;
            } else if !site.input.is_empty() {
                site.input.retain(|schema| self.holds(&flow.expr, schema) != Some(!is_in_body));
                site.input.first()?;
            }
        }
        Some(site)
    }

    /// The value of a condition such as `input.stream() == "late"`, if the stream settles it.
    fn holds(&self, condition: &Expr, schema: &StreamSchema) -> Option<bool> {
        let text = |side: &'_ Expr| match chain(side) {
            (Expr::StringConstant(text, _), links) if links.is_empty() => Some(text.to_string()),
            (start, links) if self.names.is_given(start, "input") => match links[..] {
                [Expr::MethodCall(call, _)] if call.name == "stream" => Some(schema.stream.clone()),
                [Expr::MethodCall(call, _)] if call.name == "component" => {
                    Some(schema.component.clone())
                }
                _ => None,
            },
            _ => None,
        };
        match condition {
            Expr::And(parts, _) | Expr::Or(parts, _) => {
                let decisive = matches!(condition, Expr::Or(..));
                let values = parts.iter().map(|part| self.holds(part, schema));
                let is_decided = values.clone().contains(&Some(decisive));
                if is_decided { Some(decisive) } else { values.min()? }
            }
            Expr::FnCall(call, _) => match (call.name.as_str(), &call.args[..]) {
                ("==", [left, right]) => Some(text(left)? == text(right)?),
                ("!=", [left, right]) => Some(text(left)? != text(right)?),
                _ => None,
            },
            _ => None,
        }
    }

    /// The streams of a variable that holds a tuple; none if that is unknown.
    fn schemas<'a>(&'a self, variable: &Expr, site: &Site<'a>) -> Vec<&'a StreamSchema> {
        match self.names.is_tuple(variable) {
            true if self.names.is_given(variable, "input") => site.input.clone(),
            true => self.inputs.iter().collect(),
            false => Vec::new(),
        }
    }

    fn check_read(&self, read: &Expr, site: &Site<'_>) -> Option<ScriptError> {
        let (start, links) = chain(read);
        let first = *links.first()?;
        match self.names.after_window_list(read).as_deref() {
            Some([Expr::Property(..) | Expr::MethodCall(..), ..]) => None,
            Some([_index, field, ..]) => self.check_field(field, &Vec::from_iter(&self.inputs)),
            None if self.names.is_given(start, "window") => {
                let keys = [&WINDOW_LISTS[..], &["start", "end"]].concat();
                let key = key_of(first).filter(|key| !keys.contains(key))?;
                let help = nearest(key, &keys).unwrap_or(format!("it has {}", keys.join(", ")));
                warning(first.position(), format!("a window has no `{key}`"), help)
            }
            _ => self.check_field(first, &self.schemas(start, site)),
        }
    }

    fn check_field(&self, link: &Expr, schemas: &[&StreamSchema]) -> Option<ScriptError> {
        let lists = || schemas.iter().map(|schema| &schema.fields);
        let widest = lists().map(Vec::len).max()?;
        let known = format!("here a tuple has {}", listed(lists()));
        if let Expr::IntegerConstant(index, at) = *link {
            let is_beyond = !(0..widest as i64).contains(&index) && !self.names.asks_for_values;
            let message = format!("the script reads value {index} of a tuple that has none");
            return warning(at, message, format!("{known}, counted from 0")).filter(|_| is_beyond);
        }
        let field = key_of(link).filter(|field| !self.names.may_be_absent(field))?;
        let of_tick = StreamSchema::tick().fields.iter().filter(|_| self.has_window);
        if lists().flatten().chain(of_tick).any(|it| it == field) {
            return None;
        }
        let help = match field {
            "values" | "fields" | "component" | "stream" | "task" => {
                format!("call it: `{field}()`")
            }
            _ => nearest(field, lists().flatten()).unwrap_or(known),
        };
        let message = format!("the script reads the field `{field}`, which no tuple has here");
        warning(link.position(), message, help)
    }

    fn check_call(&self, call: &FnCallExpr, at: Position, site: &Site<'_>) -> Option<ScriptError> {
        let mut functions = self.scripts.iter().flat_map(|(.., ast)| ast.iter_functions());
        if functions.any(|own| call.name == own.name && own.params.len() == call.args.len()) {
            return None;
        }
        if let ("tasks_of", [Expr::StringConstant(id, at)]) = (&*call.name, &call.args[..]) {
            let is_known = self.topology.component(id).is_some() || id.starts_with("__");
            let ids = self.topology.components.iter().map(|it| &it.id);
            let help = nearest(id, ids).unwrap_or("name a spout or a bolt".into());
            let message = format!("the script asks for the tasks of `{id}`, which is no component");
            return warning(*at, message, help).filter(|_| !is_known && !site.is_guarded);
        }
        let (_, before) = EMITS.into_iter().find(|(name, _)| call.name == *name)?;
        let (values, stream) = call.args.get(before..)?.split_last()?;
        let (id, named_at) = match (stream, values) {
            ([list @ Expr::Array(..)], _) => {
                let message = "the script emits with a list in place of the stream".into();
                return warning(list.position(), message, "the values go last, in one list");
            }
            (_, Expr::InterpolatedString(..) | Expr::Map(..)) => return not_a_list(values),
            _ if values.is_constant() && !matches!(values, Expr::Array(..)) => {
                return not_a_list(values);
            }
            ([], _) => (DEFAULT_STREAM, at),
            ([Expr::StringConstant(id, at)], _) => (id.as_str(), *at),
            _ => return None,
        };
        match self.component.stream(id) {
            None => self.undeclared(id, named_at),
            Some(stream) => self
                .check_arity(stream, values, site)
                .or_else(|| self.check_grouping(id, call.name.contains("direct"), at)),
        }
    }

    fn undeclared(&self, id: &str, at: Position) -> Option<ScriptError> {
        let declared = || self.component.streams.iter().map(|stream| &stream.id);
        let help = match (id, declared().join(", ")) {
            (DEFAULT_STREAM, others) if others.is_empty() => "give it `fields`".to_owned(),
            (DEFAULT_STREAM, others) => format!("give it `fields`, or name a stream: {others}"),
            _ => nearest(id, declared()).unwrap_or("declare it under `streams`".into()),
        };
        let component = &self.component.id;
        warning(
            at,
            format!("the script emits on stream `{id}`, which `{component}` does not declare"),
            help,
        )
    }

    fn check_arity(&self, stream: &Stream, values: &Expr, site: &Site<'_>) -> Option<ScriptError> {
        let Stream { id, fields, .. } = stream;
        let passed_on =
            |tuple| self.schemas(tuple, site).iter().map(|it| it.fields.len()).collect();
        let counts: Vec<_> = match chain(values) {
            (Expr::Array(items, _), links) if links.is_empty() => vec![items.len()],
            (tuple, links) => match links[..] {
                [] => passed_on(tuple),
                [Expr::MethodCall(call, _)] if call.name == "values" => passed_on(tuple),
                _ => return None,
            },
        };
        if counts.is_empty() || counts.contains(&fields.len()) {
            return None;
        }
        let noun = if counts.iter().all(|&count| count == 1) { "value" } else { "values" };
        let (counts, wanted, fields) =
            (counts.iter().unique().join(" or "), fields.len(), fields.join(", "));
        let message = format!(
            "the script emits {counts} {noun} on stream `{id}`, which has {wanted}: [{fields}]"
        );
        warning(values.start_position(), message, "emit one value for each field")
    }

    fn check_grouping(&self, id: &str, is_direct: bool, at: Position) -> Option<ScriptError> {
        let mut readers = self.readers.iter().filter(|edge| edge.stream == id);
        match (readers.find(|edge| matches!(edge.grouping, Grouping::Direct)), is_direct) {
            (Some(Subscription { to, .. }), false) => warning(
                at,
                format!("the script names no task, but `{to}` reads stream `{id}` directly"),
                format!("use `emit_direct`, with one of `tasks_of(\"{to}\")`"),
            ),
            (None, true) => warning(
                at,
                format!("the script emits directly, but no bolt reads stream `{id}` directly"),
                "give its reader `grouping: direct`, or use `emit`",
            ),
            _ => None,
        }
    }
}

fn not_a_list(values: &Expr) -> Option<ScriptError> {
    let message = "the script emits something other than a list".into();
    warning(values.position(), message, "put the values in brackets, as in `emit([word, 1])`")
}

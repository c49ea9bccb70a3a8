//! The one sandboxed Rhai engine, and the functions that it gives to scripts.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use rhai::{
    Array, Dynamic, Engine, EvalAltResult, ImmutableString, NativeCallContext, OptimizationLevel,
    Position,
};

use super::call::{Call, Effect, ScriptEmit};
use super::convert::{Exporter, ScriptTuple, describe, long, to_array, to_script};
use super::limits::{self, MAX_TEXT_BYTES, OPERATIONS_PER_LOOK, VALUE_BYTES};
use super::pulse;
use super::rewrite::LOOK;
use crate::topology::{Lineage, LogLevel, Signal, TaskId, TopologyContext, Value};

type Outcome<T = ()> = Result<T, Box<EvalAltResult>>;
type Site<'a> = NativeCallContext<'a>;

/// Holds no state: each call finds its own [`Call`] in Rhai's tag.
pub(super) static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut engine = Engine::new();
    // The optimizer would drop code, and with it mistakes that `check` should find.
    engine.set_optimization_level(OptimizationLevel::None).disable_symbol("eval");
    limits::apply_to(&mut engine);
    watch_variables(&mut engine);
    register_tuples(&mut engine);
    register_emits(&mut engine);
    register_signals(&mut engine);
    register_context(&mut engine);
    register_text(&mut engine);
    engine
});

/// An error that `try` cannot catch.
fn over_limit(message: String) -> Box<EvalAltResult> {
    EvalAltResult::ErrorTerminated(message.into(), Position::NONE).into()
}

fn with_call<T>(site: &Site<'_>, act: impl FnOnce(&Call) -> Outcome<T>) -> Outcome<T> {
    let call = site.tag().and_then(Dynamic::read_lock::<Arc<Call>>);
    let call = call.ok_or("this function needs a running task")?;
    act(&call)
}

fn with_context<T>(
    site: &Site<'_>,
    ask: impl FnOnce(&TopologyContext) -> Outcome<T>,
) -> Outcome<T> {
    with_call(site, |call| ask(call.context.as_deref().ok_or("this function needs a task")?))
}

fn record(site: &Site<'_>, effect: Effect, bytes: usize) -> Outcome {
    with_call(site, |call| call.effects.lock().push(effect, bytes).map_err(over_limit))
}

/// What Rhai counts for a statement that reads a variable.
const OPERATIONS_OF_A_LOOK: u64 = 2;

fn watch_variables(engine: &mut Engine) {
    #[allow(deprecated, reason = "Rhai marks this hook as volatile, not as deprecated")]
    engine.on_var(|name, _, mut context| {
        let operations = context.global_runtime_state().num_operations();
        if operations >= OPERATIONS_PER_LOOK
            && let Some(call) = context.tag().read_lock::<Arc<Call>>()
        {
            let variables = context.scope().iter_raw().map(|(_, _, value)| value);
            let values = variables.chain(context.this_ptr());
            call.watch.lock().look(operations, values).map_err(over_limit)?;
        }
        if name != LOOK {
            return Ok(None);
        }
        // The script did not ask for this read, so its limit is not charged with it.
        let counted = &mut context.global_runtime_state_mut().num_operations;
        *counted = counted.saturating_sub(OPERATIONS_OF_A_LOOK);
        Ok(Some(Dynamic::UNIT))
    });
    engine.on_progress(|_| pulse::beat().err().map(Dynamic::from));
}

fn register_tuples(engine: &mut Engine) {
    fn field(tuple: &mut ScriptTuple, name: &str) -> Outcome<Dynamic> {
        tuple.0.value(name).map(to_script).map_err(|error| error.to_string().into())
    }
    engine
        .register_type_with_name::<ScriptTuple>("tuple")
        .register_indexer_get(field)
        // Rhai gives every value a `tag` property, which would hide a field of that name.
        .register_get("tag", |tuple: &mut ScriptTuple| field(tuple, "tag"))
        .register_indexer_get(|tuple: &mut ScriptTuple, at: i64| -> Outcome<Dynamic> {
            let value = usize::try_from(at).ok().and_then(|at| tuple.0.values().get(at));
            Ok(to_script(value.ok_or_else(|| format!("{} has no value {at}", tuple.0))?))
        })
        .register_fn("component", |tuple: &mut ScriptTuple| tuple.0.source_component().to_owned())
        .register_fn("stream", |tuple: &mut ScriptTuple| tuple.0.source_stream().to_owned())
        .register_fn("task", |tuple: &mut ScriptTuple| i64::from(tuple.0.source_task()))
        .register_fn("values", |tuple: &mut ScriptTuple| to_array(tuple.0.values()))
        .register_fn("fields", |tuple: &mut ScriptTuple| -> Array {
            tuple.0.fields().iter().map(|field| field.as_str().into()).collect()
        })
        .register_fn("contains", |tuple: &mut ScriptTuple, name: &str| tuple.0.value(name).is_ok())
        .register_fn("to_string", |tuple: &mut ScriptTuple| tuple.0.to_string())
        .register_fn("to_debug", |tuple: &mut ScriptTuple| tuple.0.to_string())
        .register_type_with_name::<Value>("object")
        .register_fn("to_string", |object: &mut Value| object.to_string())
        .register_fn("==", |left: Value, right: Value| left == right)
        .register_fn("!=", |left: Value, right: Value| left != right)
        .register_fn("long", long)
        .register_fn("hash", |value: Dynamic| -> Outcome<i64> {
            Ok(Exporter::default().value(&value)?.java_hash().into())
        });
}

/// The arguments of an emit besides its values.
#[derive(Default)]
struct Arguments {
    stream: Option<Dynamic>,
    task: Option<Dynamic>,
    id: Option<Dynamic>,
    anchors: Option<Dynamic>,
}

fn emit(site: &Site<'_>, values: &Dynamic, arguments: Arguments) -> Outcome {
    let Arguments { stream, task, id, anchors } = arguments;
    let name = |stream: Dynamic| {
        let name = stream.as_immutable_string_ref().map(|name| name.clone());
        name.map_err(|_| format!("a stream's name must be text, not {}", describe(&stream)))
    };
    let task_id = |task: Dynamic| {
        let id = task.as_int().ok().and_then(|id| TaskId::try_from(id).ok());
        id.ok_or_else(|| format!("{} is not a task id", describe(&task)))
    };
    let mut exporter = Exporter::default();
    let emit = ScriptEmit {
        stream: stream.map(name).transpose()?,
        direct_task: task.map(task_id).transpose()?,
        anchors: anchors.as_ref().map(lineages).transpose()?,
        message_id: id.map(|id| exporter.value(&id)).transpose()?.filter(|id| *id != Value::Null),
        values: exporter.values(values)?,
        position: site.call_position(),
    };
    let bytes = exporter.bytes + VALUE_BYTES * emit.anchors.as_ref().map_or(0, Vec::len);
    record(site, Effect::Emit(emit), bytes)
}

/// One tuple, or each of a list.
fn tuples(value: &Dynamic) -> Outcome<Vec<ScriptTuple>> {
    let tuple = |value: &Dynamic| match value.read_lock::<ScriptTuple>() {
        Some(tuple) => Ok(tuple.clone()),
        None => Err(format!("expected a tuple such as `input`, not {}", describe(value)).into()),
    };
    match value.read_lock::<Array>() {
        Some(items) => items.iter().map(tuple).collect(),
        None => Ok(vec![tuple(value)?]),
    }
}

fn lineages(value: &Dynamic) -> Outcome<Vec<Lineage>> {
    Ok(tuples(value)?.iter().map(|tuple| tuple.0.lineage.clone()).collect())
}

fn register_emits(engine: &mut Engine) {
    /// Registers a function whose last parameter is the values, after those named.
    macro_rules! register {
        ($name:literal($($parameter:ident),*) $(, $fixed:ident: $value:expr)?) => {
            engine.register_fn($name, |site: Site<'_>, $($parameter: Dynamic,)* values: Dynamic| {
                let arguments = Arguments {
                    $($parameter: Some($parameter),)* $($fixed: Some($value),)? ..Arguments::default()
                };
                emit(&site, &values, arguments)
            });
        };
    }
    register!("emit"());
    register!("emit"(stream));
    register!("emit_unanchored"(), anchors: Array::new().into());
    register!("emit_unanchored"(stream), anchors: Array::new().into());
    register!("emit_anchored"(anchors));
    register!("emit_anchored"(anchors, stream));
    register!("emit_direct"(task));
    register!("emit_direct"(task, stream));
    register!("emit_with_id"(id));
    register!("emit_with_id"(id, stream));
    register!("emit_direct_with_id"(task, id, stream));

    type Verdict = fn(ScriptTuple) -> Effect;
    let verdicts: [(_, Verdict); 3] =
        [("ack", Effect::Ack), ("fail", Effect::Fail), ("reset_timeout", Effect::ResetTimeout)];
    for (name, effect) in verdicts {
        engine.register_fn(name, move |site: Site<'_>, value: Dynamic| -> Outcome {
            tuples(&value)?.into_iter().try_for_each(|tuple| record(&site, effect(tuple), 0))
        });
    }
}

fn register_signals(engine: &mut Engine) {
    fn say(site: &Site<'_>, what: &Dynamic, signal: impl FnOnce(String) -> Signal) -> Outcome {
        let value = Exporter { bytes: 0, lenient: true }.value(what)?;
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let bytes = text.len();
        record(site, Effect::Signal(signal(text)), bytes)
    }
    let levels = [("print", LogLevel::Info), ("debug", LogLevel::Debug), ("log", LogLevel::Info)];
    for (name, level) in levels {
        // Rhai hands what `print` and `debug` return to a callback that knows nothing of the task.
        let log = move |site: &Site<'_>, what: Dynamic| {
            say(site, &what, |text| Signal::Log(level, text)).map(|()| "")
        };
        engine.register_fn(name, move |site: Site<'_>, what: Dynamic| log(&site, what));
        // Rhai's own versions for these types would be preferred to the general one.
        macro_rules! shadow {
            ($($kind:ty),*) => {$(
                engine.register_fn(name, move |site: Site<'_>, what: $kind| log(&site, what.into()));
            )*};
        }
        shadow!(ImmutableString, char, bool, i64, f64, (), Array, rhai::Map);
    }
    let signal = |site: Site<'_>, signal| record(&site, Effect::Signal(signal), 0);
    engine
        .on_print(|_| {})
        .on_debug(|_, _, _| {})
        .register_fn("report_error", |site: Site<'_>, what: Dynamic| {
            say(&site, &what, Signal::ReportError)
        })
        .register_fn("done", move |site: Site<'_>| signal(site, Signal::Done))
        .register_fn("exhausted", move |site: Site<'_>| signal(site, Signal::Exhausted))
        .register_fn("wait_until", move |site: Site<'_>, ms: i64| {
            signal(site, Signal::WakeAt(Duration::from_millis(ms.max(0) as u64)))
        });
}

fn register_context(engine: &mut Engine) {
    const NO_SLEEP: &str = "scripts cannot sleep: give the component a `latency`";
    engine
        .register_fn("now", |site: Site<'_>| with_call(&site, |call| Ok(call.now_ms)))
        .register_fn("task_id", |site: Site<'_>| {
            with_context(&site, |context| Ok(i64::from(context.task_id())))
        })
        .register_fn("task_index", |site: Site<'_>| {
            with_context(&site, |context| Ok(context.task_index() as i64))
        })
        .register_fn("tasks_of", |site: Site<'_>, component: &str| {
            with_context(&site, |context| match context.component_tasks(component) {
                [] => Err(format!("there is no component `{component}`").into()),
                tasks => {
                    Ok(tasks.iter().map(|&id| Dynamic::from_int(id.into())).collect::<Array>())
                }
            })
        })
        .register_fn("sleep", |_: i64| -> Outcome { Err(NO_SLEEP.into()) })
        .register_fn("sleep", |_: f64| -> Outcome { Err(NO_SLEEP.into()) });
}

/// Rhai's `trim` and `replace` return nothing, so `emit([input.text.trim()])` would emit null.
/// These change the text in place as well, and return it.
fn register_text(engine: &mut Engine) {
    fn replace(text: &mut ImmutableString, from: &str, to: &str) -> Outcome<ImmutableString> {
        if text.matches(from).count().saturating_mul(to.len()) > MAX_TEXT_BYTES {
            return Err(EvalAltResult::ErrorDataTooLarge(String::new(), Position::NONE).into());
        }
        *text = text.replace(from, to).into();
        Ok(text.clone())
    }
    engine
        .register_fn("trim", |text: &mut ImmutableString| {
            *text = text.trim().into();
            text.clone()
        })
        .register_fn("replace", replace)
        .register_fn("replace", |text: &mut ImmutableString, from: char, to: &str| {
            replace(text, &from.to_string(), to)
        })
        .register_fn("replace", |text: &mut ImmutableString, from: &str, to: char| {
            replace(text, from, &to.to_string())
        })
        .register_fn("replace", |text: &mut ImmutableString, from: char, to: char| {
            replace(text, &from.to_string(), &to.to_string())
        });
}

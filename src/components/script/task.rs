//! Spouts and bolts that run scripts.

use std::sync::Arc;

use rhai::{Caches, Dynamic, Map, Scope};

use super::call::{Call, Effect};
use super::convert::{Exporter, ScriptTuple, to_script};
use super::explain::Failure;
use super::limits::StateWatch;
use super::program::Program;
use super::pulse;
use crate::components::window::{TupleWindow, WindowedBolt};
use crate::topology::{
    Bolt, ComponentResult, Host, Lineage, OutputCollector, Spout, SpoutOutputCollector,
    TopologyContext, Tuple, Value,
};

/// The keys of a component that hold a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hook {
    Main,
    Tick,
    Ack,
    Fail,
    Activate,
    Deactivate,
}

/// One task's scripts, and the variables that last between their calls.
#[derive(Clone)]
pub(super) struct ScriptTask {
    hooks: Vec<(Hook, Arc<Program>, Caches)>,
    scope: Scope<'static>,
    context: Option<Arc<TopologyContext>>,
    manual_acking: bool,
    watch: StateWatch,
}

impl ScriptTask {
    pub fn new(hooks: Vec<(Hook, Arc<Program>)>, state: Dynamic, manual_acking: bool) -> Self {
        let hooks =
            hooks.into_iter().map(|(hook, program)| (hook, program, Caches::new())).collect();
        let mut scope = Scope::new();
        scope.push_dynamic("state", state);
        Self { hooks, scope, context: None, manual_acking, watch: StateWatch::default() }
    }

    fn learn_context(&mut self, context: &TopologyContext) {
        // Every snapshot copies the variables, so only scripts that may read `config` get it.
        if self.hooks.iter().any(|(_, program, _)| program.text().contains("config")) {
            let entries =
                context.config().iter().map(|(key, value)| (key.into(), to_script(value)));
            self.scope.push_constant("config", entries.collect::<Map>());
        }
        self.context = Some(Arc::new(context.clone()));
    }

    /// Runs a hook, if there is one. What it did before an error stands, as on Storm.
    fn run(
        &mut self,
        hook: Hook,
        variable: Option<(&str, Dynamic)>,
        anchors: &[&Lineage],
        host: &mut dyn Host,
        mut on_effect: impl FnMut(&Effect),
    ) -> ComponentResult {
        let Some((_, program, caches)) = self.hooks.iter_mut().find(|(each, ..)| *each == hook)
        else {
            return Ok(());
        };
        let (now_ms, context) = (host.now().as_millis() as i64, self.context.clone());
        let watch = self.watch.for_call().into();
        let call = Arc::new(Call { now_ms, context, watch, ..Call::default() });
        let lasting = self.scope.len();
        if let Some((name, value)) = variable {
            self.scope.push_dynamic(name, value);
        }
        let before = pulse::operations();
        let outcome = program.run(&mut self.scope, caches, &call);
        let operations = pulse::operations().wrapping_sub(before);
        self.scope.rewind(lasting);
        for effect in std::mem::take(&mut call.effects.lock().list) {
            on_effect(&effect);
            let position =
                if let Effect::Emit(emit) = &effect { Some(emit.position) } else { None };
            effect.apply(anchors, host);
            if let (Some(position), Some(message)) = (position, host.fatal_error()) {
                return Err(program
                    .locate(&Failure { position, ..message.to_owned().into() })
                    .into());
            }
        }
        drop(outcome.map_err(|failure| program.locate(&failure))?);
        let measured =
            self.watch.after_call(self.scope.get("state"), operations, pulse::resident());
        Ok(measured.map_err(|limit| program.locate(&format!("in `state`, {limit}").into()))?)
    }

    fn run_spout(
        &mut self,
        hook: Hook,
        id: Option<Value>,
        collector: &mut SpoutOutputCollector<'_>,
    ) -> ComponentResult {
        self.run(hook, id.map(|id| ("id", to_script(&id))), &[], collector.host, |_| {})
    }

    fn shown_state(&self) -> Option<Value> {
        Exporter { bytes: 0, lenient: true }.value(self.scope.get("state")?).ok()
    }
}

impl Spout for ScriptTask {
    fn open(&mut self, context: &TopologyContext) -> ComponentResult {
        self.learn_context(context);
        Ok(())
    }

    fn activate(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.run_spout(Hook::Activate, None, collector)
    }

    fn deactivate(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.run_spout(Hook::Deactivate, None, collector)
    }

    fn next_tuple(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.run_spout(Hook::Main, None, collector)
    }

    fn ack(&mut self, id: Value, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.run_spout(Hook::Ack, Some(id), collector)
    }

    fn fail(&mut self, id: Value, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.run_spout(Hook::Fail, Some(id), collector)
    }

    fn snapshot(&self) -> Option<Box<dyn Spout>> {
        Some(Box::new(self.clone()))
    }

    fn state(&self) -> Option<Value> {
        self.shown_state()
    }
}

impl Bolt for ScriptTask {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        self.learn_context(context);
        Ok(())
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        if input.is_tick() {
            return self.on_tick(input, collector);
        }
        let (shared, mut settled) = (Arc::new(input.clone()), self.manual_acking);
        let variable = Some(("input", Dynamic::from(ScriptTuple(Arc::clone(&shared)))));
        self.run(Hook::Main, variable, &[&input.lineage], collector.host, |effect| {
            if let Effect::Ack(tuple) | Effect::Fail(tuple) = effect {
                settled |= Arc::ptr_eq(&tuple.0, &shared);
            }
        })?;
        if !settled {
            collector.ack(input);
        }
        Ok(())
    }

    fn snapshot(&self) -> Option<Box<dyn Bolt>> {
        Some(Box::new(self.clone()))
    }

    fn state(&self) -> Option<Value> {
        self.shown_state()
    }
}

impl WindowedBolt for ScriptTask {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        Bolt::prepare(self, context)
    }

    fn execute(
        &mut self,
        window: &TupleWindow<'_>,
        collector: &mut OutputCollector<'_>,
    ) -> ComponentResult {
        let list = |tuples: &[&Tuple]| -> Dynamic {
            Dynamic::from_array(tuples.iter().map(|tuple| ScriptTuple::wrap(tuple)).collect())
        };
        let entries = Map::from([
            ("tuples".into(), list(window.tuples())),
            ("added".into(), list(window.new_tuples())),
            ("expired".into(), list(window.expired_tuples())),
            ("start".into(), window.start_ms().map_or(Dynamic::UNIT, Dynamic::from_int)),
            ("end".into(), window.end_ms().into()),
        ]);
        let anchors: Vec<_> = window.tuples().iter().map(|tuple| &tuple.lineage).collect();
        self.run(Hook::Main, Some(("window", entries.into())), &anchors, collector.host, |_| {})
    }

    fn on_tick(&mut self, tick: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        self.run(Hook::Tick, Some(("input", ScriptTuple::wrap(tick))), &[], collector.host, |_| {})
    }

    fn snapshot(&self) -> Option<Self> {
        Some(self.clone())
    }

    fn state(&self) -> Option<Value> {
        self.shown_state()
    }
}

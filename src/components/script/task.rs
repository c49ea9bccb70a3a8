//! Spouts and bolts that run scripts.

use std::sync::Arc;

use rhai::{Dynamic, Map, Scope};
use smallvec::{SmallVec, smallvec};

use super::call::{Call, Effect};
use super::convert::{Exporter, ScriptTuple, held_bytes, restored, saved, to_script};
use super::emit_sites;
use super::engine::OPERATIONS;
use super::limits::{StateCheck, Stopwatch};
use super::program::{Failure, Program, Session};
use crate::components::window::bolt::UnhandledTick;
use crate::components::window::{TupleWindow, WindowedBolt};
use crate::topology::{
    Bolt, ComponentError, ComponentResult, Host, Lineage, OutputCollector, SavedState, Spout,
    SpoutOutputCollector, TopologyContext, Tuple, Value,
};

/// The room for a larger burst of effects is given back.
const MOST_KEPT_EFFECTS: usize = 256;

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
#[derive(Clone, Default)]
pub(super) struct ScriptTask {
    hooks: Vec<(Hook, Session, Arc<Program>)>,
    scope: Scope<'static>,
    call: Call,
    manual_acking: bool,
    state_check: StateCheck,
}

impl ScriptTask {
    pub fn new(hooks: Vec<(Hook, Arc<Program>)>, state: Dynamic, manual_acking: bool) -> Self {
        let hooks = hooks.into_iter().map(|(hook, it)| (hook, it.first_session.clone(), it));
        let mut task = Self { hooks: hooks.collect(), manual_acking, ..Self::default() };
        task.scope.push_dynamic("state", state);
        task
    }

    /// Runs a hook, if there is one, and says whether it acked or failed `input`. What it did
    /// before an error stands, as on Storm. `anchors` are asked for only if an emit needs them.
    fn run<'a>(
        &mut self,
        hook: Hook,
        variable: Option<(&str, Dynamic)>,
        input: Option<&Arc<Tuple>>,
        anchors: impl FnOnce(&dyn Host) -> SmallVec<[&'a Lineage; 1]>,
        host: &mut dyn Host,
    ) -> Result<bool, ComponentError> {
        let Some((_, session, program)) = self.hooks.iter_mut().find(|(each, ..)| *each == hook)
        else {
            return Ok(false);
        };
        let call = &mut self.call;
        (call.now_ms, call.effect_bytes) = (host.now().as_millis() as i64, 0);
        (call.variables, call.stopwatch) = (self.state_check.for_call(), Stopwatch::default());
        let lasting = self.scope.len();
        if let Some((name, value)) = variable {
            self.scope.push_dynamic(name, value);
        }
        let before = OPERATIONS.get();
        let outcome = program.run(&mut self.scope, session, call);
        let operations = OPERATIONS.get().wrapping_sub(before);
        self.scope.rewind(lasting);
        let needs_anchors = call.effects.iter().any(Effect::needs_usual_anchors);
        let anchors = if needs_anchors { anchors(host) } else { SmallVec::new() };
        let mut is_settled = false;
        for effect in call.effects.drain(..) {
            let mut emitted_at = None;
            match &effect {
                Effect::Emit { position, values, .. } => {
                    emitted_at = Some(*position);
                    emit_sites::note(|| program.emit_site(*position, values));
                }
                Effect::Ack(tuple) | Effect::Fail(tuple) => {
                    is_settled |= input.is_some_and(|input| Arc::ptr_eq(&tuple.0, input));
                }
                _ => {}
            }
            effect.apply(&anchors, host);
            if let (Some(position), Some(message)) = (emitted_at, host.fatal_error()) {
                let failure = Failure { position, ..message.to_owned().into() };
                return Err(program.locate(&failure).into());
            }
        }
        call.effects.shrink_to(MOST_KEPT_EFFECTS);
        drop(outcome.map_err(|failure| program.locate(&failure))?);
        let measured = self.state_check.after_call(self.scope.get("state"), operations);
        measured.map_err(|limit| program.locate(&format!("in `state`, {limit}").into()))?;
        Ok(is_settled)
    }

    fn run_tick(&mut self, tick: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        let variable = Some(("input", ScriptTuple::wrap(tick)));
        self.run(Hook::Tick, variable, None, |_| smallvec![], collector).map(drop)
    }

    fn run_spout(
        &mut self,
        hook: Hook,
        id: Option<Value>,
        collector: &mut SpoutOutputCollector<'_>,
    ) -> ComponentResult {
        let variable = id.map(|id| ("id", to_script(&id)));
        self.run(hook, variable, None, |_| smallvec![], collector.host).map(drop)
    }
}

impl Spout for ScriptTask {
    fn open(&mut self, context: &TopologyContext) -> ComponentResult {
        Bolt::prepare(self, context)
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

    fn save(&self) -> Result<Option<SavedState>, ComponentError> {
        Bolt::save(self)
    }

    fn restore(&mut self, state: &SavedState) {
        Bolt::restore(self, state);
    }

    fn held_bytes(&self) -> u64 {
        Bolt::held_bytes(self)
    }

    fn state(&self) -> Option<Value> {
        Bolt::state(self)
    }
}

impl Bolt for ScriptTask {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        // Every snapshot copies the variables, so only scripts that may read `config` get it.
        if self.hooks.iter().any(|(.., program)| program.source.text.contains("config")) {
            let entries =
                context.config().iter().map(|(key, value)| (key.into(), to_script(value)));
            self.scope.push_constant("config", entries.collect::<Map>());
        }
        self.call.context = Some(Arc::new(context.clone()));
        Ok(())
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        if input.is_tick() {
            return self.run_tick(input, collector);
        }
        let shared = Arc::new(input.clone());
        let variable = Some(("input", Dynamic::from(ScriptTuple(Arc::clone(&shared)))));
        let anchors = |_: &dyn Host| smallvec![&input.lineage];
        let is_settled = self.run(Hook::Main, variable, Some(&shared), anchors, collector)?;
        if !is_settled && !self.manual_acking {
            collector.ack(input);
        }
        Ok(())
    }

    fn snapshot(&self) -> Option<Box<dyn Bolt>> {
        Some(Box::new(self.clone()))
    }

    fn save(&self) -> Result<Option<SavedState>, ComponentError> {
        Ok(self.scope.get("state").map(saved).transpose()?)
    }

    fn restore(&mut self, state: &SavedState) {
        self.scope.get_mut("state").into_iter().for_each(|own| *own = restored(state));
    }

    fn held_bytes(&self) -> u64 {
        self.scope.get("state").map_or(0, held_bytes)
    }

    fn state(&self) -> Option<Value> {
        Exporter { bytes: 0, lenient: true }.value(self.scope.get("state")?).ok()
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
        let mut entries = Map::from([
            ("start".into(), window.start_ms().map_or(Dynamic::UNIT, Dynamic::from_int)),
            ("end".into(), window.end_ms().into()),
        ]);
        let lists: [(_, fn(_) -> _); 3] = [
            ("tuples", TupleWindow::tuples),
            ("added", TupleWindow::new_tuples),
            ("expired", TupleWindow::expired_tuples),
        ];
        // A list takes time in proportion to its length, so only those that may be read are made.
        for (key, list) in lists {
            if self.hooks.iter().any(|(.., program)| program.may_use_window_key(key)) {
                let tuples: &[&Tuple] = list(window);
                let tuples = tuples.iter().map(|tuple| ScriptTuple::wrap(tuple));
                entries.insert(key.into(), Dynamic::from_array(tuples.collect()));
            }
        }
        let (variable, anchors) =
            (Some(("window", entries.into())), |host: &dyn Host| window.anchors(host).into());
        self.run(Hook::Main, variable, None, anchors, collector).map(drop)
    }

    fn on_tick(&mut self, tick: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        if !self.hooks.iter().any(|(hook, ..)| *hook == Hook::Tick) {
            return Err(UnhandledTick.into());
        }
        self.run_tick(tick, collector)
    }

    fn snapshot(&self) -> Option<Self> {
        Some(self.clone())
    }

    fn save(&self) -> Result<Option<SavedState>, ComponentError> {
        Bolt::save(self)
    }

    fn restore(&mut self, state: &SavedState) {
        Bolt::restore(self, state);
    }

    fn held_bytes(&self) -> u64 {
        Bolt::held_bytes(self)
    }

    fn state(&self) -> Option<Value> {
        Bolt::state(self)
    }
}

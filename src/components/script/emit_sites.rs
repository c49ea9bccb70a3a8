//! Which line of a script made each emit. A run does not keep that; the debugger replays a step to ask.

use std::cell::{Cell, RefCell};

use crate::components::ScriptText;
use crate::topology::Values;

thread_local! {
    static IS_WATCHED: Cell<bool> = const { Cell::new(false) };
    static SITES: RefCell<Vec<EmitSite>> = const { RefCell::new(Vec::new()) };
}

pub(crate) struct EmitSite {
    /// The key that holds the script, such as `on_tick`.
    pub key: &'static str,
    pub script: ScriptText,
    /// In the script, from 1.
    pub line: usize,
    pub values: Values,
}

/// The emits of the scripts that `run` calls on this thread, in order.
pub(crate) fn watch_emits(run: impl FnOnce()) -> Vec<EmitSite> {
    IS_WATCHED.set(true);
    run();
    IS_WATCHED.set(false);
    SITES.take()
}

#[inline]
pub(super) fn note(site: impl FnOnce() -> Option<EmitSite>) {
    if IS_WATCHED.get() {
        SITES.with_borrow_mut(|sites| sites.extend(site()));
    }
}

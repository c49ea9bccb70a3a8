//! Keeps a JVM from one JUnit test to the next, since starting it takes longer than most tests.

use std::sync::Arc;

use parking_lot::Mutex;

use super::connection::Jvm;

/// The last test's JVM, with all that decides whether it suits another.
type Kept = Option<(String, Arc<Jvm>)>;

/// `None` unless keeping is allowed.
static KEPT: Mutex<Option<Kept>> = Mutex::new(None);

/// While it lives, a test's JVM outlives its scenario. The classes must not change meanwhile.
pub(crate) struct KeptJvm(());

impl KeptJvm {
    pub fn allow() -> Self {
        *KEPT.lock() = Some(None);
        Self(())
    }

    pub(super) fn or_start(
        key: String,
        start: impl FnOnce() -> Result<Arc<Jvm>, String>,
    ) -> Result<Arc<Jvm>, String> {
        let Some(kept) = &mut *KEPT.lock() else { return start() };
        let suitable = kept.take().filter(|(known, jvm)| *known == key && jvm.takes_runs());
        let jvm = suitable.map_or_else(start, |(_, jvm)| Ok(jvm))?;
        *kept = Some((key, Arc::clone(&jvm)));
        Ok(jvm)
    }
}

impl Drop for KeptJvm {
    fn drop(&mut self) {
        *KEPT.lock() = None;
    }
}

//! Holding and calling user code.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::topology::{Bolt, ComponentError, CustomStreamGrouping, Spout};

/// A task's user code. Absent while its worker is down, or when the log speaks for it.
pub(in crate::engine) struct Instance<T: ?Sized>(pub Option<Box<T>>);

macro_rules! clone_by_snapshot {
    ($($code:ty),*) => {$(
        impl Clone for Instance<$code> {
            fn clone(&self) -> Self {
                Self(self.0.as_ref().and_then(|code| code.snapshot()))
            }
        }
    )*};
}

clone_by_snapshot!(dyn Spout, dyn Bolt, dyn CustomStreamGrouping);

/// Ends each task's code. The run is over, so a panic has no worker left to kill.
pub(super) fn close_all<T: ?Sized>(instances: &mut [Instance<T>], close: impl Fn(&mut T)) {
    for code in instances.iter_mut().filter_map(|instance| instance.0.as_deref_mut()) {
        let _ = catch_unwind(AssertUnwindSafe(|| close(code)));
    }
}

/// Runs user code, turning an error or a panic into its message.
#[inline]
pub(in crate::engine) fn guarded<T>(
    call: impl FnOnce() -> Result<T, ComponentError>,
) -> Result<T, String> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(result)) => Ok(result),
        Ok(Err(error)) => Err(describe_error(error)),
        Err(panic) => Err(describe_panic(panic)),
    }
}

#[cold]
fn describe_error(error: ComponentError) -> String {
    let mut message = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()) {
        if !message.contains(&cause.to_string()) {
            message = format!("{message}: {cause}");
        }
    }
    message
}

#[cold]
fn describe_panic(panic: Box<dyn std::any::Any + Send>) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
    format!("panicked: {}", text.unwrap_or("no message"))
}

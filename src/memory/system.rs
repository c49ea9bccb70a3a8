//! How much memory the system allows this process.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The stack of a thread that runs components.
const STACK_BYTES: u64 = 8 << 20;
/// The address space that glibc's allocator reserves for each thread.
const ARENA_BYTES: u64 = 64 << 20;
/// Threads may take this fraction of what a `ulimit` allows.
pub(super) const THREADS_SHARE: u64 = 4;

/// In bytes, and `u64::MAX` where there is none.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// The machine's memory, or the container's if that is less.
    pub physical: u64,
    /// `ulimit -v`.
    pub address_space: u64,
    /// `ulimit -d`.
    pub data: u64,
}

impl Limits {
    pub fn read() -> Self {
        let (address_space, data) = ulimits();
        let limits = Self { physical: physical().unwrap_or(u64::MAX), address_space, data };
        tracing::debug!(?limits, "read the system's limits on memory");
        limits
    }
}

fn physical() -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, nothing);
    let groups = [system.process(pid).and_then(|it| it.cgroup_limits()), system.cgroup_limits()];
    let totals = groups.into_iter().flatten().map(|group| group.total_memory);
    totals.chain([system.total_memory()]).filter(|&bytes| bytes > 0).min()
}

#[cfg(target_os = "linux")]
fn ulimits() -> (u64, u64) {
    use rustix::process::{Resource, getrlimit};
    let limit = |resource| getrlimit(resource).current.unwrap_or(u64::MAX);
    (limit(Resource::As), limit(Resource::Data))
}

/// Other systems do not hold allocations to these limits.
#[cfg(not(target_os = "linux"))]
fn ulimits() -> (u64, u64) {
    (u64::MAX, u64::MAX)
}

/// At most `wanted`, and at least 1. A thread counts towards a `ulimit` before it does anything.
pub(crate) fn threads_that_fit(wanted: usize) -> usize {
    let (address_space, data) = ulimits();
    let more = (address_space / (STACK_BYTES + ARENA_BYTES)).min(data / STACK_BYTES);
    (wanted as u64).clamp(1, 1 + more / THREADS_SHARE) as usize
}

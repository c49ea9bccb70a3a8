//! How much memory the system allows, the budget within that, and how much of it is in use.

use std::sync::{LazyLock, OnceLock};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::estimate::Holder;

/// The stack of a thread that runs components.
const STACK_BYTES: u64 = 8 << 20;
/// The address space that glibc's allocator reserves for each thread.
const ARENA_BYTES: u64 = 64 << 20;
/// Threads may take this fraction of what a `ulimit` allows.
const THREADS_SHARE: u64 = 4;

static CHOSEN: OnceLock<Option<u64>> = OnceLock::new();
static LIMITS: LazyLock<Limits> = LazyLock::new(Limits::read);

/// Says, once, that the process exists only for its runs, and perhaps replaces the default budget.
pub(crate) fn set_budget(bytes: Option<u64>) {
    CHOSEN.get_or_init(|| bytes);
}

/// False in a program that uses the library, whose own memory is no run's doing.
pub(super) fn runs_own_the_process() -> bool {
    CHOSEN.get().is_some()
}

/// The memory of the process at one moment, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Usage {
    /// Resident memory; 0 where the system does not tell. Freeing memory often does not lower it,
    /// since the allocator keeps it for reuse. It then stays level until that is used up.
    pub used: u64,
    pub budget: u64,
}

impl Usage {
    /// Asks the system, which takes some microseconds.
    pub fn now() -> Self {
        let stats = memory_stats::memory_stats();
        let (used, mapped) = stats.map_or((0, 0), |it| (it.physical_mem, it.virtual_mem));
        Self::within(*LIMITS, CHOSEN.get().copied().flatten(), used as u64, mapped as u64)
    }

    /// Why a run ends at this usage, as a clause.
    pub fn cause(self, largest: Option<Holder>) -> String {
        let cause =
            format!("the memory budget of {} MiB (--max-memory) was used up", self.budget >> 20);
        // A small holder is not to blame for the program itself, or for code that gives no estimate.
        match largest.filter(|holder| holder.bytes > self.budget / 16) {
            Some(holder) => format!("{cause}: {holder}"),
            None => cause,
        }
    }

    pub(super) fn within(limits: Limits, chosen: Option<u64>, used: u64, mapped: u64) -> Self {
        // Stacks, arenas and spare capacity count towards a `ulimit` without being resident.
        let room = (limits.physical)
            .min(limits.address_space.saturating_sub(mapped.saturating_sub(used)))
            .min(limits.data - limits.data / THREADS_SHARE);
        // A hash map that doubles needs three times its size for a moment, within one step.
        Self { used, budget: chosen.map_or(room / 3, |bytes| bytes.min(room / 4 * 3)) }
    }
}

/// Reads a size such as `512M` or `1.5GiB`. As in the JVM's `-Xmx`, units are powers of 1,024.
pub(crate) fn parse_size(text: &str) -> Option<u64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let power = match unit.to_ascii_lowercase().as_str() {
        "k" | "kb" | "kib" => 10,
        "m" | "mb" | "mib" => 20,
        "g" | "gb" | "gib" => 30,
        "t" | "tb" | "tib" => 40,
        _ => return None,
    };
    let bytes = number.trim().parse::<f64>().ok()? * (1_u64 << power) as f64;
    (bytes >= 1.0).then_some(bytes as u64)
}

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

//! The size of the budget, and how much of it is in use.

use std::sync::{LazyLock, OnceLock};

use super::estimate::Holder;
use super::system::{Limits, THREADS_SHARE};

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

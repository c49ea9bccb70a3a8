//! Whether this process is about to run out of memory, on systems that tell as Linux does.

use std::fs;

/// Whether it has three quarters of its address space, of its container's memory or of the
/// machine's.
pub(super) fn is_short() -> bool {
    is_short_by(|path| fs::read_to_string(path).ok())
}

fn is_short_by(read: impl Fn(&str) -> Option<String>) -> bool {
    let number = |path: &str, label: &str| -> Option<u64> {
        let text = read(path)?;
        text.lines()
            .find_map(|line| line.strip_prefix(label))?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    };
    let kibibytes = |path, label| number(path, label).map(|number| number << 10);
    let resident = kibibytes("/proc/self/status", "VmRSS:");
    let uses = [
        (
            kibibytes("/proc/self/status", "VmSize:"),
            number("/proc/self/limits", "Max address space"),
        ),
        (resident, number("/sys/fs/cgroup/memory.max", "")),
        (resident, number("/sys/fs/cgroup/memory/memory.limit_in_bytes", "")),
        (resident, kibibytes("/proc/meminfo", "MemTotal:")),
    ];
    uses.into_iter()
        .any(|(used, most)| used.zip(most).is_some_and(|(used, most)| used > most / 4 * 3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_limit_that_is_stated_counts() {
        let is_short = |address_space: &str, container: &str, machine: &str| {
            is_short_by(|path| match path {
                "/proc/self/status" => {
                    Some("Name:\tx\nVmSize:\t  900 kB\nVmRSS:\t  400 kB\n".into())
                }
                "/proc/self/limits" => {
                    Some(format!("Max address space  {address_space}  unlimited  bytes"))
                }
                "/sys/fs/cgroup/memory.max" => Some(container.into()),
                "/proc/meminfo" => Some(format!("MemTotal:  {machine} kB")),
                _ => None,
            })
        };
        assert!(!is_short("unlimited", "max", "600") && !is_short("1300000", "600000", "600"));
        assert!(is_short("1000000", "max", "600"));
        assert!(is_short("unlimited", "500000", "600"));
        assert!(is_short("unlimited", "max", "500"));
        assert!(!is_short_by(|_| None));
    }
}

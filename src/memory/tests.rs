use super::budget::Limits;
use super::monitor::is_cause;
use super::*;
use crate::topology::Value;

#[test]
fn the_tightest_limit_decides_the_budget() {
    let free = Limits { physical: 1200, address_space: u64::MAX, data: u64::MAX };
    let budget = |limits, chosen| Usage::within(limits, chosen, 100, 400).budget;
    assert_eq!(budget(free, None), 400);
    assert_eq!(budget(Limits { address_space: 900, ..free }, None), 200);
    assert_eq!(budget(Limits { data: 400, ..free }, None), 100);
    assert_eq!([50, 800, 5000].map(|chosen| budget(free, Some(chosen))), [50, 800, 900]);
}

#[test]
fn a_small_run_ends_only_if_the_process_keeps_growing() {
    let usage = |used| Usage { used, budget: 800 };
    assert!(is_cause(usage(810), 100, 4, 810));
    assert!(!is_cause(usage(1010), 99, 4, 810));
    assert!(is_cause(usage(1011), 0, 4, 810));
}

#[test]
fn sizes_need_a_unit() {
    assert_eq!(["512m", "512 MB", "0.5GiB"].map(parse_size), [Some(512 << 20); 3]);
    assert_eq!(["512", "0G", "-1G", "G", "1x", "NaNG", ""].map(parse_size), [None; 7]);
}

#[test]
fn shared_values_count_once() {
    let text = || Value::from("x".repeat(1 << 20));
    assert_eq!(value_bytes(&[text(), vec![text()].into()]) >> 20, 2);
    assert_eq!(value_bytes(&vec![text(); 100]) >> 20, 1);
    let doubled = (0..60).fold(text(), |it, _| Value::List([it.clone(), it].into()));
    assert_eq!(value_bytes([&doubled]) >> 20, 1);
}

#[test]
fn memory_that_a_library_user_already_has_ends_no_run() {
    let (mut monitor, usage) = (super::Monitor::new(), |used| Usage { used, budget: 1000 });
    assert!(!monitor.must_end(usage(5000), 0) && !monitor.must_end(usage(5200), 0));
    assert!(monitor.must_end(usage(5300), 0));
}

//! Past a limit comes a refusal that names it.

use super::{Project, assert_says, refusal};

#[test]
fn nesting_is_limited_however_it_is_written() {
    let flow = format!("a: {}{}", "[".repeat(5000), "]".repeat(5000));
    let block = format!("a:\n{}x", "- ".repeat(5000));
    let link = |level| format!("k{level}: &a{level} [*a{}]\n", level - 1);
    let aliased = format!("k0: &a0 []\n{}", (1..100).map(link).collect::<String>());
    for text in [flow, block, aliased] {
        assert_says(&refusal(&text), &["limit of 64 levels"]);
    }
}

#[test]
fn alias_expansion_is_limited_in_values_and_in_text() {
    let tenfold =
        |level| format!("k{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(10));
    let bomb = |seed: &str| format!("k0: &a0 {seed}\n{}", (1..12).map(tenfold).collect::<String>());
    assert_says(&refusal(&bomb("x")), &["limit of 1000000 values"]);
    assert_says(&refusal(&bomb(&"x".repeat(10_000))), &["limit of 32 MiB"]);
    assert_says(&refusal(&format!("[{}]", "1,".repeat(2_000_000))), &["limit of 1000000 values"]);
    assert_says(&refusal("a: &a [*a]"), &["inside its own anchor"]);
}

#[test]
fn files_substitution_and_includes_are_limited() {
    let project = Project::with(&[
        ("huge.yaml", &"#".repeat((4 << 20) + 1)),
        ("big.properties", &format!("a={}", "x".repeat(100_000))),
        ("filled.yaml", &format!("includes: []\nname: {}", "${a}".repeat(50))),
        ("many.yaml", &format!("includes:\n{}", "  - file: x\n".repeat(101))),
    ]);
    assert_says(&project.refusal("check huge.yaml"), &["huge.yaml", "limit of 4 MiB"]);
    let filled = project.refusal("check filled.yaml --properties big.properties");
    assert_says(&filled, &["filled.yaml", "limit of 4 MiB"]);
    assert_says(&project.refusal("check many.yaml"), &["many.yaml:102", "limit of 100"]);
}

#[test]
fn a_flood_of_mistakes_is_counted_rather_than_shown() {
    let bolts: String = (0..300).map(|n| format!("  b{n}: {{inputs: [nobody]}}\n")).collect();
    let said = refusal(&format!("spouts: {{s: {{fields: [v]}}}}\nbolts:\n{bolts}"));
    assert_eq!(said.matches("error:").count(), 100);
    assert_says(&said, &["300 mistakes"]);
}

#[test]
fn a_mistake_far_along_one_line_is_placed_without_showing_the_line() {
    let said =
        refusal(&format!("{{spouts: {{s: {{fields: [v]}}}},{}bogus: 1}}", " ".repeat(20_000)));
    assert_says(&said, &["scenario:1:20029"]);
    assert!(said.len() < 1000);
}

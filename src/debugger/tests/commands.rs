//! The `:` line.

use itertools::{Itertools, iproduct};

use super::*;

#[test]
fn mistakes_name_the_remedy() {
    let mut debugger = bundled("min-max");
    for (line, error) in [
        ("contniue", "there is no command `contniue`: did you mean `continue`?"),
        ("xyzzy", "there is no command `xyzzy`: `help` lists them"),
        ("", "type a command: `help` lists them"),
        ("de", "`de` could be `delete` or `deactivate`"),
        ("continue 3", "`continue` takes no arguments"),
        ("goto", "something is missing: write `goto STEP|TIME|start|end`"),
        ("step 0", "`0` does not fit: write `step [PLACE] [N]`"),
        ("step -1", "`-1` does not fit: write `step [PLACE] [N]`"),
        ("back 2000000", "for more than a million steps, use `goto`"),
        ("break hihg", "there is no component `hihg`: did you mean `high`?"),
        ("break high[2]", "the tasks of `high` have the indices 0 to 1"),
        ("break task 99", "there is no task 99 on storm"),
        ("break numbers:mxa->high", "there is no stream `mxa`: did you mean `max`?"),
        ("break numbers:max", "name the edge's bolt too: `numbers:max->BOLT`"),
        ("break numbers:max->low", "`low` does not read the stream `max` of `numbers`"),
        ("break low when x", "`when` does not fit: write `break PLACE [if CONDITION]`"),
        ("break on nothing", "`nothing` does not fit: write `catch fail|timeout|finding`"),
        ("delete 7", "there is no breakpoint 7"),
        ("hold low 5", "`5` is not a time: write one such as `500ms`, `5s` or `2m`"),
        ("threads 0", "choose from 1 to 256 threads"),
        ("cause 40", "there is no finding 40"),
        ("follow", "this step has no tuple: select one to follow"),
        ("reload", "this run has no scenario file to read again: use `restart`"),
    ] {
        assert_eq!(debugger.refuse(line), error);
    }
    assert_has(debugger.refuse("break low if input.v >"), "the condition does not compile");
}

#[test]
fn names_may_hold_spaces_punctuation_and_keywords() {
    let mut debugger = open(
        "spouts: {'my spout': {fields: [n], values: [[1]]}}
bolts: {fail: {inputs: ['my spout']}, 分词-1: {inputs: ['my spout']}, '7': {inputs: ['my spout']}}",
    );
    for place in ["my spout", "fail", "分词-1[0]", "my spout->分词-1", "7"] {
        assert!(debugger.run(&format!("break {place}")).ends_with(&format!(": {place}")));
    }
    assert!(debugger.run(":B my spout → fail").ends_with(": my spout->fail"));
}

#[test]
fn no_two_commands_share_a_name() {
    let names = COMMANDS.iter().flat_map(|usage| usage.aliases.iter().chain([&usage.name]));
    assert_eq!(names.duplicates().next(), None);
}

#[test]
fn completion_offers_what_the_command_takes() {
    let debugger = bundled("min-max");
    assert_eq!(debugger.completions("br").len(), COMMANDS.len());
    assert_eq!(debugger.completions("runtime fl"), ["storm", "jstorm", "flink", "flink2"]);
    assert_eq!(debugger.completions("activate "), ["numbers"]);
    assert_eq!(debugger.completions("b low if in"), ["input.v"]);
    assert!(debugger.completions("b numbers:min->").contains(&"numbers:min->low".to_owned()));
}

#[test]
fn no_two_words_after_any_command_cause_a_panic() {
    let words = "|low|high[1]|high[|numbers:|numbers->|task|1|__acker|[|é|if|1s".split('|');
    let mut debugger = bundled("min-max");
    let mut accepted = 0;
    let names = COMMANDS.iter().map(|usage| usage.name).filter(|&name| name != "save");
    for (name, first, second) in iproduct!(names, words.clone(), words) {
        if let Ok(Line::Run(command)) = debugger.parse(&format!("{name} {first} {second}")) {
            accepted += u32::from(debugger.execute(command).is_ok());
            debugger.finish();
            debugger.run("goto 6");
        }
    }
    assert!(accepted > COMMANDS.len() as u32, "the words should often make a command");
}

//! The one table behind the keys, the footer, the help and the manual.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::graph::Direction::{self, Down, Left, Right, Up};
use super::inspector::Tab;
use crate::debugger::Heading::{self, Backward, Forward};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Play,
    Slower,
    Faster,
    Continue(Heading),
    Step(Heading),
    StepHere(Heading),
    Follow(Heading),
    LastChange,
    JavaDebug,
    ToStart,
    ToNewest,
    Jump(Heading),
    SkipAckers,
    SwitchSide,
    SwitchTranslation,
    FlinkCode,
    Break,
    BreakIf,
    Inject,
    FailTuple,
    DropTuple,
    Hold,
    Crash,
    Change,
    Move(Direction),
    Page(Direction),
    Farthest(Direction),
    Pan(Direction),
    NextPane,
    PreviousPane,
    Inspect,
    Back,
    Show(Tab),
    Zoom,
    Enlarge,
    Focus,
    HideStream,
    ShowAll,
    FoldAdded,
    Search,
    Find(Heading),
    Filter,
    Command,
    Save,
    Open,
    Help,
    Repaint,
    Suspend,
    Quit,
}

impl Action {
    pub const STEP: Self = Self::Step(Forward);
    pub const CONTINUE: Self = Self::Continue(Forward);
}

/// Keys by name with their actions, and one line of help for them.
type Binding = (&'static [(&'static str, Action)], &'static str);

use Action::*;

pub(super) const GROUPS: &[(&str, &[Binding])] = &[
    ("Run", RUN),
    ("Look", LOOK),
    ("Inspect", INSPECT),
    ("Experiment", EXPERIMENT),
    ("Program", PROGRAM),
];

const RUN: &[Binding] = &[
    (&[("space", Play)], "Play at a watchable speed, or pause"),
    (&[("<", Slower), (">", Faster)], "Play slower, faster"),
    (
        &[("c", Continue(Forward)), ("C", Continue(Backward))],
        "Continue at full speed: forwards, backwards",
    ),
    (&[("s", Step(Forward)), ("S", Step(Backward))], "Step forwards, backwards"),
    (
        &[("t", StepHere(Forward)), ("T", StepHere(Backward))],
        "Step to the selected edge, component or task",
    ),
    (&[("m", Follow(Forward)), ("M", Follow(Backward))], "Follow a message through its tree"),
    (&[("W", LastChange)], "Go back to when the selected value of a state changed"),
    (&[("d", JavaDebug)], "Wait for a Java debugger just before this step's call"),
    (&[("g", ToStart), ("G", ToNewest)], "Go to the start, to the newest step"),
    (&[("[", Jump(Backward)), ("]", Jump(Forward))], "Go earlier, later in the run's time"),
    (&[("a", SkipAckers)], "Skip acker traffic, or show it"),
    (&[("b", Break), ("B", BreakIf)], "Toggle a breakpoint, set one with a condition"),
    (&[("r", SwitchSide)], "Run the other side, up to the same time"),
    (&[("v", SwitchTranslation)], "Switch the right pane between flink and flink2"),
];

const LOOK: &[Binding] = &[
    (&[("←", Move(Left)), ("↓", Move(Down)), ("↑", Move(Up)), ("→", Move(Right))], "Select"),
    (&[("h", Move(Left)), ("j", Move(Down)), ("k", Move(Up)), ("l", Move(Right))], "The same"),
    (&[("pgup", Page(Up)), ("pgdn", Page(Down))], "A page up, down"),
    (&[("home", Farthest(Up)), ("end", Farthest(Down))], "To the first, the last"),
    (
        &[("H", Pan(Left)), ("J", Pan(Down)), ("K", Pan(Up)), ("L", Pan(Right))],
        "Pan a graph, scroll a text",
    ),
    (&[("tab", NextPane), ("shift-tab", PreviousPane)], "Next pane, previous pane"),
    (&[("enter", Inspect), ("esc", Back)], "Inspect the selection, go back"),
    (&[("z", Zoom)], "Zoom: compact, snug, roomy, to fit"),
    (&[("+", Enlarge)], "Enlarge the pane, or restore it"),
    (&[(".", Focus)], "Show only the selected component and its neighbours"),
    (&[("-", HideStream), ("=", ShowAll)], "Hide the selected stream; show everything"),
    (&[("u", FoldAdded)], "Fold or unfold the nodes that the translation adds"),
    (&[("/", Search), ("n", Find(Forward)), ("N", Find(Backward))], "Search; next match, previous"),
    (&[("&", Filter)], "Show only the rows that match"),
];

const INSPECT: &[Binding] = &[
    (&[("0", FlinkCode)], "The Flink code that migrate writes for the selection"),
    (&[("1", Show(Tab::Tuples))], "Tuples of the selected edge or component"),
    (&[("2", Show(Tab::Tasks))], "Task ids on both sides, load, and why a task waits"),
    (&[("3", Show(Tab::Tree))], "The tuple's tree, its route, and the line that emitted it"),
    (&[("4", Show(Tab::State))], "State, rates and latency"),
    (&[("5", Show(Tab::Findings)), ("f", Show(Tab::Findings))], "Findings"),
    (&[("6", Show(Tab::Log))], "Log"),
    (
        &[("7", Show(Tab::Translation)), ("x", Show(Tab::Translation))],
        "The translation, sweep by sweep",
    ),
    (&[("8", Show(Tab::Breakpoints))], "Breakpoints"),
    (&[("9", Show(Tab::Load))], "Load: the bottleneck, plots over time, and the busiest bolts"),
];

const EXPERIMENT: &[Binding] = &[
    (&[("e", Change)], "Change a parallelism, rate, latency or limit, and compare"),
    (&[("i", Inject)], "Inject a tuple"),
    (&[("F", FailTuple), ("D", DropTuple)], "Fail, drop the selected queued tuple"),
    (&[("p", Hold)], "Hold a bolt or deactivate a spout"),
    (&[("X", Crash)], "Crash a task's worker"),
];

const PROGRAM: &[Binding] = &[
    (&[(":", Command)], "Type a command"),
    (&[("w", Save)], "Save the run as a trace"),
    (&[("o", Open)], "Open a bundled scenario"),
    (&[("?", Help)], "Help"),
    (&[("ctrl-l", Repaint), ("ctrl-z", Suspend)], "Repaint, suspend"),
    (&[("q", Quit), ("ctrl-c", Quit)], "Quit"),
];

const NAMED_KEYS: [(&str, KeyCode); 13] = [
    ("space", KeyCode::Char(' ')),
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("shift-tab", KeyCode::BackTab),
    ("←", KeyCode::Left),
    ("↓", KeyCode::Down),
    ("↑", KeyCode::Up),
    ("→", KeyCode::Right),
    ("pgup", KeyCode::PageUp),
    ("pgdn", KeyCode::PageDown),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
];

pub(super) fn all_keys() -> impl Iterator<Item = (&'static str, Action)> {
    GROUPS.iter().flat_map(|(_, bindings)| *bindings).flat_map(|binding| binding.0).copied()
}

/// The key press that a name in the table stands for.
pub(super) fn press(name: &str) -> Option<KeyEvent> {
    if let Some(&(_, code)) = NAMED_KEYS.iter().find(|(known, _)| *known == name) {
        return Some(code.into());
    }
    let letter = name.trim_start_matches("ctrl-");
    let modifiers = if letter == name { KeyModifiers::NONE } else { KeyModifiers::CONTROL };
    Some(KeyEvent::new(KeyCode::Char(letter.parse().ok()?), modifiers))
}

pub(super) fn action(key: KeyEvent) -> Option<Action> {
    // Shift is already part of the character.
    let pressed = (key.code, key.modifiers - KeyModifiers::SHIFT);
    all_keys()
        .find(|(name, _)| press(name).is_some_and(|key| (key.code, key.modifiers) == pressed))
        .map(|(_, action)| action)
}

/// The most memorable key for `action`: a letter if it has one.
pub(super) fn name_of(action: Action) -> &'static str {
    let names = all_keys().filter(|&(_, bound)| bound == action).map(|(name, _)| name);
    names.min_by_key(|name| !name.starts_with(char::is_alphabetic)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn every_key_in_the_table_reaches_its_own_action() {
        for (name, bound) in all_keys() {
            assert_eq!(press(name).and_then(action), Some(bound), "{name}");
        }
    }

    #[test]
    fn the_manual_lists_exactly_these_keys() {
        let mut expected = String::new();
        for (group, bindings) in GROUPS {
            expected.push_str(&format!("| {group} | |\n|---|---|\n"));
            for (keys, help) in *bindings {
                let names = keys.iter().map(|(name, _)| format!("`{name}`")).join(" ");
                expected += &format!("| {names} | {help} |\n");
            }
            expected += "\n";
        }
        assert_in_manual(&format!("## Keys\n\n{expected}#"));
    }

    #[test]
    fn the_manual_lists_exactly_the_commands() {
        let mut expected = "| Command | Also | Does |\n|---|---|---|\n".to_owned();
        for command in crate::debugger::COMMANDS {
            let usage = format!("{} {}", command.name, command.arguments).replace('|', "\\|");
            let aliases = command.aliases.iter().map(|alias| format!("`{alias}`")).join(" ");
            expected += &format!("| `{}` | {aliases} | {} |\n", usage.trim_end(), command.help);
        }
        assert_in_manual(&format!("{expected}\n"));
    }

    fn assert_in_manual(expected: &str) {
        let manual = include_str!("../../docs/debugger.md").replace("\r\n", "\n");
        assert!(manual.contains(expected), "docs/debugger.md should hold:\n\n{expected}");
    }
}

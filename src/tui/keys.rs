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
    FollowMessage(Heading),
    ToStart,
    ToNewest,
    SkipAckers,
    SwitchSide,
    SwitchTranslation,
    Break,
    BreakIf,
    Inject,
    FailTuple,
    DropTuple,
    Hold,
    Crash,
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
    Search,
    NextMatch(Heading),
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
    pub(super) const STEP: Self = Self::Step(Forward);
    pub(super) const CONTINUE: Self = Self::Continue(Forward);
}

/// One line of help, and the keys that it explains.
pub(super) struct Binding {
    keys: &'static [(&'static str, Action)],
    pub(super) help: &'static str,
}

impl Binding {
    pub(super) fn key_names(&self) -> impl Iterator<Item = &'static str> {
        self.keys.iter().map(|&(name, _)| name)
    }
}

const fn bind(keys: &'static [(&'static str, Action)], help: &'static str) -> Binding {
    Binding { keys, help }
}

use Action::*;

pub(super) const GROUPS: &[(&str, &[Binding])] = &[
    ("Run", RUN),
    ("Look", LOOK),
    ("Inspect", INSPECT),
    ("Experiment", EXPERIMENT),
    ("Program", PROGRAM),
];

const RUN: &[Binding] = &[
    bind(&[("space", Play)], "Play at a watchable speed, or pause"),
    bind(&[("<", Slower), (">", Faster)], "Play slower, faster"),
    bind(
        &[("c", Continue(Forward)), ("C", Continue(Backward))],
        "Continue at full speed: forwards, backwards",
    ),
    bind(&[("s", Step(Forward)), ("S", Step(Backward))], "Step forwards, backwards"),
    bind(
        &[("t", StepHere(Forward)), ("T", StepHere(Backward))],
        "Step to the selected edge, component or task",
    ),
    bind(
        &[("m", FollowMessage(Forward)), ("M", FollowMessage(Backward))],
        "Follow a message through its tree",
    ),
    bind(&[("g", ToStart), ("G", ToNewest)], "Go to the start, to the newest step"),
    bind(&[("a", SkipAckers)], "Skip acker traffic, or show it"),
    bind(&[("b", Break), ("B", BreakIf)], "Toggle a breakpoint, set one with a condition"),
    bind(&[("r", SwitchSide)], "Run the other side"),
    bind(&[("v", SwitchTranslation)], "Switch the right pane between flink and flink2"),
];

const LOOK: &[Binding] = &[
    bind(&[("←", Move(Left)), ("↓", Move(Down)), ("↑", Move(Up)), ("→", Move(Right))], "Select"),
    bind(&[("h", Move(Left)), ("j", Move(Down)), ("k", Move(Up)), ("l", Move(Right))], "The same"),
    bind(&[("pgup", Page(Up)), ("pgdn", Page(Down))], "A page up, down"),
    bind(&[("home", Farthest(Up)), ("end", Farthest(Down))], "To the first, the last"),
    bind(
        &[("H", Pan(Left)), ("J", Pan(Down)), ("K", Pan(Up)), ("L", Pan(Right))],
        "Pan a graph, scroll a text",
    ),
    bind(&[("tab", NextPane), ("shift-tab", PreviousPane)], "Next pane, previous pane"),
    bind(&[("enter", Inspect), ("esc", Back)], "Inspect the selection, go back"),
    bind(&[("z", Zoom)], "Zoom: compact, snug, roomy, to fit"),
    bind(&[("+", Enlarge)], "Enlarge the pane, or restore it"),
    bind(
        &[("/", Search), ("n", NextMatch(Forward)), ("N", NextMatch(Backward))],
        "Search; next match, previous",
    ),
    bind(&[("&", Filter)], "Show only the rows that match"),
];

const INSPECT: &[Binding] = &[
    bind(&[("1", Show(Tab::Tuples))], "Tuples of the selected edge or component"),
    bind(&[("2", Show(Tab::Tasks))], "Task ids on both sides, load, and why a task waits"),
    bind(&[("3", Show(Tab::Tree))], "The tuple's tree, and how it was routed"),
    bind(&[("4", Show(Tab::State))], "State, rates and latency"),
    bind(&[("5", Show(Tab::Findings)), ("f", Show(Tab::Findings))], "Findings"),
    bind(&[("6", Show(Tab::Log))], "Log"),
    bind(
        &[("7", Show(Tab::Translation)), ("x", Show(Tab::Translation))],
        "The translation, sweep by sweep",
    ),
    bind(&[("8", Show(Tab::Breakpoints))], "Breakpoints"),
];

const EXPERIMENT: &[Binding] = &[
    bind(&[("i", Inject)], "Inject a tuple"),
    bind(&[("F", FailTuple), ("D", DropTuple)], "Fail, drop the selected queued tuple"),
    bind(&[("p", Hold)], "Hold a bolt or deactivate a spout"),
    bind(&[("X", Crash)], "Crash a task's worker"),
];

const PROGRAM: &[Binding] = &[
    bind(&[(":", Command)], "Type a command"),
    bind(&[("w", Save)], "Save the run as a trace"),
    bind(&[("o", Open)], "Open a bundled scenario"),
    bind(&[("?", Help)], "Help"),
    bind(&[("ctrl-l", Repaint), ("ctrl-z", Suspend)], "Repaint, suspend"),
    bind(&[("q", Quit), ("ctrl-c", Quit)], "Quit"),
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

fn all_keys() -> impl Iterator<Item = (&'static str, Action)> {
    GROUPS.iter().flat_map(|(_, bindings)| *bindings).flat_map(|binding| binding.keys).copied()
}

/// The key press that a name in the table stands for.
pub(super) fn press(name: &str) -> Option<KeyEvent> {
    if let Some(&(_, code)) = NAMED_KEYS.iter().find(|(known, _)| *known == name) {
        return Some(code.into());
    }
    let (letter, modifiers) = name
        .strip_prefix("ctrl-")
        .map_or((name, KeyModifiers::NONE), |rest| (rest, KeyModifiers::CONTROL));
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
            for binding in *bindings {
                let names: Vec<String> =
                    binding.key_names().map(|name| format!("`{name}`")).collect();
                expected.push_str(&format!("| {} | {} |\n", names.join(" "), binding.help));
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
            let aliases: Vec<String> =
                command.aliases.iter().map(|alias| format!("`{alias}`")).collect();
            expected.push_str(&format!(
                "| `{}` | {} | {} |\n",
                usage.trim_end(),
                aliases.join(" "),
                command.help
            ));
        }
        assert_in_manual(&format!("{expected}\n"));
    }

    fn assert_in_manual(expected: &str) {
        let manual = include_str!("../../docs/debugger.md").replace("\r\n", "\n");
        assert!(manual.contains(expected), "docs/debugger.md should hold:\n\n{expected}");
    }
}

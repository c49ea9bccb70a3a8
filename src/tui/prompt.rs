//! The line at the bottom of the screen on which commands and searches are typed.

use crossterm::event::{Event, KeyCode, KeyEvent};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Command,
    Search,
    Filter,
}

pub(super) struct Prompt {
    pub purpose: Purpose,
    pub input: Input,
    /// How many lines back in the history the shown one is.
    recalled: usize,
}

impl Prompt {
    pub fn new(purpose: Purpose, text: impl Into<String>) -> Self {
        Self { purpose, input: Input::new(text.into()), recalled: 0 }
    }

    /// Edits the line. `words` are what Tab may complete the last word to.
    pub(super) fn press(&mut self, key: KeyEvent, history: &[String], words: &[String]) {
        match key.code {
            KeyCode::Up if self.recalled < history.len() => self.recall(self.recalled + 1, history),
            KeyCode::Down if self.recalled > 0 => self.recall(self.recalled - 1, history),
            KeyCode::Tab => self.complete(words),
            _ => drop(self.input.handle_event(&Event::Key(key))),
        }
    }

    pub fn paste(&mut self, text: &str) {
        for c in text.trim_end_matches(['\r', '\n']).chars() {
            self.input.handle(InputRequest::InsertChar(if c.is_control() { ' ' } else { c }));
        }
    }

    fn recall(&mut self, lines_back: usize, history: &[String]) {
        self.recalled = lines_back;
        self.input =
            Input::new(history.get(history.len() - lines_back).cloned().unwrap_or_default());
    }

    fn complete(&mut self, words: &[String]) {
        let line = self.input.value();
        let (head, partial) = line.split_at(line.rfind(' ').map_or(0, |space| space + 1));
        let matching: Vec<&str> =
            words.iter().map(String::as_str).filter(|word| word.starts_with(partial)).collect();
        let completed = match matching[..] {
            [] => return,
            [only] if only.ends_with('=') => only.to_owned(),
            [only] => format!("{only} "),
            [first, ..] => {
                let mut shared = first.to_owned();
                while !matching.iter().all(|word| word.starts_with(&shared)) {
                    shared.pop();
                }
                shared
            }
        };
        self.input = Input::new(format!("{head}{completed}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(start: &str, codes: &[KeyCode]) -> String {
        let history = ["goto 3".to_owned(), "break sink".to_owned()];
        let words = ["counter".to_owned(), "country".to_owned(), "分词".to_owned()];
        let mut prompt = Prompt::new(Purpose::Command, start);
        for &code in codes {
            prompt.press(code.into(), &history, &words);
        }
        prompt.input.value().to_owned()
    }

    #[test]
    fn tab_completes_as_far_as_is_certain() {
        assert_eq!(after("break co", &[KeyCode::Tab]), "break count");
        assert_eq!(after("break 分", &[KeyCode::Tab]), "break 分词 ");
        assert_eq!(after("break x", &[KeyCode::Tab]), "break x");
    }

    #[test]
    fn arrows_walk_the_history() {
        assert_eq!(after("", &[KeyCode::Up; 3]), "goto 3");
        assert_eq!(after("", &[KeyCode::Up, KeyCode::Up, KeyCode::Down]), "break sink");
        assert_eq!(after("", &[KeyCode::Up, KeyCode::Down, KeyCode::Down]), "");
    }
}

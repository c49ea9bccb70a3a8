//! Java's properties format.

use std::collections::HashMap;

use crate::scenario::{Mistake, Span};

pub(in crate::scenario) type Properties = HashMap<String, String>;

const BLANKS: [char; 3] = [' ', '\t', '\u{c}'];

/// Reads `text`, which is the source numbered `file`, as `Properties.load` does.
pub(in crate::scenario) fn parse(text: &str, file: u32) -> Result<Properties, Mistake> {
    let mut properties = Properties::new();
    let mut lines = (1..).zip(text.split('\n'));
    while let Some((number, first)) = lines.next() {
        let mut part = first.trim_start_matches(BLANKS);
        if part.is_empty() || part.starts_with(['#', '!']) {
            continue;
        }
        let mut line = String::new();
        while let Some(start) = without_continuation(part) {
            line.push_str(start);
            part = lines.next().map_or("", |(_, next)| next.trim_start_matches(BLANKS));
        }
        line.push_str(part);
        let (key, value) = split(&line);
        let Some((key, value)) = unescape(key).zip(unescape(value)) else {
            let span = Span::within_line(file, number, 0..first.chars().count());
            let mistake = Mistake::new(span, "`\\u` must be followed by four hexadecimal digits");
            return Err(mistake.help("write a backslash as `\\\\`, also in a Windows path"));
        };
        properties.insert(key, value);
    }
    Ok(properties)
}

/// An odd number of backslashes at its end continues a line.
fn without_continuation(line: &str) -> Option<&str> {
    let backslashes = line.len() - line.trim_end_matches('\\').len();
    line.strip_suffix('\\').filter(|_| backslashes % 2 == 1)
}

/// The key ends at the first `=`, `:` or blank that is not escaped.
fn split(line: &str) -> (&str, &str) {
    let mut escaped = false;
    let end = line.find(|character: char| {
        let ends = !escaped && (matches!(character, '=' | ':') || BLANKS.contains(&character));
        escaped = !escaped && character == '\\';
        ends
    });
    let (key, rest) = line.split_at(end.unwrap_or(line.len()));
    let rest = rest.trim_start_matches(BLANKS);
    (key, rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start_matches(BLANKS))
}

/// Works in UTF-16, because two `\u` escapes may make one character.
fn unescape(text: &str) -> Option<String> {
    let mut units = Vec::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        let character = match character {
            '\\' => match characters.next() {
                Some('u') => {
                    let digit =
                        |unit: u16, _| Some(unit << 4 | characters.next()?.to_digit(16)? as u16);
                    units.push((0..4).try_fold(0, digit)?);
                    continue;
                }
                Some('t') => '\t',
                Some('n') => '\n',
                Some('r') => '\r',
                Some('f') => '\u{c}',
                Some(other) => other,
                None => break,
            },
            plain => plain,
        };
        units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    }
    Some(String::from_utf16_lossy(&units))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn separators_continuations_and_escapes_are_javas() {
        let text = "# a=comment \\\n! too\n\n a = 1 \nb:2\nc 3\nd\ne==x\nf\\ g\\:=\\u00e9\\ud83d\\ude00\\t\\\\\n\
                    list=[a, \\\n   #b]\nb=last\nend=x\\";
        let pairs = parse(text, 0).expect("it is sound");
        let expected = [
            ("a", "1 "),
            ("b", "last"),
            ("c", "3"),
            ("d", ""),
            ("e", "=x"),
            ("end", "x"),
            ("f g:", "é😀\t\\"),
            ("list", "[a, #b]"),
        ];
        assert_eq!(pairs, expected.map(|(key, value)| (key.to_owned(), value.to_owned())).into());
    }

    #[test]
    fn a_broken_escape_is_refused_with_its_line() {
        let mistake = parse("a=1\npath=C:\\users", 0).expect_err("`\\users` is no escape");
        assert_eq!(mistake.span.start.line, 2);
    }
}

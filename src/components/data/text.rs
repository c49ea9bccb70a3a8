//! The one place where the bytes of a file become text, whatever its encoding and line ends.

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::bytes::{DataFile, FileError};
use crate::topology::Switches;

/// What joining files leaves in them: a byte order mark, or the end-of-file mark of DOS.
const MARKS: [char; 2] = ['\u{feff}', '\u{1a}'];

/// The encoding of a file that begins with `start`, and the length of its byte order mark.
pub(crate) fn encoding_of(start: &[u8], usual: &'static Encoding) -> (&'static Encoding, usize) {
    // UTF-16 without a mark has always opened, and encoding_rs does not recognise it.
    Encoding::for_bom(start).unwrap_or(match start {
        [1..=255, 0, _, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, 0, ..] => (UTF_16BE, 0),
        _ => (usual, 0),
    })
}

/// The text up to the first malformed character, and whether there is one. A character that is cut
/// off is malformed only `at_end` of the file.
pub(crate) fn decode(bytes: &[u8], encoding: &'static Encoding, at_end: bool) -> (String, bool) {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(room.unwrap_or_default());
    let (result, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, at_end);
    (text, result != DecoderResult::InputEmpty)
}

/// A part of a file.
pub(super) struct TextChunk {
    text: String,
    encoding: &'static Encoding,
    first_line: u64,
    at_end: bool,
}

impl TextChunk {
    /// The text within `most` bytes of `offset`, where line `first_line` begins.
    pub fn read(
        file: &dyn DataFile,
        encoding: &'static Encoding,
        (offset, first_line): (u64, u64),
        most: usize,
    ) -> Result<Self, FileError> {
        let at_end = offset + most as u64 >= file.size();
        let bytes = file.read(offset, most)?;
        // Text in a code page is hardly ever UTF-8 by chance.
        if encoding.is_single_byte()
            && offset == 0
            && matches!(decode(&bytes, UTF_8, false), (text, false) if !text.is_ascii())
        {
            let message = "it is UTF-8, not the encoding that the spout names";
            return Err(FileError::on(first_line, message, "leave `encoding` out"));
        }
        let (text, is_malformed) = decode(&bytes, encoding, at_end);
        let line = |at: usize| first_line + line_ends(&text[..at]);
        let save = "save it as UTF-8 (in Excel: CSV UTF-8)";
        if let Some(at) = text.find('\0') {
            return Err(FileError::on(line(at), "it holds a NUL character", save));
        }
        if is_malformed {
            let message = "it holds text in an unknown encoding";
            let help =
                format!("{save}, or give the spout its encoding, as in `encoding: windows-1252`");
            return Err(FileError::on(line(text.len()), message, help));
        }
        Ok(Self { text, encoding, first_line, at_end })
    }

    /// Drops a last line that goes on beyond the chunk.
    pub fn keep_whole_lines(&mut self) {
        if !self.at_end {
            // A last carriage return may be the first half of a line end.
            let whole = self.text.strip_suffix('\r').unwrap_or(&self.text);
            self.text.truncate(whole.rfind(['\n', '\r']).map_or(0, |end| end + 1));
        }
    }

    pub fn scanner(&self, switches: Switches) -> Scanner<'_> {
        Scanner { rest: &self.text, line: self.first_line, at_end: self.at_end, switches }
    }

    /// How many bytes of the file `scanner` has passed.
    pub fn bytes_before(&self, scanner: &Scanner<'_>) -> u64 {
        let passed = &self.text[..self.text.len() - scanner.rest.len()];
        (match self.encoding {
            utf8 if utf8 == UTF_8 => passed.len(),
            code_page if code_page.is_single_byte() => passed.chars().count(),
            _utf16 => passed.encode_utf16().count() * 2,
        }) as u64
    }
}

/// A place in a [`TextChunk`].
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    pub rest: &'a str,
    /// The line on which `rest` begins, from 1.
    pub line: u64,
    /// Whether the file ends where `rest` does.
    pub at_end: bool,
    pub switches: Switches,
}

impl<'a> Scanner<'a> {
    /// The next line that is not blank, and its number.
    pub fn next_line(&mut self) -> Option<(u64, &'a str)> {
        while !self.rest.is_empty() {
            self.skip_marks();
            let end = memchr::memchr2(b'\n', b'\r', self.rest.as_bytes());
            let (text, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
            let line = self.line;
            self.rest = rest;
            self.skip_line_end();
            if !text.trim_start().is_empty() {
                return Some((line, text));
            }
        }
        None
    }

    /// Steps over so many bytes, which must not end within a line end, and gives them.
    pub fn skip(&mut self, bytes: usize) -> &'a str {
        let (passed, rest) = self.rest.split_at(bytes);
        (self.rest, self.line) = (rest, self.line + line_ends(passed));
        passed
    }

    pub fn skip_space(&mut self) {
        let rest =
            self.rest.trim_start_matches(|it: char| it.is_whitespace() || MARKS.contains(&it));
        self.skip(self.rest.len() - rest.len());
    }

    /// For the start of a line.
    pub fn skip_marks(&mut self) {
        if self.switches.strict_data_files {
            self.rest = self.rest.trim_start_matches(MARKS);
        }
    }

    /// Steps over the line end that `rest` begins with, unless the file ends here.
    pub fn skip_line_end(&mut self) {
        let length = if self.rest.starts_with("\r\n") { 2 } else { 1 };
        self.rest = self.rest.get(length..).unwrap_or_default();
        self.line += 1;
    }
}

pub(super) fn line_ends(text: &str) -> u64 {
    (text.matches(['\n', '\r']).count() - text.matches("\r\n").count()) as u64
}

/// A name without the differences that people do not mean: `User ID` and `user_id` are alike.
pub(super) fn loosely(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The position of `field` among `names`: spelled exactly so, or else loosely.
pub(super) fn find_name(names: &[impl AsRef<str>], field: &str) -> Option<usize> {
    let names = || names.iter().map(AsRef::as_ref);
    names().position(|name| name == field).or_else(|| {
        let wanted = Some(loosely(field)).filter(|wanted| !wanted.is_empty())?;
        names().position(|name| loosely(name) == wanted)
    })
}

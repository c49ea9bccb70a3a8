//! A stretch of a data file as text, whatever its encoding and line ends.

use std::io;

use super::DataFile;

/// Why a data file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Problem {
    pub line: Option<u64>,
    pub message: String,
    pub help: Option<String>,
}

impl Problem {
    pub fn on(line: u64, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { line: Some(line), message: message.into(), help: Some(help.into()) }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self { line: None, message: error.to_string(), help: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    Utf16 {
        big_endian: bool,
    },
    /// One byte for each character. Nothing in a file tells one of these from another.
    CodePage(&'static encoding_rs::Encoding),
}

impl Encoding {
    /// What the `encoding` key may name.
    pub fn named(label: &str) -> Option<Self> {
        match encoding_rs::Encoding::for_label(label.as_bytes())? {
            // A file shows by itself which of these it is.
            known
                if known.output_encoding() == encoding_rs::UTF_8
                    && known != encoding_rs::REPLACEMENT =>
            {
                Some(Self::Utf8)
            }
            known => known.is_single_byte().then_some(Self::CodePage(known)),
        }
    }

    /// The encoding, which is `usual` unless the file shows another, and the length of its byte
    /// order mark.
    pub fn of(file: &dyn DataFile, usual: Self) -> io::Result<(Self, u64)> {
        Ok(match read_bytes(file, 0, 4)?[..] {
            [0xef, 0xbb, 0xbf, ..] => (Self::Utf8, 3),
            [b'P', b'K', 3, 4] | [0xd0, 0xcf, 0x11, 0xe0] => {
                return Err(io::Error::other(
                    "it is a workbook or an archive: save it as CSV UTF-8",
                ));
            }
            [0x1f, 0x8b, ..] => return Err(io::Error::other("it is compressed: unpack it first")),
            [0xff, 0xfe, ..] => (Self::Utf16 { big_endian: false }, 2),
            [0xfe, 0xff, ..] => (Self::Utf16 { big_endian: true }, 2),
            [1..=0x7f, 0, 1..=0x7f, 0] => (Self::Utf16 { big_endian: false }, 0),
            [0, 1..=0x7f, 0, 1..=0x7f] => (Self::Utf16 { big_endian: true }, 0),
            _ => (usual, 0),
        })
    }

    /// How many bytes `text` took in the file.
    pub fn bytes_of(self, text: &str) -> u64 {
        match self {
            Self::Utf8 => text.len() as u64,
            Self::Utf16 { .. } => text.encode_utf16().count() as u64 * 2,
            Self::CodePage(_) => text.chars().count() as u64,
        }
    }

    /// The text up to the first fault, and whether there is one. A character that is merely cut
    /// off is a fault only at the end of the file.
    fn decode(self, bytes: Vec<u8>, at_end: bool) -> (String, bool) {
        match self {
            Self::Utf8 => match String::from_utf8(bytes) {
                Ok(text) => (text, false),
                Err(error) => {
                    let fault = error.utf8_error();
                    let valid = String::from_utf8_lossy(&error.as_bytes()[..fault.valid_up_to()]);
                    (valid.into_owned(), at_end || fault.error_len().is_some())
                }
            },
            Self::Utf16 { big_endian } => {
                let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
                let units = bytes.as_chunks().0.iter().copied().map(unit);
                let text: String = char::decode_utf16(units).map_while(Result::ok).collect();
                let left = bytes.len() as u64 - self.bytes_of(&text);
                (text, left > if at_end { 0 } else { 3 })
            }
            Self::CodePage(page) => {
                let (text, broken) = page.decode_without_bom_handling(&bytes);
                (text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().into(), broken)
            }
        }
    }
}

fn read_bytes(file: &dyn DataFile, offset: u64, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; file.size().saturating_sub(offset).min(most as u64) as usize];
    let mut filled = 0;
    while filled < bytes.len() {
        match file.read_at(offset + filled as u64, &mut bytes[filled..]) {
            Ok(0) => return Err(io::Error::other("it became shorter while it was being read")),
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(bytes)
}

/// Text in a code page is hardly ever so by chance. The bytes may end within a character.
fn is_utf8_beyond_ascii(bytes: &[u8]) -> bool {
    match str::from_utf8(bytes) {
        Ok(text) => !text.is_ascii(),
        Err(error) => error.error_len().is_none() && !bytes[..error.valid_up_to()].is_ascii(),
    }
}

/// Whole lines of a file.
pub(super) struct Passage {
    text: String,
    first_line: u64,
    at_end: bool,
}

impl Passage {
    /// The lines that end within `most` bytes of `offset`, where line `first_line` begins.
    pub fn read(
        file: &dyn DataFile,
        encoding: Encoding,
        (offset, first_line): (u64, u64),
        most: usize,
    ) -> Result<Self, Problem> {
        let at_end = offset + most as u64 >= file.size();
        let bytes = read_bytes(file, offset, most)?;
        if matches!(encoding, Encoding::CodePage(_)) && offset == 0 && is_utf8_beyond_ascii(&bytes)
        {
            let help = "leave `encoding` out";
            return Err(Problem::on(
                first_line,
                "it is UTF-8, not the encoding that the spout names",
                help,
            ));
        }
        let (mut text, broken) = encoding.decode(bytes, at_end);
        if let Some(fault) = memchr::memchr(0, text.as_bytes()).or(broken.then_some(text.len())) {
            let line = first_line + line_ends(&text[..fault]);
            let save = "save it as UTF-8 (in Excel: CSV UTF-8)";
            return Err(match fault < text.len() {
                true => Problem::on(line, "it holds a NUL character", save),
                false => Problem::on(
                    line,
                    "it holds text in an unknown encoding",
                    format!(
                        "{save}, or give the spout its encoding, as in `encoding: windows-1252`"
                    ),
                ),
            });
        }
        if !at_end {
            // A last carriage return may be the first half of a line end.
            let whole = text.strip_suffix('\r').unwrap_or(&text);
            text.truncate(whole.rfind(['\n', '\r']).map_or(0, |end| end + 1));
        }
        Ok(Self { text, first_line, at_end })
    }

    pub fn scanner(&self, is_wary: bool) -> Scanner<'_> {
        Scanner { rest: &self.text, line: self.first_line, at_end: self.at_end, is_wary }
    }

    /// The text that `scanner` has left behind.
    pub fn before(&self, scanner: &Scanner<'_>) -> &str {
        &self.text[..self.text.len() - scanner.rest.len()]
    }
}

/// A place in a [`Passage`].
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    pub rest: &'a str,
    /// The line on which `rest` begins, from 1.
    pub line: u64,
    /// Whether the file ends where `rest` does.
    pub at_end: bool,
    /// See [`DataFiles::are_read_warily`](super::DataFiles::are_read_warily).
    pub is_wary: bool,
}

impl<'a> Scanner<'a> {
    /// The next line that is not blank, and its number.
    pub fn next_line(&mut self) -> Option<(u64, &'a str)> {
        while !self.rest.is_empty() {
            self.pass_marks();
            let end = memchr::memchr2(b'\n', b'\r', self.rest.as_bytes());
            let (text, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
            let line = self.line;
            self.rest = rest;
            self.pass_line_end();
            if !text.trim_start().is_empty() {
                return Some((line, text));
            }
        }
        None
    }

    /// At the start of a line, steps over what joining files leaves there: a byte order mark, or the
    /// end-of-file mark of DOS.
    pub fn pass_marks(&mut self) {
        if self.is_wary {
            self.rest = self.rest.trim_start_matches(['\u{feff}', '\u{1a}']);
        }
    }

    /// Steps over the line end that `rest` begins with, unless the file ends here.
    pub fn pass_line_end(&mut self) {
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

//! JSON that cannot steer a terminal.

use std::io::{self, Write};

use crate::scenario::steers_terminal;

/// JSON escapes only the control characters below a space; this escapes the others as well.
pub(super) struct EscapedJson<W>(pub W);

impl<W: Write> Write for EscapedJson<W> {
    /// serde_json writes whole characters.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().all(|&byte| byte < 0x7f) {
            return self.0.write_all(bytes).map(|()| bytes.len());
        }
        for character in String::from_utf8_lossy(bytes).chars() {
            match character > '~' && steers_terminal(character) {
                true => write!(self.0, "\\u{:04x}", u32::from(character))?,
                false => write!(self.0, "{character}")?,
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

//! Multilang messages on the wire: JSON, and then a line that says `end`.

use std::io::{self, BufRead, Read};

use serde_json::Value as Json;

use crate::components::error::shortened;

const MAX_FRAME_BYTES: usize = 16 << 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum FrameError {
    #[error(
        "wrote `{0}` to stdout, which is for multilang messages only: print to stderr, or use `log`"
    )]
    Stray(String),
    #[error("sent broken JSON ({cause}): `{text}`")]
    Broken { text: String, cause: serde_json::Error },
    #[error("sent more than {} MiB without a line that says `end`", MAX_FRAME_BYTES >> 20)]
    TooLong,
    #[error("closed its output in the middle of a message: `{0}`")]
    CutShort(String),
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
}

/// The next message and its size in bytes; `None` at the end of the input.
pub(crate) fn read_frame(input: &mut impl BufRead) -> Result<Option<(Json, usize)>, FrameError> {
    let (mut frame, mut input) = (Vec::new(), input.take(MAX_FRAME_BYTES as u64));
    let quote = |bytes: &[u8]| shortened(&String::from_utf8_lossy(bytes.trim_ascii()));
    loop {
        let start = frame.len();
        if input.read_until(b'\n', &mut frame)? == 0 {
            return match input.limit() {
                0 => Err(FrameError::TooLong),
                _ if frame.is_empty() => Ok(None),
                _ => Err(FrameError::CutShort(quote(&frame))),
            };
        }
        let (before, line) = frame.split_at(start);
        match line.trim_ascii() {
            b"end" => {
                let broken = |cause| FrameError::Broken { text: quote(before), cause };
                return Ok(Some((serde_json::from_slice(before).map_err(broken)?, start)));
            }
            [] => frame.truncate(start),
            [b'{' | b'[', ..] => {}
            // Known at once, where waiting for `end` might take for ever.
            stray if start == 0 => return Err(FrameError::Stray(quote(stray))),
            _ => {}
        }
    }
}

pub(super) fn frame(message: &Json) -> Vec<u8> {
    format!("{message}\nend\n").into_bytes()
}

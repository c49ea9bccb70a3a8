//! The one place where the bytes of a file become text.

use encoding_rs::{DecoderResult, Encoding, UTF_16BE, UTF_16LE};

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

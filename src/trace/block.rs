//! The container: a signature, a version, and a chain of compressed, checksummed blocks.

use std::io::{self, Write};

use super::error::Problem;
use crate::components::DataFile;

/// As in PNG, the odd bytes reveal a transfer that took the file for text.
pub(super) const SIGNATURE: [u8; 12] = *b"\x89SGTRACE\r\n\x1a\n";
/// The part of the signature that survives such a transfer.
pub(super) const NAME_BYTES: usize = 8;
pub(super) const FORMAT_VERSION: u32 = 1;
/// The signature, the version, and the checksum of both.
const PREAMBLE_BYTES: usize = SIGNATURE.len() + 8;
/// The kind, two lengths and two checksums.
const HEAD_BYTES: usize = 17;
/// LZ4 cannot do better, so a block that claims to is damaged.
const BEST_RATIO: u64 = 255;
const LARGEST_BLOCK: usize = 1 << 30;

/// Readers must understand upper-case kinds, and skip lower-case ones that they do not know.
pub(super) mod kind {
    pub const HEADER: u8 = b'H';

    pub const FILE_BYTES: u8 = b'D';
    pub const ROWS: u8 = b'R';
    pub const LOG: u8 = b'L';
    pub const EVENTS: u8 = b'e';
    pub const ENDING: u8 = b'Z';
}

/// A block that is ready to be written.
pub(super) struct Compressed {
    kind: u8,
    plain_length: usize,
    pub bytes: Vec<u8>,
}

impl Compressed {
    pub fn new(kind: u8, plain: &[u8]) -> Self {
        Self { kind, plain_length: plain.len(), bytes: lz4_flex::block::compress(plain) }
    }
}

pub(super) struct BlockWriter<W> {
    pub out: W,
    /// The last head's checksum, which seeds the next, so that no block can be moved or removed.
    chain: u32,
    pub length: u64,
}

impl<W: Write> BlockWriter<W> {
    pub fn new(mut out: W, version: u32) -> io::Result<Self> {
        let start = [&SIGNATURE[..], &version.to_le_bytes()].concat();
        let chain = crc32fast::hash(&start);
        out.write_all(&[&start[..], &chain.to_le_bytes()].concat())?;
        Ok(Self { out, chain, length: PREAMBLE_BYTES as u64 })
    }

    pub fn write(&mut self, block: &Compressed) -> io::Result<()> {
        if block.plain_length > LARGEST_BLOCK {
            return Err(io::Error::other("one step left more than 1 GiB to record"));
        }
        let mut head = vec![block.kind];
        head.extend((block.bytes.len() as u32).to_le_bytes());
        head.extend((block.plain_length as u32).to_le_bytes());
        head.extend(crc32fast::hash(&block.bytes).to_le_bytes());
        self.chain = chained(self.chain, &head);
        head.extend(self.chain.to_le_bytes());
        self.out.write_all(&head)?;
        self.out.write_all(&block.bytes)?;
        self.length += (HEAD_BYTES + block.bytes.len()) as u64;
        Ok(())
    }
}

/// Where a whole block lies in a file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    pub kind: u8,
    pub offset: u64,
    stored_length: u32,
    plain_length: u32,
    checksum: u32,
}

impl Block {
    pub fn end(&self) -> u64 {
        self.offset + HEAD_BYTES as u64 + u64::from(self.stored_length)
    }

    fn stored(&self, file: &dyn DataFile) -> Result<Vec<u8>, Problem> {
        let bytes = file.read(self.offset + HEAD_BYTES as u64, self.stored_length as usize)?;
        if crc32fast::hash(&bytes) != self.checksum {
            return Err(Problem::damaged_at(self.offset, "fails its checksum"));
        }
        Ok(bytes)
    }

    pub fn contents(&self, file: &dyn DataFile) -> Result<Vec<u8>, Problem> {
        let length = self.plain_length as usize;
        let plain = lz4_flex::block::decompress(&self.stored(file)?, length).ok();
        let plain = plain.filter(|plain| plain.len() == length);
        plain.ok_or_else(|| Problem::damaged_at(self.offset, "does not decompress"))
    }
}

/// Every whole block of a file, each checked. A last one that is incomplete is left out.
pub(super) fn scan(file: &dyn DataFile) -> Result<Vec<Block>, Problem> {
    let mut chain = check_preamble(&file.read(0, PREAMBLE_BYTES)?)?;
    let (mut blocks, mut offset) = (Vec::new(), PREAMBLE_BYTES as u64);
    loop {
        let head = file.read(offset, HEAD_BYTES)?;
        if head.len() < HEAD_BYTES {
            return Ok(blocks);
        }
        let [stored_length, plain_length, checksum, link] = [1, 5, 9, 13].map(|at| word(&head, at));
        chain = chained(chain, &head[..13]);
        let most = (u64::from(stored_length) * BEST_RATIO).min(LARGEST_BLOCK as u64);
        if link != chain || u64::from(plain_length) > most {
            return Err(Problem::damaged_at(offset, "fails its checksum"));
        }
        let block = Block { kind: head[0], offset, stored_length, plain_length, checksum };
        if block.end() > file.size() {
            return Ok(blocks);
        }
        block.stored(file)?;
        blocks.push(block);
        offset = block.end();
        if block.kind == kind::ENDING && offset < file.size() {
            return Err(Problem::Damaged(format!("it goes on after its end at byte {offset}")));
        }
    }
}

/// Returns the checksum with which the chain begins.
fn check_preamble(bytes: &[u8]) -> Result<u32, Problem> {
    let signature = &bytes[..bytes.len().min(SIGNATURE.len())];
    if !signature.starts_with(&SIGNATURE[..NAME_BYTES]) {
        return Err(Problem::NotATrace);
    }
    if !SIGNATURE.starts_with(signature) {
        let rest = &signature[NAME_BYTES..];
        let is_converted =
            [&b"\n\x1a"[..], b"\r\r\n", b"\r\n\x1a\r"].map(|it| rest.starts_with(it));
        return Err(match is_converted.contains(&true) {
            true => Problem::LineEndsConverted,
            false => Problem::Damaged("its signature is wrong".into()),
        });
    }
    if bytes.len() < PREAMBLE_BYTES {
        return Err(Problem::NoSteps);
    }
    let (version, checksum) = (word(bytes, SIGNATURE.len()), word(bytes, SIGNATURE.len() + 4));
    if checksum != crc32fast::hash(&bytes[..SIGNATURE.len() + 4]) {
        return Err(Problem::Damaged("its format version fails its checksum".into()));
    }
    if version > FORMAT_VERSION {
        let how = format!("it has format {version}, and this release reads {FORMAT_VERSION}");
        return Err(Problem::Newer(how));
    }
    Ok(checksum)
}

fn chained(previous: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(previous);
    hasher.update(bytes);
    hasher.finalize()
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

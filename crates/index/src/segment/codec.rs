//! A packed block: `checksum | length of the text | LZ4`. LZ4 unpacks fast enough that even a scan
//! of every block is ahead of reading the files.

use lz4_flex::block::{CompressTable, compress_into_with_table, decompress_into, get_maximum_output_size};

const HEADER: usize = 8;

#[derive(Default)]
pub struct Packer {
    table: CompressTable,
    buffer: Vec<u8>,
}

impl Packer {
    pub fn pack(&mut self, text: &[u8], out: &mut Vec<u8>) {
        self.buffer.resize(self.buffer.len().max(HEADER + get_maximum_output_size(text.len())), 0);
        let length = compress_into_with_table(text, &mut self.buffer[HEADER..], &mut self.table)
            .expect("the buffer holds the largest output");
        let packed = &mut self.buffer[..HEADER + length];
        packed[4..HEADER].copy_from_slice(&(text.len() as u32).to_le_bytes());
        let checksum = crc32fast::hash(&packed[4..]);
        packed[..4].copy_from_slice(&checksum.to_le_bytes());
        out.extend_from_slice(packed);
    }
}

/// Appends the block's text; `None` if it is damaged.
pub fn unpack(packed: &[u8], text: &mut Vec<u8>) -> Option<()> {
    let (checksum, rest) = packed.split_first_chunk()?;
    let (length, body) =
        rest.split_first_chunk().filter(|_| crc32fast::hash(rest) == u32::from_le_bytes(*checksum))?;
    let (start, length) = (text.len(), u32::from_le_bytes(*length) as usize);
    text.resize(start + length, 0);
    (decompress_into(body, &mut text[start..]).ok()? == length).then_some(())
}

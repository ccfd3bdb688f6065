//! The records that frame a data file.

use bytemuck::{Pod, Zeroable};

/// The bytes under one checksum. Small, since most reads are of a few bytes and must check a whole page.
pub(super) const PAGE: usize = 1024;
pub(super) const MAGIC: [u8; 8] = *b"nearmiss";

/// A range of bytes in the file.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Extent {
    pub(super) start: u64,
    pub(super) length: u64,
}

impl Extent {
    pub(super) fn range(&self) -> std::ops::Range<usize> {
        self.start as usize..self.start.saturating_add(self.length) as usize
    }
}

/// The last bytes of a data file.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Footer {
    /// All the sections together.
    pub(super) paged: Extent,
    pub(super) section_count: u64,
    /// The CRC of the section extents and the fields above.
    pub(super) checksum: u32,
    pub(super) version: u32,
    pub(super) magic: [u8; 8],
}

impl Footer {
    pub(super) fn compute_checksum(&self, extents: &[u8]) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(extents);
        hasher.update(&bytemuck::bytes_of(self)[..std::mem::offset_of!(Self, checksum)]);
        hasher.finalize()
    }
}

/// Names a section and the type of its records.
#[derive(Clone, Copy)]
pub(crate) struct Section<T>(pub(super) usize, std::marker::PhantomData<T>);

impl<T> Section<T> {
    pub const fn number(number: usize) -> Self {
        Self(number, std::marker::PhantomData)
    }
}

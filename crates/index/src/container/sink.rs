//! Where a data file's bytes go: to disk, or to memory that this process alone reads.

use std::fs::File;
use std::io::{self, Write};

use memmap2::MmapMut;

/// Written in whole pieces of this size, a file is cached in huge pages where Linux can, and one
/// fault then maps what would take dozens. That halves the time of a short search.
const HUGE_PAGE: usize = 2 << 20;

pub(super) enum Sink {
    File { file: File, unwritten: Vec<u8> },
    Memory(MmapMut),
}

impl Sink {
    /// Memory with room for `capacity` bytes. It grows if more are written.
    pub fn memory(capacity: usize) -> io::Result<Self> {
        allocate(capacity).map(Self::Memory)
    }

    /// Appends to the `length` bytes so far.
    pub fn append(&mut self, length: usize, mut bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::File { file, unwritten } => {
                while let Some(head) = bytes.split_off(..HUGE_PAGE - unwritten.len()) {
                    unwritten.extend_from_slice(head);
                    file.write_all(unwritten)?;
                    unwritten.clear();
                }
                unwritten.extend_from_slice(bytes);
            }
            Self::Memory(map) => {
                let end = length + bytes.len();
                if end > map.len() {
                    let old = std::mem::replace(map, allocate(2 * end)?);
                    map[..length].copy_from_slice(&old[..length]);
                }
                map[length..end].copy_from_slice(bytes);
            }
        }
        Ok(())
    }
}

fn allocate(capacity: usize) -> io::Result<MmapMut> {
    if capacity < HUGE_PAGE {
        return MmapMut::map_anon(capacity);
    }
    let map = MmapMut::map_anon(capacity.next_multiple_of(HUGE_PAGE))?;
    // Faults of small pages take longer than filling them. A hint that is not taken changes only the speed.
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    Ok(map)
}

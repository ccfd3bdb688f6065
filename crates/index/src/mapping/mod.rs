//! A mapped file that can tell whether it is still what was mapped.
//!
//! No writer touches a published file, but a stray command or a failing disk may. A page is checked only
//! once, so a caller that keeps a file open for long checks for changes before trusting what it has read.

#[cfg(unix)]
mod bus_error;

use std::fs::{File, Metadata};
use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use memmap2::{Mmap, MmapMut};

pub(crate) struct Mapping {
    /// Declared first, so that it is dropped before the addresses are unmapped.
    #[cfg(unix)]
    guard: bus_error::Guard,
    map: Mmap,
    /// `None` for memory, which has no file.
    pub opened_stat: Option<OpenedStat>,
}

/// A file's size and modification time when it was opened.
#[derive(Clone)]
pub(crate) struct OpenedStat {
    path: PathBuf,
    stamp: (u64, Option<SystemTime>),
}

impl OpenedStat {
    /// Whether the size or time differs now. A deleted file counts as unchanged, as its mapping is.
    pub fn has_changed(&self) -> bool {
        self.path.metadata().is_ok_and(|now| stamp(&now) != self.stamp)
    }
}

impl Mapping {
    pub fn of(file: &File, path: &Path) -> io::Result<Self> {
        let opened_stat = OpenedStat { path: path.to_owned(), stamp: stamp(&file.metadata()?) };
        #[allow(unsafe_code)]
        // SAFETY: a published file is never written again, so the mapped bytes do not change.
        let map = unsafe { Mmap::map(file) }?;
        Ok(Self::new(map, Some(opened_stat)))
    }

    pub fn of_memory(map: MmapMut) -> io::Result<Self> {
        Ok(Self::new(map.make_read_only()?, None))
    }

    fn new(map: Mmap, opened_stat: Option<OpenedStat>) -> Self {
        Self {
            #[cfg(unix)]
            guard: bus_error::Guard::over(&map),
            map,
            opened_stat,
        }
    }

    pub fn is_memory(&self) -> bool {
        self.opened_stat.is_none()
    }

    pub fn has_changed(&self) -> bool {
        #[cfg(unix)]
        if self.guard.has_faulted() {
            return true;
        }
        self.opened_stat.as_ref().is_some_and(OpenedStat::has_changed)
    }
}

impl Deref for Mapping {
    type Target = Mmap;

    #[inline]
    fn deref(&self) -> &Mmap {
        &self.map
    }
}

fn stamp(metadata: &Metadata) -> (u64, Option<SystemTime>) {
    (metadata.len(), metadata.modified().ok())
}

/// Keeps this process alive when a mapped index file is cut short or cannot be read. The file's bytes become
/// zeros, so the caller must [`confirm`](crate::Snapshot::confirm) a snapshot after reading it.
pub fn survive_bus_errors() {
    #[cfg(unix)]
    bus_error::handle();
}

//! An open data file, whose pages are checked when they are first used.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use bytemuck::Pod;

use super::layout::Section;
use super::layout::{Extent, Footer, MAGIC, PAGE};
use super::read_ahead::ReadAhead;
use crate::error::During;
use crate::mapping::{Mapping, OpenedStat};
use crate::{Error, FORMAT_VERSION, OLDEST_FORMAT, Result, checksum};

/// A mapped data file, read by section.
pub(crate) struct Container {
    pub(super) path: PathBuf,
    /// Kept open only where there is a body to read.
    pub(super) file: Option<File>,
    pub(super) map: Mapping,
    pub(super) paged: Range<usize>,
    pub(super) sections: Vec<Range<usize>>,
    pub(super) checked_pages: Box<[AtomicU64]>,
    pub(super) read_ahead: ReadAhead,
    pub(super) has_shown_damage: AtomicBool,
}

impl Container {
    pub fn open(path: &Path, section_count: usize) -> Result<Self> {
        let damaged = |fault| Error::Damaged { path: path.to_owned(), fault };
        let file = match File::open(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Err(damaged("it is missing")),
            opened => opened.during("open", path)?,
        };
        let map = Mapping::of(&file, path).during("map", path)?;
        ReadAhead::turn_off(&map);

        let footer_at =
            map.len().checked_sub(size_of::<Footer>()).ok_or_else(|| damaged("it is cut short"))?;
        let footer: Footer = bytemuck::pod_read_unaligned(&map[footer_at..]);
        if footer.magic != MAGIC {
            return Err(damaged("it is cut short or overwritten"));
        }
        // The manifest has vouched for the format, so another version here is damage.
        let extents_at = footer_at.checked_sub(section_count * size_of::<Extent>());
        let extents_at = extents_at
            .filter(|&at| {
                (OLDEST_FORMAT..=FORMAT_VERSION).contains(&footer.version)
                    && checksum::agree(footer.compute_checksum(&map[at..footer_at]), footer.checksum)
            })
            .ok_or_else(|| damaged("its footer fails its checksum"))?;

        let paged = footer.paged.range();
        let pages = paged.len().div_ceil(PAGE);
        let sections: Vec<_> = map[extents_at..footer_at]
            .chunks_exact(size_of::<Extent>())
            .map(|bytes| bytemuck::pod_read_unaligned::<Extent>(bytes).range())
            .collect();
        if paged.end.checked_add(pages * 4) != Some(extents_at)
            || sections.iter().any(|section| section.start < paged.start || section.end > paged.end)
        {
            return Err(damaged("its length is wrong"));
        }
        Ok(Self::new(path.to_owned(), (paged.start > 0).then_some(file), map, paged, sections))
    }

    pub(super) fn new(
        path: PathBuf,
        file: Option<File>,
        map: Mapping,
        paged: Range<usize>,
        sections: Vec<Range<usize>>,
    ) -> Self {
        let checked = if map.is_memory() { u64::MAX } else { 0 };
        let checked_pages = (0..paged.len().div_ceil(64 * PAGE)).map(|_| AtomicU64::new(checked)).collect();
        let (read_ahead, has_shown_damage) = Default::default();
        Self { path, file, map, paged, sections, checked_pages, read_ahead, has_shown_damage }
    }

    pub fn size(&self) -> u64 {
        self.map.len() as u64
    }

    /// Records that the file is damaged, and returns the error for it.
    #[cold]
    pub fn damaged(&self, fault: &'static str) -> Error {
        self.has_shown_damage.store(true, Relaxed);
        Error::Damaged { path: self.path.clone(), fault }
    }

    pub fn opened_stat(&self) -> Option<OpenedStat> {
        self.map.opened_stat.clone()
    }

    pub fn has_shown_damage(&self) -> bool {
        self.has_shown_damage.load(Relaxed)
    }

    /// Fails if the file has changed since it was opened, so that checked pages can no longer be trusted.
    pub fn confirm(&self) -> Result<()> {
        if self.map.has_changed() { Err(self.damaged("it changed while it was open")) } else { Ok(()) }
    }

    #[inline]
    pub fn count<T>(&self, section: Section<T>) -> u32 {
        (self.sections[section.0].len() / size_of::<T>()) as u32
    }

    /// A range of a section's records. Pages not used before are checked first.
    #[inline(always)]
    pub fn slice<T: Pod>(&self, section: Section<T>, records: Range<u32>) -> Result<&[T]> {
        let section = &self.sections[section.0];
        let start = section.start + records.start as usize * size_of::<T>();
        let end = section.start + records.end as usize * size_of::<T>();
        // Most reads are of a record or two, on pages that have been checked.
        let is_known = start < end && end <= section.end && end - start <= PAGE && {
            let page_of = |at: usize| (at - self.paged.start) / PAGE;
            self.is_checked(page_of(start)) && self.is_checked(page_of(end - 1))
        };
        if !is_known {
            self.check(start..end, section.end)?;
        }
        bytemuck::try_cast_slice(&self.map[start..end]).map_err(|_| self.damaged("a section is misaligned"))
    }

    #[inline(never)]
    fn check(&self, Range { start, end }: Range<usize>, section_end: usize) -> Result<()> {
        if start > end || end > section_end {
            return Err(self.damaged("a reference points outside its section"));
        }
        let mut page = (start - self.paged.start) / PAGE;
        let end = (end - self.paged.start).div_ceil(PAGE);
        while page < end {
            match (self.checked_pages[page / 64].load(Relaxed) >> (page % 64)).trailing_ones() {
                0 => return self.check_pages(page..end),
                checked => page += checked as usize,
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn get<T: Pod>(&self, section: Section<T>, index: u32) -> Result<&T> {
        Ok(&self.slice(section, index..index.wrapping_add(1))?[0])
    }

    /// A record and the next, which says where the first one's data ends.
    #[inline(always)]
    pub fn pair<T: Pod>(&self, section: Section<T>, index: u32) -> Result<(&T, &T)> {
        let pair = self.slice(section, index..index.wrapping_add(2))?;
        Ok((&pair[0], &pair[1]))
    }

    pub fn all<T: Pod>(&self, section: Section<T>) -> Result<&[T]> {
        let count = self.count(Section::<T>::number(section.0));
        self.slice(section, 0..count)
    }

    /// Reads part of the body into `buffer`. That costs less than the page faults of a mapping that is
    /// touched once, and keeps text out of the resident set.
    pub fn read_body<'a>(&'a self, bytes: Range<u32>, buffer: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        if self.map.is_memory() {
            return Ok(&self.map[bytes.start as usize..bytes.end as usize]);
        }
        let file = self.file.as_ref().filter(|_| bytes.end as usize <= self.paged.start);
        let file = file.ok_or_else(|| self.damaged("its text is missing"))?;
        buffer.resize(buffer.len().max(bytes.len()), 0);
        let (offset, buffer) = (bytes.start.into(), &mut buffer[..bytes.len()]);
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset);
        #[cfg(windows)]
        let read = io::Read::read_exact(&mut ReaderAt { file, offset }, buffer);
        match read {
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                Err(self.damaged("it is cut short"))
            }
            read => read.during("read", &self.path).map(|()| &*buffer),
        }
    }

    /// Checks every page again, also those that have passed before.
    pub fn verify(&self) -> Result<()> {
        if self.map.is_memory() {
            return Ok(());
        }
        self.read_ahead.turn_on(&self.map);
        (0..self.paged.len().div_ceil(PAGE)).try_for_each(|page| self.check_page(page))
    }

    #[inline]
    pub(super) fn is_checked(&self, page: usize) -> bool {
        self.checked_pages[page / 64].load(Relaxed) >> (page % 64) & 1 == 1
    }

    #[inline(never)]
    pub(super) fn check_pages(&self, pages: Range<usize>) -> Result<()> {
        let at = |page: usize| self.paged.end.min(self.paged.start + page * PAGE);
        self.read_ahead.before_first_use(&self.map, at(pages.start)..at(pages.end));
        pages.filter(|&page| !self.is_checked(page)).try_for_each(|page| self.check_page(page))
    }

    pub(super) fn check_page(&self, page: usize) -> Result<()> {
        let start = self.paged.start + page * PAGE;
        let expected = &self.map[self.paged.end + page * 4..][..4];
        let computed = crc32fast::hash(&self.map[start..self.paged.end.min(start + PAGE)]);
        if !checksum::agree(&computed.to_le_bytes()[..], expected) {
            return Err(self.damaged("a page fails its checksum"));
        }
        self.checked_pages[page / 64].fetch_or(1 << (page % 64), Relaxed);
        Ok(())
    }
}

/// Binary search with a fallible predicate: the first number in `range` for which `is_before` is false.
pub(crate) fn partition_point(
    range: Range<u32>,
    mut is_before: impl FnMut(u32) -> Result<bool>,
) -> Result<u32> {
    let (mut low, mut high) = (range.start, range.end);
    while low < high {
        let middle = low + (high - low) / 2;
        if is_before(middle)? {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    Ok(low)
}

/// Reads a file from an offset on. Windows has no `read_exact_at`, and its `seek_read` may read too little.
#[cfg(windows)]
struct ReaderAt<'a> {
    file: &'a File,
    offset: u64,
}

#[cfg(windows)]
impl io::Read for ReaderAt<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = std::os::windows::fs::FileExt::seek_read(self.file, buffer, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}

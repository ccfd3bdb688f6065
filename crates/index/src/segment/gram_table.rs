use std::ops::RangeInclusive;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};

use super::{Meter, sections};
use crate::container::{Container, partition_point};
use crate::text::grams::Gram;
use crate::{BitSet, Postings, Result};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct GramRecord {
    pub gram: Gram,
    pub count: u32,
    pub postings_start: u32,
}

/// For each gram, the blocks (or the vocabulary pages) that hold it.
#[derive(Clone, Copy)]
pub struct GramTable<'a> {
    file: &'a Container,
    meter: &'a Meter,
    first_section: usize,
    bound: u32,
}

impl<'a> GramTable<'a> {
    pub(super) fn new(file: &'a Container, meter: &'a Meter, first_section: usize, bound: u32) -> Self {
        Self { file, meter, first_section, bound }
    }

    /// How many postings the grams have together: the cost of reading them.
    pub fn count(&self, grams: &RangeInclusive<Gram>) -> Result<u64> {
        let records = self.records(grams)?;
        Ok(records[..records.len() - 1].iter().map(|record| u64::from(record.count)).sum())
    }

    /// Adds whatever holds one of the grams to `set`.
    pub fn add_to(&self, grams: &RangeInclusive<Gram>, set: &mut BitSet) -> Result<()> {
        for pair in self.records(grams)?.windows(2) {
            let section = sections::gram_table(self.first_section).1;
            let bytes = self.file.slice(section, pair[0].postings_start..pair[1].postings_start)?;
            self.meter.postings.fetch_add(pair[0].count.into(), Relaxed);
            Postings::stored(bytes, pair[0].count, self.bound).add_to(set);
        }
        Ok(())
    }

    /// The records of the grams, and the one after them.
    fn records(&self, grams: &RangeInclusive<Gram>) -> Result<&'a [GramRecord]> {
        let section = || sections::gram_table(self.first_section).0;
        let count = self.file.count(section()).saturating_sub(1);
        let first = partition_point(0..count, |at| Ok(self.file.get(section(), at)?.gram < *grams.start()))?;
        let furthest = count.min(first + (grams.end() - grams.start()) + 1);
        let end =
            partition_point(first..furthest, |at| Ok(self.file.get(section(), at)?.gram <= *grams.end()))?;
        self.file.slice(section(), first..end + 1)
    }
}

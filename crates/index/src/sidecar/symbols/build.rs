//! Extracting a segment's symbols from its stored text, keeping those that are made already.

use std::ops::Range;
use std::time::Instant;

use foldhash::HashMap;
use nearmiss_lang::Language;
use nearmiss_lang::symbols::{self, Extractor};
use rayon::prelude::*;

use super::codec;
use super::file::{Definition, Provenance, SymbolFile, sections};
use crate::Result;
use crate::container::{ContainerWriter, SortedList, partition_point};
use crate::part::Part;
use crate::progress::Progress;
use crate::segment::{BlobHash, Segment};
use crate::sidecar::kind::{Pass, Unwritten};

/// A larger file is read in pieces, since extracting takes several times the size of its text.
const PIECE_BYTES: usize = 16 << 20;

/// A segment's next symbol file, in memory.
pub(super) struct Extraction {
    blobs: Vec<BlobSymbols>,
    definitions: Vec<Definition>,
}

#[derive(Default)]
struct BlobSymbols {
    provenance: Provenance,
    list_lengths: Vec<u32>,
    lists: Vec<u8>,
    definitions: Vec<Definition>,
}

/// How much of the part's text `extractor` has yet to see.
pub fn pending_bytes(part: &Part, extractor: Extractor) -> Result<u64> {
    pending_in_pass(part, if extractor == Extractor::Lines { Pass::Quick } else { Pass::Thorough })
}

pub(super) fn pending_in_pass(part: &Part, pass: Pass) -> Result<u64> {
    let mut bytes = 0;
    for blob in 0..part.segment.blob_count() {
        if pending_work(part, blob, pass)?.is_some() {
            bytes += u64::from(part.segment.blob(blob)?.text_length).max(1);
        }
    }
    Ok(bytes)
}

impl Extraction {
    /// Runs `pass` on the blobs that need it. None is started after `deadline`, so that long
    /// work can be published in slices.
    pub fn run(part: &Part, pass: Pass, deadline: Instant, progress: &Progress) -> Result<Self> {
        Self::assemble(part, &[part], |blob| {
            let Some((language, extractor)) = pending_work(part, blob, pass)? else { return Ok(None) };
            if Instant::now() > deadline || progress.is_cancelled() {
                return Ok(None);
            }
            progress.advance(part.segment.blob(blob)?.text_length.into());
            extract(part, blob, language, extractor).map(Some)
        })
    }

    /// Carries symbols over from the parts that were merged into `part`.
    pub fn inherit(part: &Part, from: &[&Part]) -> Result<Self> {
        Self::assemble(part, from, |_| Ok(None))
    }

    /// Takes each blob's symbols from `fresh`, or else from the same content in `earlier`.
    fn assemble(
        part: &Part,
        earlier: &[&Part],
        fresh: impl Fn(u32) -> Result<Option<BlobSymbols>> + Sync,
    ) -> Result<Self> {
        // `par_bridge` hands out blobs in order, so a deadline leaves no holes among those that are done.
        let made = (0..part.segment.blob_count())
            .par_bridge()
            .filter_map(|blob| fresh(blob).transpose().map(|made| Ok((blob, made?))));
        let mut made: HashMap<u32, BlobSymbols> = made.collect::<Result<_>>()?;
        let mut blobs: Vec<_> =
            (0..part.segment.blob_count()).map(|blob| made.remove(&blob).unwrap_or_default()).collect();
        let mut definitions = Vec::with_capacity(blobs.iter().map(|blob| blob.definitions.len()).sum());
        blobs.iter_mut().for_each(|blob| definitions.extend(std::mem::take(&mut blob.definitions)));

        let mut extraction = Self { blobs, definitions };
        let mut numbers = HashMap::default();
        for (blob, hash) in (0..).zip(part.segment.blob_hashes()?) {
            numbers.extend(part.symbol_language_of(blob)?.map(|language| ((hash, language.id()), blob)));
        }
        for old in earlier {
            if let Some(symbols) = &SymbolFile::of(old) {
                extraction.carry_over(part, &numbers, old, symbols)?;
            }
        }
        extraction.definitions.par_sort_unstable();
        extraction.definitions.dedup();
        Ok(extraction)
    }

    /// Copies symbols from `old` for equal blobs. An index has one block size, so they have equal blocks.
    fn carry_over(
        &mut self,
        part: &Part,
        numbers: &HashMap<(&BlobHash, u16), u32>,
        old: &Part,
        symbols: &SymbolFile,
    ) -> Result<()> {
        let mut new_blocks = vec![None; old.segment.block_count() as usize];
        for (old_blob, hash) in (0..).zip(old.segment.blob_hashes()?) {
            let made = *symbols.file.get(sections::PROVENANCE, old_blob)?;
            let Some(&blob) = numbers.get(&(hash, made.language)) else { continue };
            let kept = &mut self.blobs[blob as usize];
            if kept.provenance != Provenance::default() {
                continue;
            }
            kept.provenance = made;
            for (old_block, block) in old.segment.blob(old_blob)?.blocks.zip(part.segment.blob(blob)?.blocks)
            {
                let list = symbols.list(old_block)?;
                kept.list_lengths.push(list.len() as u32);
                kept.lists.extend_from_slice(list);
                new_blocks[old_block as usize] = Some(block);
            }
        }
        let moved = |definition: &Definition| {
            Some(definition.in_block((*new_blocks.get(definition.block() as usize)?)?))
        };
        self.definitions.extend(symbols.matching(0, 64)?.iter().filter_map(moved));
        Ok(())
    }
}

impl Unwritten for Extraction {
    fn write(&self, part: &Part, out: &mut ContainerWriter) -> Result<()> {
        let mut starts = vec![0];
        for (blob, symbols) in (0..).zip(&self.blobs) {
            for index in 0..part.segment.blob(blob)?.blocks.len() {
                starts.push(starts[starts.len() - 1] + symbols.list_lengths.get(index).unwrap_or(&0));
            }
        }
        out.section(
            sections::PROVENANCE,
            &self.blobs.iter().map(|blob| blob.provenance).collect::<Vec<_>>(),
        )?;
        out.section(sections::LIST_STARTS, &starts)?;
        out.section_from(sections::LISTS, self.blobs.iter().map(|blob| blob.lists.as_slice()))?;
        SortedList::write(out, sections::DEFINITIONS, self.definitions.iter().map(|definition| definition.0))
    }
}

fn provenance(language: Language, extractor: Extractor) -> Provenance {
    Provenance { language: language.id(), version: symbols::VERSION, extractor: extractor as u16 + 1 }
}

/// The language of a live blob, and the extractor that `pass` has for it; `None` if it has none, or that one
/// or a better one has been run on the blob already.
fn pending_work(part: &Part, blob: u32, pass: Pass) -> Result<Option<(Language, Extractor)>> {
    let Some(language) = part.symbol_language_of(blob)? else { return Ok(None) };
    let extractors: &[Extractor] = match pass {
        Pass::Quick => &[Extractor::Lines],
        Pass::Thorough => &[Extractor::Syntax],
        Pass::Combined => &[Extractor::Syntax, Extractor::Lines],
    };
    let Some(&extractor) = extractors.iter().find(|&&extractor| symbols::supports(extractor, language))
    else {
        return Ok(None);
    };
    let wanted = provenance(language, extractor);
    let made =
        SymbolFile::of(part).map(|symbols| symbols.file.get(sections::PROVENANCE, blob)).transpose()?;
    let is_done = made.is_some_and(|made| {
        (made.language, made.version) == (wanted.language, wanted.version)
            && made.extractor >= wanted.extractor
    });
    Ok((!is_done).then_some((language, extractor)))
}

fn extract(part: &Part, blob: u32, language: Language, extractor: Extractor) -> Result<BlobSymbols> {
    let mut made = BlobSymbols { provenance: provenance(language, extractor), ..BlobSymbols::default() };
    let (segment, mut rest) = (&part.segment, part.segment.blob(blob)?.blocks);
    while !rest.is_empty() {
        let fits = |block| Ok(segment.text_length(rest.start..block + 1)? <= PIECE_BYTES);
        let end = partition_point(rest.clone(), fits)?.max(rest.start + 1);
        made.add(segment, rest.start..end, language, extractor)?;
        rest.start = end;
    }
    Ok(made)
}

impl BlobSymbols {
    /// Adds the symbols of the next blocks, which are read as if they were a file.
    fn add(
        &mut self,
        segment: &Segment,
        blocks: Range<u32>,
        language: Language,
        extractor: Extractor,
    ) -> Result<()> {
        let (text, first) = (segment.text_of(blocks.clone())?, segment.block(blocks.start)?);
        let mut symbols = symbols::extract(extractor, language, &text[..text.len().min(PIECE_BYTES)]);
        let moved = |range: &Range<u32>| first.offset + range.start..first.offset + range.end;
        for symbol in &mut symbols {
            (symbol.name, symbol.scope) = (moved(&symbol.name), symbol.scope.as_ref().map(moved));
            for line in [&mut symbol.line, &mut symbol.first_line, &mut symbol.last_line] {
                *line += first.first_line.saturating_sub(1);
            }
        }
        self.definitions.reserve(symbols.len());
        let mut rest = symbols.as_slice();
        for block in blocks.clone() {
            let end = if block + 1 < blocks.end { segment.block(block + 1)?.offset } else { u32::MAX };
            let (inside, after) = rest.split_at(rest.partition_point(|symbol| symbol.name.start < end));
            let start = self.lists.len();
            codec::encode(inside, segment.block(block)?, &mut self.lists);
            self.list_lengths.push((self.lists.len() - start) as u32);
            self.definitions.extend(inside.iter().map(|symbol| {
                let written = &text[(symbol.name.start - first.offset) as usize..][..symbol.name.len()];
                Definition::new(symbol.alias.as_ref().map_or(written, String::as_bytes), symbol, block)
            }));
            rest = after;
        }
        Ok(())
    }
}

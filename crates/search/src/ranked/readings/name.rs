//! Files that define or use one of an expansion's names.

use bstr::ByteSlice;
use foldhash::HashMap;
use nearmiss_index::Result;
use nearmiss_index::segment::Term;
use nearmiss_lang::identifier::{is_word_byte, key_bytes, stable_hash};

use super::expand::{Expansion, Variant};
use super::{Candidate, Finding, Ground, Offer, Reading, best_of_each_blob};
use crate::ranked::context::Piece;
use crate::ranked::passage::{Passage, Span};
use crate::ranked::results::{Correction, MatchClass};
use crate::ranked::score::{self, Score, doublings};

/// For each doubling of the files that use a spelling, which tells which one was meant.
const WIDE_USE: f32 = 0.45;
/// For each doubling of them within the file's own source, which tells which definition is.
const USE_AT_HOME: f32 = 0.25;
/// For each doubling of a file's blocks that hold the name, up to three.
const REPEATED: f32 = 0.25;
/// Further blocks are read, for more fragments, until this many matches are known.
const ENOUGH_PLACES: usize = 3;

struct Names {
    variants: HashMap<u32, Known>,
    /// Files, by variant and source.
    home_counts: HashMap<(u32, u32), u32>,
    /// For each part, the variants' terms, in order of variant.
    terms: Vec<Vec<(u32, Option<Term>)>>,
    wants_definitions: bool,
}

struct Known {
    variant: Variant,
    key_hash: u32,
    files: u32,
    is_defined: bool,
}

pub fn offer<'a>(
    ground: Ground<'a>,
    typed: &str,
    expansion: &Expansion,
    keeps: &dyn Fn(&Variant) -> bool,
) -> Offer<'a> {
    let kept = |terms: &Vec<(u32, Option<Term>)>| {
        terms.iter().copied().filter(|(variant, _)| keeps(&expansion.variants[*variant as usize])).collect()
    };
    let terms: Vec<Vec<_>> = expansion.terms.iter().map(kept).collect();
    let mut occurrences: Vec<Vec<(Candidate, bool)>> = vec![Vec::new(); terms.len()];
    if terms.iter().any(|terms| !terms.is_empty()) {
        occurrences = ground.on_each_piece(|piece| {
            let mut found = Vec::new();
            for &(variant, term) in &terms[piece.number] {
                add_occurrences(
                    ground,
                    piece,
                    variant,
                    &expansion.variants[variant as usize],
                    term,
                    &mut found,
                )?;
            }
            Ok(found)
        });
    }

    // Only files in scope are counted, so that nothing the asker cannot see sways the order.
    let mut names = Names {
        variants: HashMap::default(),
        home_counts: HashMap::default(),
        terms,
        wants_definitions: ground.wants_definitions,
    };
    let is_alike = |a: &(Candidate, bool), b: &(Candidate, bool)| {
        (a.0.tag, a.0.source_rank) == (b.0.tag, b.0.source_rank)
    };
    for run in occurrences.iter().flat_map(|found| found.chunk_by(is_alike)) {
        let (first, _) = run[0];
        let known = names
            .variants
            .entry(first.tag)
            .or_insert_with(|| Known::new(&expansion.variants[first.tag as usize]));
        known.files += run.len() as u32;
        known.is_defined |= run.iter().any(|(_, is_definition)| *is_definition);
        *names.home_counts.entry((first.tag, first.source_rank)).or_default() += run.len() as u32;
    }
    let candidates = occurrences.iter().map(|found| {
        let mut candidates = Vec::with_capacity(found.len());
        for run in found.chunk_by(is_alike) {
            let points = names.score_of_name(&run[0].0).total();
            let wanted = run.iter().filter(|(_, is_definition)| *is_definition || !ground.wants_definitions);
            candidates.extend(
                wanted.map(|(candidate, _)| Candidate { prior: candidate.prior + points, ..*candidate }),
            );
        }
        best_of_each_blob(candidates)
    });
    let candidates = candidates.collect();
    let corrections = names.corrections(typed);
    Offer { corrections, ..Offer::new(names, candidates, true) }
}

/// One occurrence for each file, with whether it is a definition or declaration.
fn add_occurrences(
    ground: Ground,
    piece: &Piece,
    tag: u32,
    variant: &Variant,
    term: Option<Term>,
    found: &mut Vec<(Candidate, bool)>,
) -> Result<()> {
    let segment = &piece.part.segment;
    let mut definitions = Vec::new();
    for definition in piece.part.definitions_of(&variant.spelling)? {
        let points = score::definition(definition.kind(), definition.is_declaration());
        definitions.push((segment.block(definition.block())?.blob, definition.block(), points));
    }
    definitions.sort_by(|a, b| a.0.cmp(&b.0).then(b.2.total_cmp(&a.2)).then(a.1.cmp(&b.1)));
    definitions.dedup_by_key(|definition| definition.0);

    let mut blocks = Vec::with_capacity(term.map_or(0, |term| term.block_count as usize));
    if let Some(term) = term {
        segment.vocabulary().postings(term)?.for_each(|block| blocks.push(block));
    }
    let key_hash = stable_hash(key_bytes(&variant.spelling));
    let (mut blocks, mut definitions) = (&blocks[..], &definitions[..]);
    while let Some(first) =
        blocks.first().copied().into_iter().chain(definitions.first().map(|definition| definition.1)).min()
    {
        let blob = segment.block(first)?.blob;
        let end = segment.blob(blob)?.blocks.end.max(first + 1);
        let count = blocks.iter().take_while(|&&block| block < end).count();
        blocks = &blocks[count..];
        let definition = definitions.first().filter(|definition| definition.1 < end).copied();
        definitions = &definitions[usize::from(definition.is_some())..];
        if let Some((number, row)) = ground.scope.best_row(piece, blob)? {
            let (block, points) = definition.map_or((first, 0.0), |(_, block, points)| (block, points));
            let candidate = ground.candidate_in(piece, blob, block, (number, row));
            let named = if row.stem_hash == key_hash { score::FILE_NAME } else { 0.0 };
            let prior = candidate.prior + points + named + repetition(count);
            found.push((Candidate { prior, tag, ..candidate }, definition.is_some()));
        }
    }
    Ok(())
}

fn repetition(blocks: usize) -> f32 {
    REPEATED * doublings(blocks as u32).min(3.0)
}

impl Known {
    fn new(variant: &Variant) -> Self {
        Self {
            variant: variant.clone(),
            key_hash: stable_hash(key_bytes(&variant.spelling)),
            files: 0,
            is_defined: false,
        }
    }

    fn score(&self) -> Score {
        Score::of("closeness of the name", self.variant.closeness)
            .and("how widely the name is used", WIDE_USE * doublings(self.files).min(10.0))
    }
}

impl Names {
    fn score_of_name(&self, candidate: &Candidate) -> Score {
        let at_home = doublings(self.home_counts[&(candidate.tag, candidate.source_rank)]).min(10.0);
        self.variants[&candidate.tag].score().and("how widely in this repository", USE_AT_HOME * at_home)
    }

    fn corrections(&self, typed: &str) -> Vec<Correction> {
        let likelihood = |known: &Known| known.score().total() + if known.is_defined { 4.0 } else { 0.0 };
        let mut near: Vec<_> = self
            .variants
            .values()
            .filter(|known| known.variant.edits > 0)
            .map(|known| (likelihood(known), &known.variant))
            .collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.spelling.cmp(&b.1.spelling)));
        let correct = |variant: &Variant| Correction {
            typed: typed.to_owned(),
            found: variant.spelling.to_str_lossy().into_owned(),
            edits: variant.edits,
        };
        near.into_iter().map(|(_, variant)| correct(variant)).collect()
    }

    /// The candidate's blocks that hold its name.
    fn blocks_of(&self, piece: &Piece, candidate: &Candidate) -> Result<Vec<u32>> {
        let terms = &self.terms[piece.number];
        let mut blocks = Vec::new();
        let within = piece.part.segment.blob(candidate.blob)?.blocks;
        let term = terms.iter().find(|(variant, _)| *variant == candidate.tag).and_then(|(_, term)| *term);
        if let Some(term) = term.filter(|_| within.len() > 1) {
            piece
                .part
                .segment
                .vocabulary()
                .postings(term)?
                .for_each_within(within, |block| blocks.push(block));
        }
        Ok(blocks)
    }
}

impl Reading for Names {
    fn examine(&self, piece: &Piece, candidate: &Candidate) -> Result<Option<Finding>> {
        let Known { variant, key_hash, .. } = &self.variants[&candidate.tag];
        let passage = Passage::of_block(piece.part, candidate.block)?;
        let symbols = passage
            .symbols(piece.part)?
            .into_iter()
            .filter(|symbol| passage.name_of(symbol) == variant.spelling);
        let symbol = score::best_symbol(symbols);
        let mut places: Vec<(u32, Span)> =
            passage.with_lines(&find_name(&passage, &variant.spelling)).collect();
        places.extend(symbol.iter().map(|symbol| (symbol.line, symbol.name.clone())));
        let blocks = self.blocks_of(piece, candidate)?;
        for &block in blocks.iter().filter(|&&block| block != candidate.block) {
            if places.len() >= ENOUGH_PLACES + usize::from(symbol.is_some()) {
                break;
            }
            let other = Passage::of_block(piece.part, block)?;
            places.extend(other.with_lines(&find_name(&other, &variant.spelling)));
        }
        let Some((first_line, _)) = places.first().filter(|_| symbol.is_some() || !self.wants_definitions)
        else {
            return Ok(None);
        };

        let is_named = piece.part.table.row(candidate.row)?.stem_hash == *key_hash;
        let score = self.score_of_name(candidate).and_symbol(symbol.as_ref()).and_if(
            is_named,
            "file name",
            score::FILE_NAME,
        );
        let score = score.and("repeated in the file", repetition(blocks.len()));
        let class: MatchClass = variant.class;
        Ok(Some(Finding {
            class,
            score,
            line: symbol.as_ref().map_or(*first_line, |symbol| symbol.line),
            places,
            symbol,
        }))
    }
}

/// Where `spelling` stands as a whole word.
pub fn find_name(passage: &Passage, spelling: &[u8]) -> Vec<Span> {
    const MOST: usize = 64;
    let is_word_at =
        |at: Option<usize>| at.and_then(|at| passage.text.get(at)).is_some_and(|&byte| is_word_byte(byte));
    let starts = memchr::memmem::find_iter(&passage.text, spelling);
    let whole = starts.filter(|&at| {
        !is_word_at(at.checked_sub(1)) && !is_word_at(Some(at + spelling.len()))
            || spelling.len() >= nearmiss_index::text::words::MAX_TERM
    });
    whole.take(MOST).map(|at| passage.span(at..at + spelling.len())).collect()
}

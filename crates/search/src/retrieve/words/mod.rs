//! The files that best match some words, as a text engine ranks them. No word is required.
//!
//! The query becomes `terms`. `matching` lists the files that have any, and their frequencies give each term
//! its `idf`. An `estimate` from postings and `paths` orders all these files. The best are read for their
//! `mentions` of the terms, from which `rescore` takes more features and `answer` the lines to show.

mod answer;
mod estimate;
mod idf;
mod in_paths;
mod matching;
mod mentions;
mod paths;
mod rescore;
mod scripts;
mod terms;

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use nearmiss_index::Result;
use nearmiss_lang::identifier::is_number;

use self::estimate::{IndexFeatures, IndexedFile, block_score};
use self::idf::{SourceWeights, TermWeights};
pub use self::in_paths::in_paths;
use self::matching::{BlockTerms, Frequencies, Matching};
use self::mentions::MentionFinder;
use self::paths::PathReader;
use self::terms::{TermSet, Terms};
use super::candidate::Candidate;
use super::retriever::{Candidates, Confirmer, Finding, Retriever, Strategy};
use super::statistics::Statistics;
use crate::query::AnalysedQuery;
use crate::query::unicode::is_unspaced;
use crate::rank::{Feature, Features, doublings};
use crate::ranked::MAX_DEPTH;
use crate::scoped::ScopedSnapshot;
use crate::spell::{self, Correction};
use crate::visible::{VisibleSegment, VisibleSnapshot};

// These are equal for all files, and set the retriever's scores beside those of others.
const WORDS: Feature = Feature::named("words");
const TERM_COUNT: Feature = Feature::named("words: number of terms");
const SIGNS: Feature = Feature::named("words: signs in the query");
const NUMBERS: Feature = Feature::named("words: numbers in the query");
const FILES: Feature = Feature::named("words: number of files searched");

/// Of a longer file, the first block and the best others are read.
const MAX_BLOCKS: usize = 6;
/// The best of many files scores more by chance. Weights are fitted on about this many.
const USUAL_FILES: u32 = 1024;
/// Only this many unknown words are corrected.
const MAX_CORRECTED: usize = 3;
/// What a corrected word counts for. It may be a true word that the code lacks.
const CORRECTED: f32 = 0.6;

/// For keywords and sentences.
pub fn best_matching(query: &AnalysedQuery) -> Option<Strategy> {
    let description = format!("the files that best match the words {}", query.short_text());
    Words::new(query, false).map(|words| Strategy::new("as separate words", description, words))
}

/// For a name that no file has. All its words are required, so that a name that is nowhere finds nothing.
pub fn of_name(query: &AnalysedQuery) -> Option<Strategy> {
    let description = format!("files with the words of {}", query.short_text());
    Words::new(query, true).map(|words| Strategy::new("as separate words", description, words))
}

/// The first pass counts the files of each term. If no text has some, the second looks for them in paths and
/// finds their near misses, and the third counts again with those.
struct Words {
    words: Vec<String>,
    /// The typed words of scripts without spaces, which `words` has in pieces.
    unspaced: Vec<String>,
    signs: usize,
    needs_all: bool,
    terms: OnceLock<Terms>,
    as_typed: OnceLock<Arc<Matching>>,
    corrected: OnceLock<Arc<Matching>>,
}

impl Words {
    fn new(query: &AnalysedQuery, needs_all: bool) -> Option<Self> {
        let signs = query.text.bytes().filter(|byte| byte.is_ascii_punctuation() && *byte != b'_').count();
        let words = scripts::split(&query.text);
        let (terms, as_typed, corrected) = Default::default();
        let unspaced = query.words.iter().filter(|word| word.contains(is_unspaced)).cloned().collect();
        query.is_loose().then(|| Self { words, unspaced, signs, needs_all, terms, as_typed, corrected })
    }

    /// The terms that no text has, by the first pass.
    fn unknown(&self, counted: &Statistics) -> impl Iterator<Item = (usize, &str)> {
        let frequencies = Frequencies::overall(counted);
        let terms = self.typed_terms().terms.iter().enumerate();
        terms
            .filter(move |(number, _)| !frequencies.has(*number))
            .map(|(number, term)| (number, term.word.as_str()))
    }

    /// The words that neither a text nor a path has.
    fn absent<'a>(&'a self, statistics: &'a [Statistics]) -> impl Iterator<Item = &'a str> {
        let is_in_path = |term: usize| statistics.get(1).is_some_and(|it| it.counts.get(term) > Some(&0));
        self.unknown(&statistics[0]).filter(move |(term, _)| !is_in_path(*term)).map(|(_, word)| word)
    }

    /// The unknown words to correct, each with the edits that it may have.
    fn doubtful(&self, counted: &Statistics) -> impl Iterator<Item = (&str, u8)> {
        let words =
            self.unknown(counted).map(|(_, word)| word).filter(|word| word.len() >= 4 && word.is_ascii());
        words.map(|word| (word, if word.len() < 9 { 1 } else { 2 })).take(MAX_CORRECTED)
    }

    fn corrected_words(&self, statistics: &[Statistics]) -> Vec<Correction> {
        let [counted, near, ..] = statistics else { return Vec::new() };
        let corrections = self.doubtful(counted).zip(&near.names).filter_map(|((word, _), names)| {
            spell::likeliest(names).find(|name| name.is_likely_slip()).map(|name| Correction::new(word, name))
        });
        corrections.filter(|it| self.absent(statistics).any(|word| word == it.typed)).collect()
    }

    fn typed_terms(&self) -> &Terms {
        self.terms.get_or_init(|| Terms::of(&self.words))
    }

    fn matching(&self, scoped: ScopedSnapshot, corrections: &[Correction]) -> &Arc<Matching> {
        let cell = if corrections.is_empty() { &self.as_typed } else { &self.corrected };
        cell.get_or_init(|| {
            // An unknown word counts for nothing, so it need not be taken out.
            let found = corrections.iter().map(|correction| &correction.found);
            let mut terms = Terms::of(&Vec::from_iter(self.words.iter().chain(found)));
            let typed = self.typed_terms().terms.len();
            terms.terms.iter_mut().skip(typed).for_each(|term| term.boost *= CORRECTED);
            Arc::new(Matching::find(scoped, terms))
        })
    }
}

impl Retriever for Words {
    fn needs_pass(&self, statistics: &[Statistics]) -> bool {
        match statistics {
            [] => true,
            [counted] => !self.needs_all && self.unknown(counted).next().is_some(),
            [_, _] => !self.corrected_words(statistics).is_empty(),
            _ => false,
        }
    }

    fn count(&self, scoped: ScopedSnapshot, statistics: &[Statistics]) -> Statistics {
        if let [counted] = statistics {
            let nearest = |(word, edits)| spell::names_within(scoped, word, 0..=edits, |_| true);
            return Statistics {
                names: self.doubtful(counted).map(nearest).collect(),
                counts: in_paths::count(scoped, self.typed_terms()),
                ..Statistics::default()
            };
        }
        self.matching(scoped, &self.corrected_words(statistics)).statistics()
    }

    fn candidates(&self, scoped: ScopedSnapshot, statistics: &[Statistics]) -> Candidates {
        let corrections = self.corrected_words(statistics);
        let matching = Arc::clone(self.matching(scoped, &corrections));
        let counted = last_count(statistics);
        let (mut all, count) = (Frequencies::overall(counted), matching.terms.terms.len());
        statistics.get(1).inspect(|in_paths| all.fill_gaps(&in_paths.counts));
        let mut paths = PathReader::new(matching.terms.reader());
        let sources = matching.sources.iter().map(|(&rank, within)| {
            let in_name = paths.name(scoped.visible.names[rank as usize].as_bytes()).same;
            let by_idf = TermWeights::new(&matching.terms, &all, within);
            let equal = by_idf.without_idf(&matching.terms);
            (rank, SourceWeights { by_idf, equal, in_name, term_count: count as f32 })
        });
        let overall = TermWeights::new(&matching.terms, &all, &all);
        let of_query = Features::default()
            .with(WORDS, true)
            .with(TERM_COUNT, doublings(count as u32))
            .with(
                NUMBERS,
                doublings(self.words.iter().filter(|word| is_number(word.as_bytes())).count() as u32 + 1),
            )
            .with(
                FILES,
                doublings(all.files.clamp(USUAL_FILES / 8, USUAL_FILES * 512)) - doublings(USUAL_FILES),
            )
            .with(SIGNS, doublings(self.signs as u32 + 1));
        let ranker = WordsRanker {
            sources: sources.collect(),
            finder: MentionFinder::new(&matching.terms),
            required: if self.needs_all { ((1_u32 << count) - 1) as TermSet } else { 0 },
            least_share: least_share(counted, &overall),
            overall,
            matching: Arc::clone(&matching),
            words: self.words.clone(),
            of_query,
            corrections,
        };
        let files = scoped.map_segments(|segment| ranker.candidates(scoped.visible, segment));
        Candidates::new(ranker, files)
    }

    fn may_match(&self, statistics: &[Statistics]) -> bool {
        !self.needs_all || self.unknown(&statistics[0]).next().is_none()
    }

    fn missing_words(&self, statistics: &[Statistics]) -> Vec<String> {
        let corrections = self.corrected_words(statistics);
        let is_corrected = |word: &&str| corrections.iter().any(|correction| correction.typed == *word);
        let absent = Vec::from_iter(self.absent(statistics).filter(|word| !is_corrected(word)));
        let is_absent =
            |word: &&String| scripts::split(word).iter().all(|piece| absent.contains(&piece.as_str()));
        let spaced = absent.iter().filter(|word| !word.contains(is_unspaced)).map(|&word| word.to_owned());
        spaced.chain(self.unspaced.iter().filter(is_absent).cloned()).collect()
    }

    fn is_exhaustive(&self, statistics: &[Statistics]) -> bool {
        last_count(statistics).term_sets.values().sum::<u32>() as usize <= MAX_DEPTH
    }

    /// Its estimates are rough.
    fn window(&self) -> usize {
        48
    }
}

fn last_count(statistics: &[Statistics]) -> &Statistics {
    statistics.get(2).unwrap_or(&statistics[0])
}

/// The share of the terms that as many files have as any page can reach. Most files have some common word
/// of a sentence, and to estimate them all would take most of its time.
fn least_share(counted: &Statistics, weights: &TermWeights) -> f32 {
    let mut shares =
        Vec::from_iter(counted.term_sets.iter().map(|(&set, &files)| (weights.share(set), files)));
    shares.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut files = 0;
    let last = shares.into_iter().find(|&(_, more)| {
        files += more as usize;
        files >= MAX_DEPTH
    });
    last.map_or(0.0, |(share, _)| share)
}

struct WordsRanker {
    matching: Arc<Matching>,
    /// By the source's rank.
    sources: HashMap<u32, SourceWeights>,
    /// The weights among all files, and the share of them that a candidate has.
    overall: TermWeights,
    least_share: f32,
    finder: MentionFinder,
    required: TermSet,
    words: Vec<String>,
    of_query: Features,
    corrections: Vec<Correction>,
}

impl WordsRanker {
    /// A candidate's tag is its place among the segment's matching files.
    fn candidates(&self, visible: &VisibleSnapshot, segment: &VisibleSegment) -> Result<Vec<Candidate>> {
        let files = &self.matching.segments[segment.number].files;
        let (mut paths, mut candidates) = (PathReader::new(self.matching.terms.reader()), Vec::new());
        for (tag, file) in (0..).zip(files) {
            let held = || self.blocks(segment, tag).iter().fold(0, |set, block| set | block.levels[0]);
            if self.overall.share(file.terms) >= self.least_share
                && (self.required == 0 || held() == self.required)
            {
                let estimate = self.index_features(visible, segment, tag, &mut paths)?.estimate();
                let (source_rank, row, blob, size) = (file.source_rank, file.row, file.blob, file.size);
                let (segment, block) = (segment.number as u32, file.blocks.start);
                candidates.push(Candidate { estimate, source_rank, row, segment, blob, size, block, tag });
            }
        }
        Ok(candidates)
    }

    #[inline]
    fn blocks(&self, segment: &VisibleSegment, tag: u32) -> &[BlockTerms] {
        let matches = &self.matching.segments[segment.number];
        let blocks = &matches.files[tag as usize].blocks;
        &matches.blocks[blocks.start as usize..blocks.end as usize]
    }

    #[inline]
    fn index_features<'a>(
        &self,
        visible: &VisibleSnapshot,
        segment: &VisibleSegment<'a>,
        tag: u32,
        paths: &mut PathReader<'a>,
    ) -> Result<IndexFeatures> {
        let (file, table) =
            (&self.matching.segments[segment.number].files[tag as usize], &segment.part.table);
        let weights = &self.sources[&file.source_rank];
        let indexed = IndexedFile {
            row: table.row(file.row)?,
            size: file.size,
            blocks: self.blocks(segment, tag),
            path: paths.read(&table.path(file.row)?[visible.folder().len()..]),
        };
        Ok(IndexFeatures::of(&indexed, weights))
    }
}

impl Confirmer for WordsRanker {
    fn confirm(&self, visible: &VisibleSnapshot, candidate: &mut Candidate) -> Result<Option<Finding>> {
        let (segment, terms) = (candidate.segment(visible), &self.matching.terms);
        let weights = &self.sources[&candidate.source_rank];
        let scores =
            self.blocks(segment, candidate.tag).iter().map(|block| block_score(block, &weights.by_idf));
        let mut blocks: Vec<(u32, f32)> = (candidate.block..).zip(scores).collect();
        blocks[1..].sort_by(|a, b| b.1.total_cmp(&a.1));
        let useful = blocks.into_iter().filter(|&(block, score)| score > 0.0 || block == candidate.block);
        let mut blocks: Vec<u32> = useful.take(MAX_BLOCKS).map(|(block, _)| block).collect();
        blocks.sort_unstable();

        let found = self.finder.read(terms, segment.part, &blocks)?;
        let indexed =
            self.index_features(visible, segment, candidate.tag, &mut PathReader::new(terms.reader()))?;
        let features = self.of_query.clone().with_all(indexed.of_score());
        let features = features.with_all(rescore::features(&found, weights, &self.words));
        Ok(answer::finding(found, &weights.by_idf, features).map(|finding| Finding {
            estimate: Features::default().with_all(indexed.of_estimate()),
            corrections: self.corrections.clone(),
            ..finding
        }))
    }
}

//! Gathers findings into the list of hits: each file once, copies folded, and all of them counted.

use std::hash::{BuildHasher, Hasher};

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};
use nearmiss_index::table::file_name;
use nearmiss_index::{BitSet, Result};
use nearmiss_lang::Traits;
use nearmiss_sources::git;

use super::context::{Context, Piece};
use super::fragments;
use super::passage::Passage;
use super::readings::{Candidate, Finding};
use super::results::{Copy, FacetCount, Facets, Hit, ScorePart};
use super::scope::Scope;

/// Files of one name are copies if this many lines on each side of the match agree; other files,
/// if the larger number do.
const SAME_NAME_LINES: u32 = 4;
const OTHER_NAME_LINES: u32 = 16;
/// Less text than this is equal by chance.
const LEAST_COPIED: [usize; 2] = [48, 400];
const MOST_COPIES: usize = 100;

pub struct Found<'a> {
    pub piece: Piece<'a>,
    pub scope: &'a Scope<'a>,
    pub candidate: Candidate,
    pub finding: Finding,
    /// Whether files with the same content match too, which is not so for a match on the path.
    pub is_by_content: bool,
}

pub struct Collector<'a> {
    context: &'a Context<'a>,
    /// Each with its copies, as shard and row.
    hits: Vec<(Found<'a>, Vec<(usize, u32)>)>,
    listed: HashSet<(usize, u32)>,
    /// The hit that each hash of surroundings belongs to.
    originals: HashMap<u64, usize>,
    /// For each shard, the rows known to match.
    counted: Vec<BitSet>,
}

impl<'a> Collector<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let counted =
            context.snapshot.shards().iter().map(|shard| BitSet::empty(shard.table.row_count())).collect();
        Self { context, hits: Vec::new(), listed: HashSet::default(), originals: HashMap::default(), counted }
    }

    pub fn hit_count(&self) -> usize {
        self.hits.len()
    }

    pub fn is_listed(&self, piece: &Piece, row: u32) -> bool {
        self.listed.contains(&(piece.shard, row))
    }

    #[inline]
    pub fn count(
        &mut self,
        piece: &Piece,
        scope: &Scope,
        candidate: &Candidate,
        is_by_content: bool,
    ) -> Result<()> {
        let counted = &mut self.counted[piece.shard];
        counted.insert(candidate.row);
        if is_by_content && piece.part.rows_of(candidate.blob)?.len() > 1 {
            scope.admitted_rows(piece, candidate.blob, |row| counted.insert(row))?;
        }
        Ok(())
    }

    /// Findings must come best first, so that the one kept of several copies is the original.
    pub fn add(&mut self, found: Found<'a>, surroundings: &[u64]) -> Result<()> {
        let (piece, candidate) = (found.piece, found.candidate);
        if !self.listed.insert((piece.shard, candidate.row)) {
            return Ok(());
        }
        self.count(&piece, found.scope, &candidate, found.is_by_content)?;
        let mut copies = Vec::new();
        if found.is_by_content {
            found.scope.admitted_rows(&piece, candidate.blob, |row| copies.push((piece.shard, row)))?;
            copies.retain(|&copy| self.listed.insert(copy));
        }
        match surroundings.iter().find_map(|hash| self.originals.get(hash)) {
            Some(&original) => {
                self.hits[original].1.extend([(piece.shard, candidate.row)].into_iter().chain(copies))
            }
            None => {
                self.originals.extend(surroundings.iter().map(|&hash| (hash, self.hits.len())));
                self.hits.push((found, copies));
            }
        }
        Ok(())
    }

    pub fn page(&self, offset: usize, limit: usize) -> Vec<Hit> {
        let page = self.hits.iter().skip(offset).take(limit);
        page.filter_map(|(found, copies)| self.context.tolerate(self.hit(found, copies))).collect()
    }

    /// The number of files that are known to match, and how they divide.
    pub fn facets(&self) -> Result<(usize, Facets)> {
        const TRAITS: [(Traits, &str); 3] =
            [(Traits::TEST, "test"), (Traits::VENDORED, "vendored"), (Traits::GENERATED, "generated")];
        let (mut repos, mut languages, mut traits) = (Vec::new(), HashMap::default(), [0; 3]);
        for (number, (shard, rows)) in self.context.snapshot.shards().iter().zip(&self.counted).enumerate() {
            let mut sources = HashMap::<u32, usize>::default();
            for row in rows.iter() {
                let row = shard.table.row(row)?;
                *sources.entry(row.source).or_default() += 1;
                *languages.entry(row.language()).or_default() += 1;
                traits
                    .iter_mut()
                    .zip(TRAITS)
                    .for_each(|(count, (mark, _))| *count += usize::from(row.traits().contains(mark)));
            }
            repos.extend(
                sources.into_iter().map(|(place, files)| (self.context.source(number, place).name, files)),
            );
        }
        let total = repos.iter().map(|(_, files)| files).sum();
        let language = facet(languages.into_iter().map(|(language, files)| (language.name(), files)));
        Ok((
            total,
            Facets {
                repo: facet(repos),
                language,
                is: facet(TRAITS.iter().map(|(_, name)| *name).zip(traits)),
            },
        ))
    }

    fn hit(&self, found: &Found, copies: &[(usize, u32)]) -> Result<Hit> {
        let Found { piece, scope, candidate, finding, .. } = found;
        let table = &piece.part.table;
        let row = table.row(candidate.row)?;
        let details = table.details(&table.source(row.source)?)?;
        let revisions = scope.revisions_of(piece, row)?;
        let link =
            git::link_to(&details, revisions[0], table.path(candidate.row)?, Some(finding.line.into()));
        let round = |points: f32| (points * 100.0).round() / 100.0;
        let parts = finding.score.parts.iter().filter(|_| self.context.request.explains);
        let Copy { repo, path } = self.name(piece.shard, candidate.row)?;
        let mut named: Vec<Copy> = Vec::new();
        for &(shard, row) in copies.iter().take(MOST_COPIES) {
            named.push(self.name(shard, row)?);
        }
        Ok(Hit {
            url: link,
            repo,
            path,
            revisions: revisions
                .iter()
                .filter_map(|&place| Some(details.revisions.get(place)?.name.clone()))
                .collect(),
            language: row.language().name().to_owned(),
            score: round(finding.score.total()),
            class: finding.class,
            definition: finding.symbol.as_ref().is_some_and(|symbol| !symbol.is_declaration),
            line: finding.line,
            copies: named,
            fragments: fragments::of(piece.part, candidate.blob, finding)?,
            explanation: parts
                .map(|&(reason, points)| ScorePart { reason: reason.to_owned(), points: round(points) })
                .collect(),
        })
    }

    fn name(&self, shard: usize, row: u32) -> Result<Copy> {
        let table = &self.context.snapshot.shards()[shard].table;
        let path = &table.path(row)?[self.context.folder().len()..];
        Ok(Copy {
            repo: self.context.source(shard, table.row(row)?.source).name.to_owned(),
            path: path.to_str_lossy().into_owned(),
        })
    }
}

impl Found<'_> {
    /// Hashes that a copy of the file would share: of its content, and of the text around the
    /// match without its white space.
    pub fn surroundings(&self) -> Result<Vec<u64>> {
        if !self.is_by_content {
            return Ok(Vec::new());
        }
        let (part, line) = (self.piece.part, self.finding.line);
        let state = foldhash::quality::FixedState::default();
        let mut hashes = vec![state.hash_one(part.segment.blob_hash(self.candidate.blob)?)];
        let around = |reach: u32| line.saturating_sub(reach)..=line.saturating_add(reach);
        let passage = Passage::around(part, self.candidate.blob, around(OTHER_NAME_LINES))?;
        let path = part.table.path(self.candidate.row)?;
        // The same path in the same source is another revision of the file, which is not a copy.
        if !part.table.row(self.candidate.row)?.is_in_default_revision() {
            return Ok(hashes);
        }
        for ((reach, name), least) in
            [(SAME_NAME_LINES, file_name(path)), (OTHER_NAME_LINES, b"")].into_iter().zip(LEAST_COPIED)
        {
            let lines = passage.lines(around(reach)).filter_map(|(_, span)| passage.get(&span));
            let text: Vec<u8> = lines
                .flat_map(|line| line.iter().copied().filter(|byte| !byte.is_ascii_whitespace()))
                .collect();
            if text.len() >= least {
                let mut hasher = state.build_hasher();
                hasher.write(name);
                hasher.write(&text);
                hashes.push(hasher.finish());
            }
        }
        Ok(hashes)
    }
}

fn facet<'a>(counts: impl IntoIterator<Item = (&'a str, usize)>) -> Vec<FacetCount> {
    let mut counts: Vec<_> = counts.into_iter().filter(|(_, files)| *files > 0).collect();
    counts.sort_by_key(|&(value, files)| (std::cmp::Reverse(files), value));
    counts.into_iter().map(|(value, files)| FacetCount { value: value.to_owned(), files }).collect()
}

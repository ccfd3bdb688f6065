//! Which files are worth examining, and in what order. Too many may pass, never too few.

use nearmiss_index::table::stem_hash;
use nearmiss_index::{BitSet, Part, Result, Shard};
use nearmiss_lang::Traits;
use rayon::prelude::*;

use super::{Finder, Walk};
use crate::query::{Node, Pattern};
use crate::repository::Repository;

/// Scanning all paths for a literal beats matching the regex on more than this share of them.
const PATHS_A_SCAN: u32 = 16;

pub struct Narrowing<'a> {
    finder: &'a Finder<'a>,
    /// For each shard; `None` if nothing in it is searched.
    shards: Vec<Option<ShardNarrowing>>,
    /// Of the query's plain words.
    stem_hashes: Vec<u32>,
}

struct ShardNarrowing {
    /// For each part.
    parts: Vec<PartNarrowing>,
    /// In order.
    rows: Vec<u32>,
    /// The rows that seem to define one of the query's plain words.
    defining: BitSet,
}

/// For each of the query's patterns, the blocks in which it may match; `None` if it is not matched on text.
pub type PartNarrowing = Vec<Option<BitSet>>;

impl<'a> Narrowing<'a> {
    pub fn new(finder: &'a Finder<'a>, tree: &Node, walks: &[Walk]) -> Self {
        let (session, mut is_on_text) = (finder.session, vec![false; finder.patterns.len()]);
        tree.for_each_leaf(&mut |leaf| {
            if let Node::Content(place) | Node::Symbol(place) = leaf {
                is_on_text[*place] = true;
            }
        });
        let on_text = || finder.patterns.iter().zip(&is_on_text).map(|(it, &is_used)| is_used.then_some(it));
        let words: Vec<&[u8]> = on_text().filter_map(|pattern| pattern?.literal.as_deref()).collect();

        let shards = session.snapshot.shards();
        let mut searched: Vec<Option<BitSet>> = vec![None; shards.len()];
        for Walk { repository, .. } in walks {
            let empty = || BitSet::empty(repository.shard.table.row_count());
            let rows = searched[repository.shard_number].get_or_insert_with(empty);
            repository.rows.clone().for_each(|row| rows.insert(row));
        }
        let narrow_part = |part: &Part| -> PartNarrowing {
            let blocks = |pattern: &Pattern| pattern.plan.candidates_or_all(&part.segment);
            on_text().map(|pattern| pattern.filter(|_| !session.must_stop()).map(blocks)).collect()
        };
        let narrow_shard = |(shard, rows): (&Shard, Option<BitSet>)| {
            let mut rows = rows?;
            let parts: Vec<_> = shard.parts.par_iter().with_max_len(1).map(narrow_part).collect();
            session.tolerate(Sieve { finder, shard, parts: &parts }.narrow(tree, &mut rows));
            let defining = session.tolerate(defining(shard, &words)).unwrap_or_else(|| BitSet::empty(0));
            Some(ShardNarrowing { parts, rows: rows.iter().collect(), defining })
        };
        let shards = shards.par_iter().zip(searched).with_max_len(1).map(narrow_shard).collect();
        Self { finder, shards, stem_hashes: words.iter().map(|word| stem_hash(word)).collect() }
    }

    /// Those that are likely to rank high come first, since a limit may leave the rest unread.
    pub fn candidates(&self, repository: &Repository) -> Vec<u32> {
        let Some(shard) = &self.shards[repository.shard_number] else { return Vec::new() };
        let place = |bound: u32| shard.rows.partition_point(|&row| row < bound);
        let mut classes: [Vec<u32>; 4] = Default::default();
        for &number in &shard.rows[place(repository.rows.start)..place(repository.rows.end)] {
            let Some(row) = self.finder.session.tolerate(repository.shard.table.row(number)) else {
                continue;
            };
            let is_likely = shard.defining.contains(number) || self.stem_hashes.contains(&row.stem_hash);
            classes[2 * usize::from(!is_likely) + usize::from(row.traits() != Traits::default())]
                .push(number);
        }
        classes.concat()
    }

    pub fn of_part(&self, repository: &Repository, part: usize) -> &[Option<BitSet>] {
        self.shards[repository.shard_number].as_ref().map_or(&[], |shard| &shard.parts[part])
    }
}

fn defining(shard: &Shard, words: &[&[u8]]) -> Result<BitSet> {
    let mut rows = BitSet::empty(shard.table.row_count());
    for part in &shard.parts {
        for word in words {
            let blocks = part.definitions_like(word)?.into_iter().map(|definition| definition.block());
            add_rows(part, blocks, &mut rows)?;
        }
    }
    Ok(rows)
}

fn add_rows(part: &Part, blocks: impl Iterator<Item = u32>, rows: &mut BitSet) -> Result<()> {
    let mut previous = None;
    for block in blocks {
        let blob = part.segment.block(block)?.blob;
        if previous.replace(blob) != Some(blob) {
            part.rows_of(blob)?.iter().for_each(|&row| rows.insert(row));
        }
    }
    Ok(())
}

struct Sieve<'a> {
    finder: &'a Finder<'a>,
    shard: &'a Shard,
    parts: &'a [PartNarrowing],
}

impl Sieve<'_> {
    /// Takes out of `rows` some for which the node cannot hold.
    fn narrow(&self, node: &Node, rows: &mut BitSet) -> Result<()> {
        if rows.is_empty() || self.finder.session.must_stop() {
            return Ok(());
        }
        let (table, mut passing) = (&self.shard.table, BitSet::empty(self.shard.table.row_count()));
        match node {
            // The text's conditions are last in the tree, but here they are known already.
            Node::All(nodes) => return nodes.iter().rev().try_for_each(|node| self.narrow(node, rows)),
            Node::Unshown(node) => return self.narrow(node, rows),
            Node::Any(nodes) => {
                for node in nodes {
                    let mut some = rows.clone();
                    self.narrow(node, &mut some)?;
                    passing.unite(&some);
                }
            }
            // An empty file has no block, and such a pattern may match in it.
            Node::Content(place) | Node::Symbol(place)
                if !self.finder.patterns[*place].plan.is_everything() =>
            {
                for (part, blocks) in self.shard.parts.iter().zip(self.parts) {
                    add_rows(part, blocks[*place].iter().flat_map(BitSet::iter), &mut passing)?;
                }
            }
            Node::Path(place)
                if rows.count() > table.row_count() / PATHS_A_SCAN
                    && let Some(prefilter) = self.finder.patterns[*place].prefilter() =>
            {
                let find = |paths: &[u8]| Some(prefilter.find(paths, (0..paths.len()).into())?.start);
                table.for_each_path_found(find, |row, _| passing.insert(row))?;
            }
            _ => return Ok(()),
        }
        rows.intersect(&passing);
        Ok(())
    }
}

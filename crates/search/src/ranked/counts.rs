//! How the matching files divide among sources, languages and kinds.

use std::collections::BTreeMap;

use nearmiss_index::{BitSet, Result};
use nearmiss_lang::{Language, Traits};
use serde::{Deserialize, Serialize};

use crate::visible::VisibleSnapshot;

/// Numbers of files, none of them zero. Those of partitions add up.
#[derive(Default, Serialize, Deserialize)]
pub struct Counts {
    /// By source.
    pub sources: BTreeMap<String, usize>,
    /// By language.
    pub languages: BTreeMap<String, usize>,
    /// Of `test`, `vendored` and `generated` files.
    pub traits: BTreeMap<String, usize>,
}

impl Counts {
    /// Counts some rows of each shard.
    pub(super) fn of(visible: &VisibleSnapshot, rows: &[BitSet]) -> Result<Self> {
        let (mut counts, mut languages, mut traits) =
            (Self::default(), vec![0; Language::all().count()], [0; 3]);
        for (number, (shard, rows)) in visible.snapshot.shards().iter().zip(rows).enumerate() {
            let mut sources = Vec::<(u32, usize)>::new();
            for row in rows.iter() {
                let row = shard.table.row(row)?;
                match sources.last_mut() {
                    Some((source, files)) if *source == row.source => *files += 1,
                    _ => sources.push((row.source, 1)),
                }
                languages[usize::from(row.language().id())] += 1;
                for (count, (_, mark)) in traits.iter_mut().zip(Traits::NAMED) {
                    *count += usize::from(row.traits().contains(mark));
                }
            }
            add(
                &mut counts.sources,
                sources.into_iter().map(|(place, files)| (visible.source(number, place).name, files)),
            );
        }
        add(&mut counts.languages, (0..).map(|id| Language::from_id(id).name()).zip(languages));
        add(&mut counts.traits, Traits::NAMED.iter().map(|(name, _)| *name).zip(traits));
        Ok(counts)
    }

    /// Adds another partition's counts.
    pub fn merge(&mut self, other: Self) {
        add(&mut self.sources, other.sources);
        add(&mut self.languages, other.languages);
        add(&mut self.traits, other.traits);
    }
}

fn add(counts: &mut BTreeMap<String, usize>, more: impl IntoIterator<Item = (impl Into<String>, usize)>) {
    for (value, files) in more.into_iter().filter(|(_, files)| *files > 0) {
        *counts.entry(value.into()).or_default() += files;
    }
}

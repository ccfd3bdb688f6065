//! Finding damage in a snapshot, and reporting it.

use std::time::Duration;

use rayon::prelude::*;

use crate::container::Container;
use crate::mapping::OpenedStat;
use crate::{Error, FileId, Result, Snapshot};

/// How long a snapshot may stay open. A page is checked once for each opening, and may decay on the disk with
/// no change to its file's size or time.
pub(crate) const MAX_OPEN: Duration = Duration::from_secs(300);
/// Shorter, since a file that did not open may be restored without a new generation.
const MAX_OPEN_WITH_FAULTS: Duration = Duration::from_secs(1);

impl Snapshot {
    /// Reads every byte of every file that opened, and returns the damaged ones.
    pub fn verify(&self) -> Vec<(FileId, Error)> {
        if let Some(base) = &self.base {
            return base.verify();
        }
        let parts: Vec<_> = self.all_shards().flat_map(|shard| &shard.parts).collect();
        let segments = parts.par_iter().filter_map(|part| Some((part.id(), part.segment.verify().err()?)));
        let sidecars = parts.par_iter().flat_map(|part| &part.sidecars);
        let sidecars = sidecars.filter_map(|sidecar| Some((sidecar.id, sidecar.file.verify().err()?)));
        let tables = self.manifest.layout.shards.par_iter().filter_map(|entry| {
            let shard = self.all_shards().find(|shard| shard.id == entry.id)?;
            Some((entry.table, shard.table.verify().err()?))
        });
        segments.chain(sidecars).chain(tables).collect()
    }

    /// Fails if a file has been written to, cut short or found unreadable since it was opened. What
    /// was read from it may then be wrong, since a page is checked only once.
    pub fn confirm(&self) -> Result<()> {
        self.files().try_for_each(Container::confirm)
    }

    /// Whether a caller that keeps a snapshot between requests should open a new one.
    pub fn should_be_reopened(&self) -> bool {
        let longest = if self.is_whole() { MAX_OPEN } else { MAX_OPEN_WITH_FAULTS };
        self.confirm().is_err() || self.opened.elapsed() > longest
    }

    /// Lets a caller that has handed the snapshot on look for changed files, as [`confirm`](Self::confirm)
    /// does.
    pub(crate) fn opened_stats(&self) -> impl Iterator<Item = OpenedStat> {
        self.files().filter_map(Container::opened_stat)
    }

    /// Whether any read of this snapshot has found damage in a file that opened.
    pub fn has_shown_damage(&self) -> bool {
        self.files().any(Container::has_shown_damage)
    }

    /// Fails if some text or source is unreadable. For an answer that has no other way to say it is partial.
    pub fn require_text(&self) -> Result<()> {
        refuse(self.faults())?;
        self.shards().iter().try_for_each(|shard| shard.table.sources().map(drop))
    }

    /// Like [`require_text`](Self::require_text), but fails only if the named source belongs to this
    /// snapshot, since the damage may hide its files.
    pub fn require_source(&self, name: &str) -> Result<()> {
        self.require_text().or_else(|fault| {
            let mut shards = self.summaries();
            shards.retain(|shard| self.partition().is_none_or(|partition| partition == shard.partition));
            let is_here = shards.iter().flat_map(|shard| &shard.members).any(|member| member.is_named(name));
            if is_here { Err(fault) } else { Ok(()) }
        })
    }

    /// Fails if a sidecar did not open, so that definitions may be missing.
    pub fn require_symbols(&self) -> Result<()> {
        refuse(self.sidecar_faults())
    }
}

fn refuse(faults: &[Error]) -> Result<()> {
    faults.iter().try_for_each(|error| match error {
        Error::Damaged { path, fault } => Err(Error::Damaged { path: path.clone(), fault }),
        Error::Io { path, .. } => Err(Error::Damaged { path: path.clone(), fault: "it cannot be opened" }),
        _ => Ok(()),
    })
}

//! Finding damage, and owning up to it.

use rayon::prelude::*;

use crate::{Error, FileId, Result, Snapshot};

impl Snapshot {
    /// Reads every byte of every file that opened, and returns the damaged ones.
    pub fn verify(&self) -> Vec<(FileId, Error)> {
        let parts: Vec<_> = self.parts().collect();
        let segments = parts.par_iter().filter_map(|part| Some((part.id(), part.segment.verify().err()?)));
        let symbols = parts
            .par_iter()
            .filter_map(|part| Some((part.entry.symbols?, part.symbols.as_ref()?.verify().err()?)));
        let tables = self.manifest.layout.shards.par_iter().filter_map(|entry| {
            let shard = self.shards().iter().find(|shard| shard.id == entry.id)?;
            Some((entry.table, shard.table.verify().err()?))
        });
        segments.chain(symbols).chain(tables).collect()
    }

    /// Fails if some text or source is out of reach: for an answer that has no other way to say so.
    pub fn require_text(&self) -> Result<()> {
        refuse(self.faults())?;
        self.shards().iter().try_for_each(|shard| shard.table.sources().map(drop))
    }

    /// The same, but only if this source is here: what was not found of it may be behind the damage.
    pub fn require_source(&self, name: &str) -> Result<()> {
        self.require_text().or_else(|fault| {
            let mut shards = self.summaries();
            shards.retain(|shard| self.partition().is_none_or(|partition| partition == shard.partition));
            let is_here = shards.iter().flat_map(|shard| &shard.members).any(|member| member.is_named(name));
            if is_here { Err(fault) } else { Ok(()) }
        })
    }

    /// The same for definitions.
    pub fn require_symbols(&self) -> Result<()> {
        refuse(self.symbol_faults())
    }
}

fn refuse(faults: &[Error]) -> Result<()> {
    faults.iter().try_for_each(|error| match error {
        Error::Damaged { path, fault } => Err(Error::Damaged { path: path.clone(), fault }),
        Error::Io { path, .. } => Err(Error::Damaged { path: path.clone(), fault: "it cannot be opened" }),
        _ => Ok(()),
    })
}

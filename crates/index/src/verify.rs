use rayon::prelude::*;

use crate::{Error, FileId, Snapshot};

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
}

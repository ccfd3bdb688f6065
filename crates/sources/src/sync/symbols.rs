//! The phases that follow the text: line rules, then tree-sitter.

use std::time::{Duration, Instant};

use nearmiss_index::symbols::{Extraction, pending_bytes};
use nearmiss_index::write::{Options, Progress};
use nearmiss_index::{Depth, Directory, ShardSummary, Snapshot};
use nearmiss_lang::symbols::Extractor;

use super::{Result, lock_unless_stopped};

/// The most work that a kill can lose.
const SLICE: Duration = Duration::from_secs(30);

/// How much text `extractor` has yet to see.
pub fn pending_symbols(snapshot: &Snapshot, extractor: Extractor) -> Result<u64> {
    Ok(snapshot.parts().map(|part| pending_bytes(part, extractor)).sum::<nearmiss_index::Result<u64>>()?)
}

/// Runs the extractors up to `last` on whatever they have not seen. The index is locked only to
/// publish a slice, so searches and syncs go on meanwhile.
pub fn extract_symbols(
    directory: &Directory,
    last: Extractor,
    options: &Options,
    progress: &Progress,
) -> Result<()> {
    extract_symbols_of(directory, |_| true, last, options, progress)
}

/// The same, but of a remote index only the wanted shards are downloaded and worked on, one at a time.
pub fn extract_symbols_of(
    directory: &Directory,
    is_wanted: impl Fn(&ShardSummary) -> bool,
    last: Extractor,
    options: &Options,
    progress: &Progress,
) -> Result<()> {
    if directory.remote().is_none() {
        return extract(directory, || Snapshot::open(directory), last, options, progress);
    }
    let shards = Snapshot::open_outline(directory)?.summaries();
    for shard in
        shards.iter().filter(|shard| !shard.is_parsed && is_wanted(shard) && !progress.is_cancelled())
    {
        let open = || Snapshot::open_some(directory, |other| Depth::whole_if(other.id == shard.id));
        extract(directory, open, last, options, progress)?;
    }
    Ok(())
}

fn extract(
    directory: &Directory,
    open: impl Fn() -> nearmiss_index::Result<Snapshot>,
    last: Extractor,
    options: &Options,
    progress: &Progress,
) -> Result<()> {
    let phases = [(Extractor::Lines, "finding definitions"), (Extractor::Syntax, "parsing definitions")];
    for (extractor, task) in phases.into_iter().filter(|(extractor, _)| *extractor <= last) {
        let mut snapshot = open()?;
        match pending_symbols(&snapshot, extractor)? {
            0 => continue,
            bytes => progress.begin(task, bytes),
        }
        while !progress.is_cancelled() {
            let mut pending =
                snapshot.parts().filter(|part| !matches!(pending_bytes(part, extractor), Ok(0)));
            let Some(part) = pending.next() else { break };
            drop(pending);
            let extraction = options
                .on_own_threads(|| Extraction::run(part, extractor, Instant::now() + SLICE, progress))?;
            snapshot.confirm()?;
            lock_unless_stopped(directory, options, progress)?.publish_symbols(&extraction)?;
            snapshot = open()?;
        }
    }
    Ok(())
}

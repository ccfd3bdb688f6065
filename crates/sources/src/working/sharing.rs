//! A new work tree or clone shares the stored text of a folder that has the same files.

use nearmiss_index::write::Writer;
use nearmiss_index::{Directory, Snapshot};

use super::cache::{Cache, is_scratch};
use super::rows::Rows;
use crate::folder::stamp;
use crate::sync::{Listed, Listing};

/// Less text than this is indexed as soon as another index is found.
const WORTH_SHARING: u64 = 4 << 20;
/// How many files are looked for in each other index.
const SAMPLE: usize = 64;

impl Cache {
    /// Lets a folder's first index take its text from the index that has most of its files, if any has half.
    pub(super) fn offer_text(&self, writer: &mut Writer, listing: &Listing) {
        if writer.snapshot().generation() > 0 || listing.size() < WORTH_SHARING {
            return;
        }
        let files: Vec<_> = listing.files.iter().filter(|file| file.left_out.is_none()).collect();
        let sample: Vec<_> = files.iter().step_by(files.len().div_ceil(SAMPLE)).copied().collect();
        let judge = |directory: Directory| {
            let snapshot = Snapshot::open(&directory)
                .ok()
                .filter(|it| it.faults().is_empty() && it.sidecar_faults().is_empty())?;
            let rows = Rows::under(&snapshot, b"").ok()??;
            let common = sample.iter().filter(|file| has(&rows, file) == Some(true)).count();
            (2 * common >= sample.len()).then_some((common, directory, snapshot))
        };
        let best =
            self.indexes().into_iter().filter(|it| !is_scratch(it)).filter_map(judge).max_by_key(|it| it.0);
        // An index that is made again because of damage must not get the same damaged file back.
        if let Some((_, directory, snapshot)) = best.filter(|(.., snapshot)| snapshot.verify().is_empty()) {
            // If this fails, the text is only indexed anew.
            let _ = writer.adopt(&directory, snapshot);
        }
    }
}

/// Whether the rows have a file of this path and size. One that was read too soon to be stamped has no size.
fn has(rows: &Rows, file: &Listed) -> Option<bool> {
    let recorded = rows.shard.table.stamp(rows.find_anywhere(&file.path).ok()??).ok()?;
    Some(!stamp::is_of_file(recorded) || stamp::size(recorded) == file.size)
}

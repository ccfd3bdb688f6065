//! What makes one file a copy of another.

use nearmiss_index::table::file_name;
use nearmiss_index::{Part, Result};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::passage::{blocks_with, squeeze};
use crate::retrieve::{Candidate, Content, Finding};
use crate::snippet::around;

/// Files of one name are copies if this many lines on each side of the match agree.
const SAME_NAME_LINES: u32 = 4;
/// Files of different names are copies if this many do.
const OTHER_NAME_LINES: u32 = 16;
/// For each of the two, less text than this is equal by chance.
const MIN_BYTES: [usize; 2] = [48, 400];
/// Lines that are longer than this together are not compared.
const MAX_BYTES: usize = 4 << 20;

/// Hashes that a copy of the file would share: of its content, and of the text around the match
/// without its white space. Partitions compare them, so they are the same on every machine.
pub fn of(part: &Part, candidate: &Candidate, content: Content, finding: &Finding) -> Result<Vec<u64>> {
    let mut hashes = vec![content.hash];
    // The same path in the same source is another revision of the file, which is not a copy.
    if !part.table.row(candidate.row)?.is_in_default_revision() {
        return Ok(hashes);
    }
    let lines = around(finding.line, OTHER_NAME_LINES);
    if part.segment.blob(candidate.blob)?.text_length as usize > MAX_BYTES
        && part.segment.text_length(blocks_with(part, candidate.blob, lines.clone())?)? > MAX_BYTES
    {
        return Ok(hashes);
    }
    let passage = finding.passages.around(part, candidate.blob, lines)?;
    let name = file_name(part.table.path(candidate.row)?);
    for ((reach, name), min_bytes) in
        [(SAME_NAME_LINES, name), (OTHER_NAME_LINES, b"")].into_iter().zip(MIN_BYTES)
    {
        let text = squeeze(passage.text_of(around(finding.line, reach)));
        if text.len() >= min_bytes {
            hashes.push(xxh3_64_with_seed(&text, xxh3_64(name)));
        }
    }
    Ok(hashes)
}

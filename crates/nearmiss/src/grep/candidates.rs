//! The paths in a working folder that its index cannot rule out.
//!
//! The index has a row for every entry of every folder it went into. So a match can only be in a
//! file that the plan selects, under a path that has changed, or under one that was left out then
//! and that this search's rules let in.

use foldhash::HashMap;
use ignore::IncrementalIgnore;
use nearmiss_index::Snapshot;
use nearmiss_search::plan::Plan;
use nearmiss_search::scan::Scan;
use nearmiss_search::{Access, VisibleSnapshot};
use nearmiss_sources::folder::{ancestors, path_from, stamp};
use nearmiss_sources::sync::Result;
use nearmiss_sources::working::WorkingFolder;
use nearmiss_sources::working::rows::Rows;
use rayon::prelude::*;

use super::flags::Selection;

/// With fewer candidates than this, checking the other files is too quick to be worth avoiding.
const FEW_FILES: usize = 1000;

/// Why a walk must visit a path. A later state overrides an earlier one.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum PathState {
    /// A folder on the way to another path that must be visited.
    Ancestor,
    /// The index knows the file, and cannot rule it out.
    Candidate,
    /// The index leaves out what is at or under this path, and so would a newer one.
    LeftOut,
    /// The index does not know what is at or under this path.
    Unknown,
}

/// The paths that a walk must visit.
pub struct CandidatePaths(HashMap<Vec<u8>, PathState>);

impl CandidatePaths {
    /// `None` if the index would save less than checking it costs. An error means it is damaged.
    pub fn find(
        working: &WorkingFolder,
        snapshot: &Snapshot,
        plan: &Plan,
        rules: IncrementalIgnore,
        selection: &Selection,
    ) -> Result<Option<Self>> {
        let Some(rows) = working.rows(snapshot)? else { return Ok(None) };
        let (candidates, left_out) = select(snapshot, &rows, plan)?;
        let is_shallow = selection.max_depth.is_some_and(|depth| depth <= 2);
        if rows.range.len() > FEW_FILES && (is_shallow || candidates.len() > rows.range.len() * 2 / 3) {
            log::debug!("the index is not used, as it would save too little");
            return Ok(None);
        }
        // Rules tell folders from files, and the index does not know which a link leads to.
        let rules = (!selection.follow).then_some(rules);
        let (changes, let_in) = rayon::join(|| working.changes(&rows), || let_in(&rows, &left_out, rules));
        let (changes, table) = (changes?, &rows.shard.table);

        let mut paths = Self(HashMap::default());
        for row in candidates {
            paths.add(table.path(row)?, PathState::Candidate);
        }
        for row in let_in? {
            // A file with a stamp was left out for its content, and would be again.
            let is_known = stamp::is_of_file(table.stamp(row)?);
            paths.add(table.path(row)?, if is_known { PathState::Candidate } else { PathState::LeftOut });
        }
        changes.paths.iter().for_each(|path| paths.add(path, PathState::Unknown));
        if log::log_enabled!(log::Level::Debug) {
            let is_ruled_out = |row: &u32| {
                table.row(*row).is_ok_and(|row| row.blob().is_some())
                    && table.path(*row).is_ok_and(|path| paths.of(path).is_none())
            };
            let source =
                changes.unwatched.map_or("the watcher".to_owned(), |why| format!("a walk, as {why}"));
            log::debug!("files ruled out by the index: {}", rows.range.clone().filter(is_ruled_out).count());
            log::debug!("changes found by {source}: {}", changes.paths.len());
            log::debug!("folders read: {}", changes.folders_read);
        }
        Ok(Some(paths))
    }

    /// `None` if nothing at or under the path can match.
    pub fn of(&self, path: &[u8]) -> Option<PathState> {
        let mut above = ancestors(path).chain([&b""[..]]).filter_map(|folder| self.0.get(folder));
        above.find(|state| **state >= PathState::LeftOut).or_else(|| self.0.get(path)).copied()
    }

    fn add(&mut self, path: &[u8], state: PathState) {
        if self.0.get(path).is_none_or(|&known| known < state) {
            self.0.insert(path.to_vec(), state);
        }
        for folder in ancestors(path) {
            if self.0.contains_key(folder) {
                break;
            }
            self.0.insert(folder.to_vec(), PathState::Ancestor);
        }
    }
}

/// The rows of the files that may match, and those that are left out.
fn select(snapshot: &Snapshot, rows: &Rows, plan: &Plan) -> Result<(Vec<u32>, Vec<u32>)> {
    let visible = VisibleSnapshot::open(snapshot, Access::default());
    let scan = Scan::strict(&visible, plan)?;
    let (mut candidates, mut left_out) = (Vec::new(), Vec::new());
    for row in rows.range.clone() {
        let Some(blob) = rows.shard.table.row(row)?.blob() else {
            left_out.push(row);
            continue;
        };
        // A private index has one shard.
        let may_match = match visible.locate(0, blob) {
            Some((segment, blob)) => {
                let blob = segment.part.segment.blob(blob)?;
                blob.has_nul || blob.was_decoded || scan.may_match(segment, &blob)
            }
            None => true,
        };
        candidates.extend(may_match.then_some(row));
    }
    Ok((candidates, left_out))
}

/// The left-out rows that today's rules do not ignore. A faulty ignore file lets its folder in, so
/// that the walk goes there and reports it.
fn let_in(rows: &Rows, left_out: &[u32], rules: Option<IncrementalIgnore>) -> Result<Vec<u32>> {
    let Some(rules) = rules else { return Ok(left_out.to_vec()) };
    let table = &rows.shard.table;
    // Each share reads the ignore files above it anew.
    let share = left_out.len().div_ceil(rayon::current_num_threads()).max(FEW_FILES);
    let shares = left_out.par_chunks(share).map(|share| {
        let (mut rules, mut let_in) = (rules.clone(), Vec::new());
        for &row in share {
            let path = path_from(&table.path(row)?[rows.prefix.len()..]);
            let (verdict, fault) = rules.matched_with_errors(path, *table.stamp(row)? == stamp::FOLDER);
            let_in.extend((!verdict.is_ignore() || fault.is_some()).then_some(row));
        }
        Ok(let_in)
    });
    Ok(shares.collect::<Result<Vec<_>>>()?.concat())
}

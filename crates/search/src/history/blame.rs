//! Which commit last changed each line of a file.
//!
//! Lines are traced back through the edits that the changes' records hold, so neither git nor any text is
//! needed. A line that an edit added belongs to that commit. Any other passes to the change that made the
//! parent's version of the file. At a merge it passes to the first parent that has it, as in `git blame`.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};
use nearmiss_index::Result;
use nearmiss_index::history::{Edit, History, Version};

use super::source::SourceHistory;

/// Neighbouring lines that one commit wrote.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlamedLines {
    /// From 0.
    pub start: u32,
    /// How many lines.
    pub count: u32,
    /// The commit's number.
    pub commit: u32,
}

/// Neighbouring lines that are still being traced.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Span {
    /// Where they begin in the blamed file.
    target: u32,
    /// Where they begin in the version at hand.
    start: u32,
    count: u32,
}

/// Finds the change that made a version of a file.
struct Origins<'a> {
    history: &'a History<'a>,
    files: HashMap<Vec<u8>, FileChanges>,
}

/// The changes at one path.
#[derive(Default)]
struct FileChanges {
    /// For each version, the commits that made it with their rows, newest first.
    makers: HashMap<Version, Vec<(u32, u32)>>,
    commits: HashSet<u32>,
}

/// The lines of the file at `path` in a revision, in order. `version` is the file's content there, and has
/// `line_count` lines. `None` if no commit of the revision has made that version.
pub fn blame(
    source: &SourceHistory,
    revision: usize,
    path: &[u8],
    version: Version,
    line_count: u32,
) -> Result<Option<Vec<BlamedLines>>> {
    let history = &source.history;
    let mut tip = 0;
    while (tip as usize) < history.commits.len() && !source.is_in(revision, tip)? {
        tip += 1;
    }
    let mut origins = Origins { history, files: HashMap::default() };
    let Some(last) = origins.find(tip, &[source.folder, path].concat(), version)? else { return Ok(None) };

    // By commit and row. Children come first, so a change is visited once, with all its lines.
    let mut waiting = BTreeMap::from([(last, vec![Span { target: 0, start: 0, count: line_count }])]);
    let mut blamed = Vec::new();
    while let Some(((commit, row), mut spans)) = waiting.pop_first() {
        let (change, path) = (history.change(row)?, history.key(row)?.path);
        let mut bases: Vec<_> = change.bases.iter().zip(history.commit(commit)?.parents).collect();
        bases.sort_by_key(|(base, _)| base.version != change.version);
        for (base, parent) in bases {
            let old_path = base.old_path.as_deref().unwrap_or(path);
            let is_traceable = old_path.starts_with(source.folder) && !spans.is_empty();
            let has_edits = !change.is_binary || base.version == change.version;
            let Some(old) = base.version.filter(|_| is_traceable && has_edits) else { continue };
            if let Some(origin) = origins.find(parent, old_path, old)? {
                let (kept, added) = split(&spans, &base.edits);
                waiting.entry(origin).or_default().extend(kept);
                spans = added;
            }
        }
        blamed.extend(spans.iter().map(|span| BlamedLines { start: span.target, count: span.count, commit }));
        waiting.retain(|_, spans| !spans.is_empty());
    }
    blamed.retain(|lines| lines.count > 0);
    blamed.sort_unstable_by_key(|lines| lines.start);
    blamed.dedup_by(|next, kept| {
        let is_same = next.commit == kept.commit;
        kept.count += if is_same { next.count } else { 0 };
        is_same
    });
    Ok(Some(blamed))
}

/// Divides lines into those that the older version has, numbered as there, and those that the edits added.
fn split(spans: &[Span], edits: &[Edit]) -> (Vec<Span>, Vec<Span>) {
    // Before each edit and after the last, how many more lines the older version has. It wraps below zero.
    let mut surplus = vec![0_u32];
    for edit in edits {
        surplus.push(surplus[surplus.len() - 1].wrapping_add(edit.removed).wrapping_sub(edit.added));
    }
    let end_of = |edit: &Edit| edit.start.saturating_add(edit.added);
    let (mut kept, mut added) = (Vec::new(), Vec::new());
    for mut rest in spans.iter().copied() {
        while rest.count > 0 {
            let next = edits.partition_point(|edit| end_of(edit) <= rest.start);
            let (is_added, end) = match edits.get(next) {
                Some(edit) if edit.start <= rest.start => (true, end_of(edit)),
                Some(edit) => (false, edit.start),
                None => (false, u32::MAX),
            };
            let count = end.saturating_sub(rest.start).clamp(1, rest.count);
            match is_added {
                true => added.push(Span { count, ..rest }),
                false => kept.push(Span { start: rest.start.wrapping_add(surplus[next]), count, ..rest }),
            }
            rest = Span {
                target: rest.target + count,
                start: rest.start.wrapping_add(count),
                count: rest.count - count,
            };
        }
    }
    (kept, added)
}

impl Origins<'_> {
    /// The commit and row of the change that gave `path` this version, as commit `from` has it.
    fn find(&mut self, from: u32, path: &[u8], version: Version) -> Result<Option<(u32, u32)>> {
        let history = self.history;
        let file = match self.files.entry(path.to_vec()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(FileChanges::read(history, path)?),
        };
        let makers = file.makers.get(&version).map_or(&[][..], Vec::as_slice);
        let makers = &makers[makers.partition_point(|(commit, _)| *commit < from)..];
        let [newest, .., (oldest, _)] = makers else { return Ok(makers.first().copied()) };
        // A revert or a cherry-pick has made the version again, so only the ancestry tells which counts.
        let (mut unvisited, mut visited) = (vec![from], HashSet::default());
        while let Some(commit) = unvisited.pop() {
            if let Some(maker) = makers.iter().find(|(maker, _)| *maker == commit) {
                return Ok(Some(*maker));
            }
            if commit < *oldest && !file.commits.contains(&commit) && visited.insert(commit) {
                unvisited.extend(history.commit(commit)?.parents.iter().rev());
            }
        }
        Ok(Some(*newest))
    }
}

impl FileChanges {
    fn read(history: &History, path: &[u8]) -> Result<Self> {
        let mut file = Self::default();
        for row in history.changes_of(path)? {
            let commit = history.key(row)?.commit;
            file.commits.insert(commit);
            if let Some(version) = history.change(row)?.version {
                file.makers.entry(version).or_default().push((commit, row));
            }
        }
        Ok(file)
    }
}

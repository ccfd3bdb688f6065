//! Parses what `git diff-tree --raw -p -c` prints.
//!
//! Each commit has a header, a raw line for each changed file, and then a patch for each file whose content
//! changed. The raw lines give the paths, and a patch is matched to its raw line by the object ids.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};
use std::ops::ControlFlow;

use bstr::ByteSlice;
use nearmiss_index::history::{Base, Change, Edit, Time, Version};

use super::object::ObjectId;

/// The most text that is kept of one file's diff in one commit.
pub(crate) const MAX_DIFF_BYTES: usize = 32 << 20;

/// A commit, or one of the changes of the commit before it.
pub(crate) enum Event {
    Commit(LoggedCommit),
    Change(LoggedChange),
}

/// A commit's header.
pub(crate) struct LoggedCommit {
    pub id: ObjectId,
    pub parents: Vec<ObjectId>,
    pub committed: Time,
    pub authored: Time,
    pub author: String,
    pub email: String,
    pub message: Vec<u8>,
}

/// One file's diff.
pub(crate) struct LoggedChange {
    pub path: Vec<u8>,
    pub change: Change,
    /// The removed and added lines, without their signs. A merge has none.
    pub text: Vec<u8>,
    /// The lines amount to more than [`MAX_DIFF_BYTES`], so `text` is empty.
    pub is_too_large: bool,
    /// A file became a link or the like, which git prints as a deletion and an addition.
    is_retyped: bool,
}

/// Visits the commits and changes in `output`.
pub(super) fn parse<B>(
    output: &mut dyn BufRead,
    visit: &mut impl FnMut(Event) -> ControlFlow<B>,
) -> io::Result<ControlFlow<B>> {
    // The commit's unfinished changes. A patch that is being read belongs to the first.
    let mut changes = VecDeque::<LoggedChange>::new();
    // Within a hunk, how many lines of the new file come before the next line.
    let mut position = None;
    let (mut line, mut has_patch) = (Vec::new(), false);
    loop {
        let first = output.fill_buf()?.first().copied();
        let mut finished = 0;
        if matches!(first, None | Some(0)) {
            (finished, position, has_patch) = (changes.len(), None, false);
        } else {
            read_line(output, &mut line)?;
            match (&line[..], &mut position, changes.front_mut()) {
                ([b' ' | b'+' | b'-', ..], Some(position), Some(change)) => {
                    change.add_line(&line, position)?
                }
                ([b':', ..], ..) => changes.push_back(LoggedChange::parse(&line).ok_or_else(malformed)?),
                ([b'@', ..], ..) => position = Some(hunk_start(&line).ok_or_else(malformed)?),
                ([b'd', b'i', b'f', b'f', ..], ..) => position = None,
                (_, _, Some(first)) if line.starts_with(b"Binary files ") => first.change.is_binary = true,
                _ => {
                    if let Some(ids) = line.strip_prefix(b"index ") {
                        finished = owner_of_patch(ids, &changes, has_patch).ok_or_else(malformed)?;
                        has_patch = true;
                    }
                }
            }
        }
        let mut flow = changes.drain(..finished).try_for_each(|change| visit(Event::Change(change)));
        if flow.is_continue() && first == Some(0) {
            flow = visit(Event::Commit(LoggedCommit::read(output)?));
        }
        if flow.is_break() || first.is_none() {
            return Ok(flow);
        }
    }
}

pub(super) fn malformed() -> io::Error {
    io::Error::other("git's list of commits is malformed")
}

impl LoggedCommit {
    /// A header begins with a NUL, as no other line does, and a NUL ends each of its fields.
    pub(super) const FORMAT: &str = "--format=%x00%H%x00%P%x00%cd%x00%ad%x00%an%x00%ae%x00%B%x00";

    fn read(output: &mut dyn BufRead) -> io::Result<Self> {
        let mut fields = <[Vec<u8>; 8]>::default();
        for field in &mut fields {
            output.read_until(0, field)?;
            field.pop_if(|last| *last == 0).ok_or_else(malformed)?;
        }
        let [_, id, parents, committed, authored, author, email, message] = fields;
        Ok(Self {
            id: ObjectId::from_hex(id).ok_or_else(malformed)?,
            parents: parents.fields().map(ObjectId::from_hex).collect::<Option<_>>().ok_or_else(malformed)?,
            // Imported histories have commits without a usable date.
            committed: parse_time(&committed).unwrap_or_default(),
            authored: parse_time(&authored).unwrap_or_default(),
            author: author.to_str_lossy().into_owned(),
            email: email.to_str_lossy().into_owned(),
            message,
        })
    }
}

impl LoggedChange {
    /// A raw line has a colon for each parent, the modes and the ids of all versions, a status, and paths.
    fn parse(line: &[u8]) -> Option<Self> {
        let mut columns = line.strip_suffix(b"\n")?.split_str("\t");
        let fields: Vec<&[u8]> = columns.next()?.fields().collect();
        let mut old_paths: Vec<Vec<u8>> = columns.map(unquote).collect();
        let path = old_paths.pop().filter(|path| !path.is_empty())?;
        let parents = line.iter().take_while(|&&byte| byte == b':').count();
        let [old_ids @ .., new_id, status] = fields.get(parents + 1..)? else { return None };
        let bases = old_ids.iter().enumerate().map(|(parent, id)| Base {
            version: version(id),
            old_path: old_paths.get(parent).filter(|old| **old != path).cloned(),
            edits: Vec::new(),
        });
        let change = Change { version: version(new_id), is_binary: false, bases: bases.collect() };
        let is_retyped = *status == b"T";
        (old_ids.len() == parents).then_some(Self {
            path,
            change,
            text: Vec::new(),
            is_too_large: false,
            is_retyped,
        })
    }

    /// Takes in a line of a hunk, which begins with a sign for each parent.
    fn add_line(&mut self, line: &[u8], position: &mut u32) -> io::Result<()> {
        let (signs, text) = line.split_at_checked(self.change.bases.len()).ok_or_else(malformed)?;
        for (base, sign) in self.change.bases.iter_mut().zip(signs).filter(|(_, sign)| **sign != b' ') {
            let is_added = *sign == b'+';
            let goes_on = |edit: &Edit| edit.start + edit.added == *position && (is_added || edit.added == 0);
            if !base.edits.last().is_some_and(goes_on) {
                base.edits.push(Edit { start: *position, removed: 0, added: 0 });
            }
            let edit = base.edits.last_mut().expect("just made");
            *(if is_added { &mut edit.added } else { &mut edit.removed }) += 1;
        }
        *position += u32::from(!signs.contains(&b'-'));
        if matches!(signs, [b'+' | b'-']) && !self.is_too_large {
            self.text.extend_from_slice(text);
            if self.text.len() > MAX_DIFF_BYTES {
                (self.text, self.is_too_large) = (Vec::new(), true);
            }
        }
        Ok(())
    }
}

/// The place among `changes` of the one whose patch has `OLD,OLD..NEW MODE`. With `has_patch`, the first
/// has had a patch already.
fn owner_of_patch(ids: &[u8], changes: &VecDeque<LoggedChange>, has_patch: bool) -> Option<usize> {
    let (old, new) = ids.fields().next()?.split_once_str("..")?;
    let (old, new): (Vec<_>, _) = (old.split_str(",").map(version).collect(), version(new));
    changes.iter().enumerate().position(|(place, LoggedChange { change, is_retyped, .. })| {
        let has_old = change.bases.iter().map(|base| &base.version).eq(&old);
        match (is_retyped, place == 0 && has_patch) {
            (false, false) => has_old && change.version == new,
            (false, true) => false,
            (true, false) => has_old && new.is_none(),
            (true, true) => old == [None] && change.version == new,
        }
    })
}

/// Reads a line, but keeps no more of it than it takes to tell that it is too large.
fn read_line(output: &mut dyn BufRead, line: &mut Vec<u8>) -> io::Result<()> {
    line.clear();
    output.take(MAX_DIFF_BYTES as u64 + 2).read_until(b'\n', line)?;
    if !line.ends_with(b"\n") {
        output.skip_until(b'\n')?;
    }
    Ok(())
}

/// From `@@ -7,2 +9,3 @@`, the number of lines before the hunk in the new file.
fn hunk_start(line: &[u8]) -> Option<u32> {
    let range = line.fields().find_map(|field| field.strip_prefix(b"+"))?;
    let first: u32 = range.split_str(",").next()?.to_str().ok()?.parse().ok()?;
    Some(first.saturating_sub(1))
}

/// `None` for the id of zeros, which stands for a file that is absent.
fn version(hex: &[u8]) -> Option<Version> {
    let id = ObjectId::from_hex(hex)?;
    id.as_bytes().first_chunk().copied().filter(|_| hex.iter().any(|&digit| digit != b'0'))
}

/// Reads `1700000000 +0130`.
fn parse_time(text: &[u8]) -> Option<Time> {
    let (seconds, zone) = text.to_str().ok()?.split_once(' ')?;
    let zone = zone.parse::<i32>().ok().filter(|zone| (-2359..=2359).contains(zone)).unwrap_or(0);
    Some(Time { seconds: seconds.parse().ok()?, offset: (zone / 100 * 60 + zone % 100) * 60 })
}

/// Undoes git's quoting of a path with unusual bytes, which is C's.
fn unquote(path: &[u8]) -> Vec<u8> {
    let [b'"', quoted @ .., b'"'] = path else { return path.to_vec() };
    let (mut bytes, mut plain) = (quoted.iter().copied(), Vec::new());
    while let Some(byte) = bytes.next() {
        plain.push(match (byte == b'\\').then(|| bytes.next()).flatten() {
            None => byte,
            Some(first @ b'0'..=b'3') => {
                bytes.by_ref().take(2).fold(first & 7, |value, digit| value << 3 | digit & 7)
            }
            Some(letter) => b"abtnvfr".find_byte(letter).map_or(letter, |at| at as u8 + 7),
        });
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_paths_and_zones_are_read() {
        assert_eq!(unquote(br#""a\tb\n\"\\ \303\251""#), "a\tb\n\"\\ é".as_bytes());
        assert_eq!(parse_time(b"60 -0130"), Some(Time { seconds: 60, offset: -5400 }));
        assert_eq!(parse_time(b"60 +51800"), Some(Time { seconds: 60, offset: 0 }));
    }
}

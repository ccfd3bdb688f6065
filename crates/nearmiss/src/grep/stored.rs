//! The driver that searches an index's stored text, as it was last synced.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, bail, ensure};
use nearmiss_index::segment::Work;
use nearmiss_index::{BitSet, Part, Snapshot};
use nearmiss_search::exact::Excerpt;
use nearmiss_sources::folder::{path_from, table_path};
use nearmiss_sources::sync::BINARY;
use rayon::prelude::*;

use super::flags::{Binary, Mode, SortKey};
use super::output::Output;
use super::printer::Content;
use super::settings::{Origin, Settings};
use super::worker::Worker;
use crate::terminal::messages::complain;

/// How many files a thread takes at a time.
const STRIDE: usize = 8;

struct File<'a> {
    part: &'a Part,
    row: u32,
    blob: u32,
    /// The segment's candidate blocks; `None` if the file has none of them.
    candidates: Option<&'a BitSet>,
}

pub fn search(snapshot: &Snapshot, settings: &Settings, output: &Output) -> Result<()> {
    check(snapshot, settings)?;
    for fault in snapshot.faults() {
        output.warn_of_partial_answer(fault);
    }
    let plan = settings.plan();
    let parts: Vec<&Part> = snapshot.parts().collect();
    let candidates: Vec<BitSet> =
        parts.par_iter().with_max_len(1).map(|part| plan.candidates_or_all(&part.segment)).collect();

    log::debug!(
        "{} of {} blocks are candidates",
        candidates.iter().map(BitSet::count).sum::<u32>(),
        parts.iter().map(|part| part.segment.block_count()).sum::<u32>()
    );

    let list_part = |(part, candidates)| {
        let mut files = Vec::new();
        if let Err(fault) = list(part, candidates, plan.is_everything(), settings, &mut files) {
            output.warn_of_partial_answer(&fault);
        }
        files
    };
    let mut files: Vec<File> = parts.par_iter().copied().zip(&candidates).flat_map_iter(list_part).collect();
    if let Some(sort) = settings.selection.sort {
        files.sort_by_cached_key(|file| file.path().ok());
        if sort.reverse {
            files.reverse();
        }
    }

    let next = AtomicUsize::new(0);
    let work = || {
        let (mut worker, mut text) = (Worker::new(settings, output), Vec::new());
        while let Some(stride) = files.chunks(STRIDE).nth(next.fetch_add(1, Relaxed)) {
            for file in stride.iter().take_while(|_| !output.is_stopped()) {
                if let Err(fault) = file.search(settings, &mut worker, &mut text) {
                    output.warn_of_partial_answer(&fault);
                }
            }
        }
    };
    rayon::in_place_scope(|scope| {
        (1..settings.threads.min(files.len().div_ceil(STRIDE))).for_each(|_| scope.spawn(|_| work()));
        work();
    });
    log::debug!("{:?}", parts.iter().map(|part| part.segment.work()).sum::<Work>());
    Ok(())
}

const FIX: &str = "run `nearmiss grep` in the folder itself, without --index";

/// Refuses what stored text cannot answer.
pub fn check_flags(settings: &Settings) -> Result<()> {
    ensure!(settings.conversion.is_none(), "--search-zip and --pre need the files on disk; {FIX}");
    ensure!(
        settings.selection.sort.is_none_or(|sort| sort.key == SortKey::Path),
        "an index can be sorted by path only; to sort by time, {FIX}"
    );
    ensure!(!settings.selection.follow, "an index holds no symbolic links to --follow; {FIX}");
    ensure!(
        settings.selection.ignore_files.is_empty(),
        "--ignore-file does not apply to an index; use --glob, or {FIX}"
    );
    Ok(())
}

fn check(snapshot: &Snapshot, settings: &Settings) -> Result<()> {
    check_flags(settings)?;
    for path in &settings.inputs.paths {
        if !holds(snapshot, path)? && snapshot.faults().is_empty() {
            bail!(
                "{}: not in the index; paths begin with a source's name, as `nearmiss list` shows it",
                path.display()
            );
        }
    }
    if settings.reading.binary != Binary::Skip || settings.reads_other_encoding() {
        let count = count_binary_files(snapshot)?;
        if count > 0 {
            complain(format_args!(
                "the answer is partial: the index leaves out {count} binary files; to search them, {FIX}"
            ));
        }
    }
    Ok(())
}

fn holds(snapshot: &Snapshot, wanted: &Path) -> Result<bool> {
    for shard in snapshot.shards() {
        for source in shard.table.sources()? {
            let Ok(inside) = wanted.strip_prefix(source.name) else {
                if Path::new(source.name).starts_with(wanted) {
                    return Ok(true);
                }
                continue;
            };
            let exact = table_path(inside);
            for start in [[&exact[..], b"/"].concat(), exact] {
                let row = shard.table.seek(source.rows.clone(), &start)?;
                if start.is_empty()
                    || row < source.rows.end && path_from(shard.table.path(row)?).starts_with(inside)
                {
                    return Ok(true);
                }
            }
        }
    }
    Ok(false)
}

fn count_binary_files(snapshot: &Snapshot) -> Result<usize> {
    let mut count = 0;
    for table in snapshot.shards().iter().map(|shard| &shard.table) {
        for row in 0..table.row_count() {
            count += usize::from(table.reason_left_out(table.row(row)?)? == Some(BINARY));
        }
    }
    Ok(count)
}

/// Adds the part's files that may match, and those that cannot if the output tells of them.
fn list<'a>(
    part: &'a Part,
    candidates: &'a BitSet,
    wants_all: bool,
    settings: &Settings,
    files: &mut Vec<File<'a>>,
) -> nearmiss_index::Result<()> {
    let holding = part.segment.blobs_among(candidates)?;
    let all = (wants_all || settings.reports_files_without_match())
        .then(|| (0..part.segment.blob_count()).collect());
    for &blob in all.as_ref().unwrap_or(&holding) {
        let may_match = all.is_none() || wants_all || holding.binary_search(&blob).is_ok();
        for &row in part.rows_of(blob)? {
            if part.table.row(row)?.is_in_default_revision() {
                files.push(File { part, row, blob, candidates: may_match.then_some(candidates) });
            }
        }
    }
    Ok(())
}

impl File<'_> {
    fn path(&self) -> nearmiss_index::Result<PathBuf> {
        let table = &self.part.table;
        let path = [table.source(table.row(self.row)?.source)?.name.as_bytes(), b"/", table.path(self.row)?]
            .concat();
        Ok(path_from(&path).into_owned())
    }

    fn search(
        &self,
        settings: &Settings,
        worker: &mut Worker,
        text: &mut Vec<u8>,
    ) -> nearmiss_index::Result<()> {
        let (segment, path) = (&self.part.segment, self.path()?);
        let blob = segment.blob(self.blob)?;
        if !is_selected(settings, &path, blob.text_length.into()) {
            return Ok(());
        }
        let is_plain = !blob.has_nul && !blob.was_decoded;
        match self.candidates {
            _ if settings.mode == Mode::Files => worker.search(&path, Origin::Found, Content::Slice(b"")),
            // ripgrep's treatment of these depends on the size of its reads, so they are read as it would.
            _ if !is_plain => {
                worker.search(&path, Origin::Found, Content::Reader(&mut &segment.raw(self.blob)?[..]))
            }
            None => worker.skip(&path, blob.text_length.into()),
            Some(candidates) => {
                match excerpt(settings) {
                    Some(excerpt) => excerpt.read(segment, &blob, candidates, text)?,
                    None => *text = segment.text(self.blob)?,
                }
                worker.search(&path, Origin::Found, Content::Slice(text));
            }
        }
        Ok(())
    }
}

/// `None` where the output counts bytes, which an excerpt does not keep.
fn excerpt(settings: &Settings) -> Option<Excerpt> {
    let lines = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
    let context = &settings.reading.context;
    (!settings.style.layout.byte_offset && !settings.reporting.stats).then(|| Excerpt {
        before: lines(context.before()),
        after: lines(context.after()),
        keeps_line_numbers: settings.style.line_number || settings.style.colored,
    })
}

/// Applies the paths, globs, types and limits as a walk of the same tree would.
pub fn is_selected(settings: &Settings, path: &Path, size: u64) -> bool {
    let Settings { inputs, selection, filters, .. } = settings;
    let is_under = |start: &Path| {
        path.strip_prefix(start)
            .is_ok_and(|rest| selection.max_depth.is_none_or(|depth| rest.iter().count() <= depth))
    };
    let passes_globs = || {
        let by_glob = filters.globs.matched(path, false);
        let mut folders = path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        !by_glob.is_ignore()
            && (by_glob.is_whitelist() || !filters.types.matched(path, false).is_ignore())
            && (filters.globs.is_empty()
                || !folders.any(|folder| filters.globs.matched(folder, true).is_ignore()))
    };
    let has_no_limits =
        inputs.paths.is_empty() && selection.max_depth.is_none() && selection.max_filesize.is_none();
    if has_no_limits && filters.globs.is_empty() && filters.types.is_empty() {
        return true;
    }
    let is_named = inputs.paths.iter().any(|named| named == path);
    let is_inside = if inputs.paths.is_empty() {
        is_under(Path::new(""))
    } else {
        inputs.paths.iter().any(|start| is_under(start))
    };
    is_named || is_inside && selection.max_filesize.is_none_or(|most| size <= most) && passes_globs()
}

//! A file's lines or a folder's entries, from a path as an agent writes it.

use nearmiss_index::Snapshot;
use nearmiss_search::browse::{self, EntryKind, Error, File, Place, Source, Tree};
use nearmiss_search::ranked::Request;
use nearmiss_sources::catalog::Catalog;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::advised;
use crate::error::ApiError;
use crate::mcp::reply::{Reply, count, heading};

const SUGGESTIONS: usize = 3;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadFile {
    /// repo/path, or repo/path:line to start at that line.
    path: String,
    /// Only if path does not begin with it.
    #[serde(default)]
    repo: String,
    /// A branch or tag.
    #[serde(default)]
    rev: String,
    /// Counts from 1.
    #[serde(default)]
    start_line: u32,
    /// By default, as far as fits.
    #[serde(default)]
    end_line: u32,
}

impl ReadFile {
    pub fn answer(&self, snapshot: &Snapshot, request: Request, reply: &mut Reply) -> Result<(), ApiError> {
        let sources = browse::sources(snapshot, &request, &Catalog::of(snapshot)?)?.sources;
        let typed = self.path.trim().trim_start_matches("./");
        let numbered = typed.rsplit_once(':').and_then(|(path, line)| Some((path, line.parse().ok()?)));
        for (path, line) in [(typed, 1)].into_iter().chain(numbered) {
            let start = if self.start_line == 0 { u32::max(line, 1) } else { self.start_line };
            let end = if self.end_line == 0 { u32::MAX } else { self.end_line };
            if end < start {
                return Err(ApiError::bad_parameter(
                    "end_line is before the first line; raise it or leave it out",
                ));
            }
            // No more lines than this can fit.
            let lines = start..=end.min(start.saturating_add(reply.room() as u32));
            for place in self.places(path, &sources) {
                match browse::file(snapshot, &request, place, lines.clone()) {
                    Err(Error::NoPath { .. }) => {}
                    file => return write_file(&file.map_err(advised)?, reply),
                }
                match browse::tree(snapshot, &request, place) {
                    Err(Error::NoPath { .. }) => {}
                    tree => return tree.map(|tree| write_folder(&tree, start, reply)).map_err(advised),
                }
            }
        }
        Err(missing(snapshot, request, numbered.map_or(typed, |(path, _)| path)))
    }

    /// What a path may mean, the likeliest first. A repository's name can hold slashes.
    fn places<'a>(&'a self, path: &'a str, sources: &'a [Source]) -> Vec<Place<'a>> {
        let place = |repo, path| Place { repo, path, revision: &self.rev };
        let below = |start: &str| path.strip_prefix(start).filter(|it| it.is_empty() || it.starts_with('/'));
        let mut places = Vec::from_iter((!self.repo.is_empty()).then(|| place(&self.repo, path)));
        for source in sources.iter().rev().filter(|it| self.repo.is_empty() || it.name == self.repo) {
            let within = below(&source.name).or_else(|| below(&source.location));
            places.extend(within.map(|within| place(&source.name, within)));
        }
        if let ([only], "") = (sources, self.repo.as_str()) {
            places.push(place(&only.name, if path == "." { "" } else { path }));
        }
        places
    }
}

fn write_file(file: &File, reply: &mut Reply) -> Result<(), ApiError> {
    let (name, length) = (format!("{}/{}", file.repo, file.path), count(file.line_count as usize, "line"));
    if let Some(reason) = &file.left_out {
        return Err(ApiError::not_found(format_args!("{name} is not in the index: {reason}")));
    }
    if file.start_line > file.line_count.max(1) {
        return Err(ApiError::bad_parameter(format_args!("{name} has {length}; lower start_line")));
    }
    let mut labels = vec![length];
    labels.extend(file.revision.as_ref().map(|revision| format!("rev {revision}")));
    reply.note(heading(&file.repo, &file.path, file.start_line, &labels));
    let lines = (file.start_line..).zip(file.text.lines());
    if !reply.add_all(lines.map(|(number, text)| format!("{number}: {text}"))) || file.is_truncated {
        more(file.start_line, reply);
    }
    Ok(())
}

fn write_folder(tree: &Tree, start: u32, reply: &mut Reply) {
    reply.note(format_args!(
        "{}/{} is a folder of {}:",
        tree.repo,
        tree.path,
        count(tree.entries.len(), "name")
    ));
    let entries = tree.entries.iter().skip(start as usize - 1).map(|entry| {
        let slash = if entry.kind == EntryKind::Folder { "/" } else { "" };
        let reason = entry.left_out.as_ref().map(|reason| format!(" (left out: {reason})"));
        format!("{}{slash}{}", entry.name, reason.unwrap_or_default())
    });
    if !reply.add_all(entries) {
        more(start, reply);
    }
}

fn more(start: u32, reply: &mut Reply) {
    let next = start as usize + reply.entries();
    reply.note(format_args!("More: repeat with start_line={next}, or raise max_chars."));
}

fn missing(snapshot: &Snapshot, request: Request, path: &str) -> ApiError {
    let name = path.rsplit('/').next().unwrap_or(path);
    let nearest = [path, name].into_iter().find_map(|query| {
        let found =
            browse::paths(snapshot, &Request { query, limit: SUGGESTIONS, ..request }, Place::default());
        let files = found.ok()?.files.into_iter();
        let names: Vec<_> = files.map(|file| format!("{}/{}", file.repo, file.path)).collect();
        (!names.is_empty()).then(|| format!("did you mean {}?", names.join(" or ")))
    });
    let advice = nearest.unwrap_or_else(|| "give repo/path as search prints it".to_owned());
    ApiError::not_found(format_args!("there is no file {path:?} in the index; {advice}"))
}

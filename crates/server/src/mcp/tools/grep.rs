//! Every matching line, a page at a time.

use std::ops::ControlFlow;

use nearmiss_api::{GrepFile, Line};
use nearmiss_engine::question::{self, Sensitivity};
use nearmiss_engine::{Error, ErrorKind, Reader};
use nearmiss_search::grep::MAX_CONTEXT;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use crate::error::ApiError;
use crate::mcp::reply::{Reply, count, heading};
use crate::parameters::at_most;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Grep {
    /// A regex in ripgrep's syntax, matched within lines.
    #[serde(alias = "pattern")]
    query: String,
    /// Take the query as plain text.
    #[serde(default)]
    literal: bool,
    #[serde(default)]
    ignore_case: bool,
    /// Whole words only.
    #[serde(default)]
    word: bool,
    /// A regex on the repository's name.
    #[serde(default)]
    repo: String,
    /// A file or folder (repo/path, ./path or absolute), a part of a path, or a glob.
    #[serde(default)]
    path: String,
    #[serde(default)]
    lang: String,
    /// A branch or tag.
    #[serde(default)]
    rev: String,
    /// Lines before and after each match.
    #[serde(default)]
    context: usize,
    /// Lines of output to skip.
    #[serde(default)]
    offset: usize,
}

impl Grep {
    /// The tool `grep`.
    pub fn answer(&self, reader: &Reader, reply: &mut Reply) -> Result<(), ApiError> {
        let question = question::Grep {
            regex: !self.literal,
            case: if self.ignore_case { Sensitivity::Insensitive } else { Sensitivity::Sensitive },
            word: self.word,
            context: at_most("context", self.context, MAX_CONTEXT as usize)? as u32,
            repo: self.repo.clone(),
            path: self.path.clone(),
            lang: self.lang.clone(),
            rev: self.rev.clone(),
            ..question::Grep::new(self.query.clone())
        };
        // Warnings come first and are known last, so the page is gathered before it is written.
        let (mut entries, mut to_skip, mut chars, room) = (Vec::new(), self.offset, 0, reply.room());
        // Counted here, since how far a scan has run ahead when it is stopped is a matter of chance.
        let (mut file_count, mut line_count) = (0, 0);
        let gather = |files: Vec<GrepFile>| {
            for file in &files {
                file_count += 1;
                line_count += file.matching_lines();
                let skipped = to_skip.min(file.lines.len());
                to_skip -= skipped;
                for at in skipped..file.lines.len() {
                    let entry = entry(file, at, at == skipped);
                    chars += entry.chars().count();
                    entries.push(entry);
                    if chars > room {
                        return ControlFlow::Break(());
                    }
                }
            }
            ControlFlow::Continue(())
        };
        let summary = reader.grep(&question, std::convert::identity, gather).map_err(advised)?;
        let is_stopped = chars > room;
        reply.warn(summary.coverage.complete, &summary.coverage.warnings);
        reply.refuse_empty_filters(&summary.empty_filters)?;
        if summary.files == 0 {
            reply.note("No line matches. Try ignore_case, fewer filters, or search, which forgives typos.");
            return Ok(());
        }
        let bound = if is_stopped { "at least " } else { "" };
        let (lines, files) = (count(line_count, "line"), count(file_count, "file"));
        reply.note(format_args!("Found {bound}{lines} in {files}."));
        if entries.is_empty() {
            reply.note("None is left at this offset.");
        } else if !reply.add_all(entries) || is_stopped {
            reply.more(self.offset, "narrow with repo, path or lang");
        }
        Ok(())
    }
}

fn entry(file: &GrepFile, at: usize, has_heading: bool) -> String {
    let line = &file.lines[at];
    let matches: Vec<_> = line.matches.iter().map(|mark| mark.start..mark.end).collect();
    let text = Line::short(line.line, line.text.as_bytes(), &matches).text;
    let entry = format!("{}{} {text}", line.line, if matches.is_empty() { '-' } else { ':' });
    if !has_heading {
        return entry;
    }
    let first_match = file.lines[at..].iter().find(|it| !it.matches.is_empty()).unwrap_or(line);
    let revision = file.revisions.first().map(|revision| format!("rev {revision}"));
    format!("{}\n{entry}", heading(&file.repo, &file.path, first_match.line, revision.as_slice()))
}

fn advised(error: Error) -> ApiError {
    match error.kind {
        ErrorKind::BadRegex => {
            ApiError::bad_parameter(format_args!("{error}\nFor plain text, set literal to true."))
        }
        _ => error.into(),
    }
}

#[cfg(test)]
mod tests {
    use nearmiss_engine::Coordinator;
    use nearmiss_search::Access;
    use nearmiss_sources::working::{Cache, WorkingFolder};

    use super::*;
    use crate::mcp::reply::DEFAULT_CHARS;

    /// Other threads would not be lowered when a search needs the cores.
    #[test]
    fn stays_in_the_pool_of_its_scan() {
        let [folder, cache] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        std::fs::write(folder.path().join("file"), "word").unwrap();
        let working = WorkingFolder::of(folder.path(), Cache::at(cache.path().to_owned())).unwrap();
        let snapshot = working.refresh(&Default::default(), None, &Default::default()).unwrap().snapshot;

        let pool = rayon::ThreadPoolBuilder::new().build().unwrap();
        let is_in_pool = |_: &str| pool.current_thread_index().is_some();
        let access = Access { may_see: Some(&is_in_pool), ..Access::default() };
        let reader =
            || Reader::Local { coordinator: Some(Coordinator::new(&snapshot, access, None)), caveat: None };
        let grep: Grep = serde_json::from_str(r#"{"query": "word"}"#).unwrap();
        let mut reply = Reply::new(DEFAULT_CHARS);
        pool.install(|| grep.answer(&reader(), &mut reply)).unwrap();
        assert!(reply.finish().starts_with("Found 1 line"));
    }
}

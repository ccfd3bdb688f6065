//! From a name to its definitions and its uses.

use nearmiss_api::{Definition, Reference, ReferenceFile, ReferenceGroup};
use nearmiss_engine::{Reader, question};
use nearmiss_search::ranked::MAX_DEPTH;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::place::{advised, describe_missing, meanings};
use crate::error::ApiError;
use crate::mcp::reply::{Reply, count, heading};
use crate::parameters::at_most;

const LINES_OF_A_FILE: usize = 5;
const NARROWING: &str = "give repo and path to put what is near there first";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Name {
    /// Such as addPod or Cache.addPod. Filters may follow: repo:NAME path:GLOB lang:go -is:test
    #[serde(alias = "symbol", alias = "query")]
    name: String,
    /// The repository that you are reading, whose results come first.
    #[serde(default)]
    repo: String,
    /// The file that you are reading: repo/path, or its path within repo.
    #[serde(default)]
    path: String,
    /// A branch or tag of repo.
    #[serde(default)]
    rev: String,
    /// Results to skip.
    #[serde(default)]
    offset: usize,
}

/// The tool `find_definition`.
pub fn definitions(asked: &Name, reader: &Reader, reply: &mut Reply) -> Result<(), ApiError> {
    let offset = at_most("offset", asked.offset, MAX_DEPTH.min(reader.max_limit() - 1))?;
    let limit = (offset + reply.capacity()).min(reader.max_limit());
    let question = question::Definitions { limit, ..asked.question(reader, reply)? };
    let found =
        reader.ask(&question).map_err(|error| advised(reader, &question.repo, &question.rev, error))?;
    reply.warn(found.coverage.complete, &found.coverage.warnings);
    reply.refuse_empty_filters(&found.empty_filters)?;
    if found.definitions.is_empty() {
        reply.note("No definition found. Try search, which also finds uses and parts of names.");
        return Ok(());
    }
    let bound = if found.has_more { "more than " } else { "" };
    let (total, correction) =
        (count(found.definitions.len(), "definition"), correction(&found.typed, &found.name));
    reply.note(format_args!("Found {bound}{total}.{correction}"));
    if !reply.add_all(found.definitions.iter().skip(asked.offset).map(definition)) || found.has_more {
        reply.more(
            asked.offset,
            &format!("qualify the name as in Type.name, add a filter such as lang:go, or {NARROWING}"),
        );
    }
    Ok(())
}

/// The tool `find_references`.
pub fn references(asked: &Name, reader: &Reader, reply: &mut Reply) -> Result<(), ApiError> {
    let (limit, offset) = (reply.capacity().min(reader.max_limit()), asked.offset);
    let near = asked.question(reader, reply)?;
    let question::Definitions { name, repo, path, rev, .. } = near.clone();
    let lines = LINES_OF_A_FILE;
    let found = reader.ask(&question::References {
        name,
        repo,
        path,
        rev,
        limit,
        offset,
        lines,
        ..Default::default()
    });
    let found = found.map_err(|error| advised(reader, &near.repo, &near.rev, error))?;
    reply.warn(found.coverage.complete, &found.coverage.warnings);
    reply.refuse_empty_filters(&found.empty_filters)?;
    if found.total_files == 0 {
        reply.note("No use found. Try search, which also finds parts of names.");
        return Ok(());
    }
    let (total, correction) = (count(found.total_files, "file"), correction(&found.typed, &found.name));
    reply.note(format_args!("Found in {total}.{correction}"));
    if let Some(best) = found.definitions.first().filter(|_| asked.offset == 0) {
        let place = heading(&best.location.repo, &best.location.path, best.symbol.line, &[]);
        let others = if found.definitions.len() > 1 { ", and elsewhere: see find_definition" } else { "" };
        reply.note(format_args!("Defined at {place}{others}"));
    }
    if !reply.add_all(found.files.iter().map(uses)) || found.has_more {
        reply.more(asked.offset, NARROWING);
    }
    Ok(())
}

impl Name {
    /// The question, with the file or folder that `path` names. That only orders the answer, so a wrong one gets a note.
    fn question(&self, reader: &Reader, reply: &mut Reply) -> Result<question::Definitions, ApiError> {
        let (mut repo, mut path) = (self.repo.clone(), self.path.clone());
        if !path.is_empty() {
            let mut meanings = meanings(reader, &repo, &path)?.into_iter();
            match meanings.find(|meaning| !matches!(meaning.read(reader, &self.rev, 1, 1), Ok(None))) {
                Some(meaning) => (repo, path) = (meaning.repo, meaning.path),
                None => reply.note(format_args!("Note: {}", describe_missing(reader, &path))),
            }
        }
        Ok(question::Definitions {
            name: self.name.clone(),
            repo,
            path,
            rev: self.rev.clone(),
            ..Default::default()
        })
    }
}

fn correction(typed: &str, name: &str) -> String {
    if typed == name {
        String::new()
    } else if nearmiss_api::is_correction(typed, name) {
        format!(" Corrected: {typed} -> {name}.")
    } else {
        format!(" Looked up as {name}.")
    }
}

fn definition(found: &Definition) -> String {
    let Definition { location, symbol, text, .. } = found;
    let mut labels = vec![symbol.kind.clone()];
    labels.extend(symbol.is_declaration.then(|| "declaration".to_owned()));
    labels.extend(symbol.scope.as_ref().map(|scope| format!("in {scope}")));
    labels.extend((symbol.end_line > symbol.line).then(|| format!("to line {}", symbol.end_line)));
    labels.extend(location.revision.as_ref().map(|revision| format!("rev {revision}")));
    format!("{}\n  {}", heading(&location.repo, &location.path, symbol.line, &labels), text.trim())
}

fn uses(file: &ReferenceFile) -> String {
    let ReferenceFile { location, line_count, lines, .. } = file;
    let mut labels = Vec::from_iter(location.revision.as_ref().map(|revision| format!("rev {revision}")));
    if *line_count > lines.len() {
        labels.push(format!("{} of {line_count} lines; grep shows all", lines.len()));
    }
    let first = lines.first().map_or(1, |first| first.line.line);
    let mut entry = heading(&location.repo, &location.path, first, &labels);
    entry.extend(lines.iter().map(|it| format!("\n{}: {}{}", it.line.line, it.line.text.trim(), doubt(it))));
    entry
}

/// Marks the lines of code that are not known to be uses.
fn doubt(reference: &Reference) -> &'static str {
    match reference.group {
        ReferenceGroup::Uncertain => " [uncertain]",
        ReferenceGroup::Other => " [another thing of this name]",
        ReferenceGroup::Resolved | ReferenceGroup::Definition | ReferenceGroup::Text => "",
    }
}

//! `nearmiss def` and `nearmiss refs`.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use nearmiss_api::{Coverage, Definitions, EmptyFilter, References, is_correction};
use nearmiss_engine::Engine;
use nearmiss_engine::MAX_REFERENCE_LINES;
use nearmiss_engine::question::{self, Question};
use serde::Serialize;

use crate::terminal::call::with_call;
use crate::terminal::messages::{complain, describe_warning};
use crate::terminal::{printable, references};

#[derive(Args)]
pub struct NavigateArguments {
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// How many definitions, or files with references, to show
    #[arg(long, value_name = "N", default_value_t = 200)]
    limit: usize,
    /// Typos are forgiven, and it may be qualified, as in Server.Shutdown. PATH:LINE[:COLUMN] means the name
    /// that stands there. The filters of a search may follow, as in: addPod lang:go -is:test
    #[arg(required = true)]
    name: Vec<String>,
}

impl NavigateArguments {
    /// The name with its filters. Two names are refused, as `nearmiss def main args` may be meant as a search.
    fn text(&self, command: &str, engine: &Engine) -> Result<String> {
        let is_filter = |word: &str| {
            let is_value = |value: &str| !value.is_empty() && !value.starts_with(':');
            word.split_once(':').is_some_and(|(name, value)| !name.contains(['.', '/']) && is_value(value))
        };
        let text = self.name.join(" ");
        ensure!(
            self.name.iter().filter(|word| !is_filter(word)).count() <= 1,
            "{command} takes one name, and filters such as lang:go. To search for these words: nearmiss search {command} {}",
            printable(&text)
        );
        // Editors give absolute paths, and the index knows a working folder's files from its root.
        let inside =
            engine.folder().and_then(|folder| Path::new(&text).strip_prefix(folder.path()).ok()?.to_str());
        Ok(inside.unwrap_or(&text).to_owned())
    }
}

#[derive(Args)]
pub struct ReferencesArguments {
    /// List the subtypes of a type, or the overrides of a method
    #[arg(long)]
    implementations: bool,
    #[command(flatten)]
    navigate: NavigateArguments,
}

/// What the commands' answers have in common.
struct Listing<'a> {
    /// The name as it was typed, without filters.
    typed: &'a str,
    name: &'a str,
    has_more: bool,
    coverage: &'a Coverage,
    empty_filters: &'a [EmptyFilter],
    text: String,
    notes: Vec<String>,
}

/// `nearmiss def`.
pub fn definitions(engine: Engine, arguments: &NavigateArguments) -> Result<ExitCode> {
    let (name, limit) = (arguments.text("def", &engine)?, arguments.limit);
    run(
        engine,
        &question::Definitions { name, limit, ..Default::default() },
        arguments.json,
        list_definitions,
    )
}

/// `nearmiss refs`.
pub fn references(engine: Engine, arguments: &ReferencesArguments) -> Result<ExitCode> {
    let NavigateArguments { json, limit, .. } = arguments.navigate;
    let name = arguments.navigate.text("refs", &engine)?;
    if arguments.implementations {
        return run(
            engine,
            &question::Implementations { name, limit, ..Default::default() },
            json,
            list_definitions,
        );
    }
    let question = question::References { name, limit, lines: MAX_REFERENCE_LINES, ..Default::default() };
    run(engine, &question, json, list_references)
}

fn list_definitions(found: &Definitions, shows_repo: bool) -> Listing<'_> {
    let Definitions { typed, name, has_more, coverage, empty_filters, definitions } = found;
    let text = references::definitions(definitions, shows_repo);
    Listing { typed, name, has_more: *has_more, coverage, empty_filters, text, notes: Vec::new() }
}

fn list_references(found: &References, shows_repo: bool) -> Listing<'_> {
    let (References { typed, name, coverage, empty_filters, .. }, is_terminal) =
        (found, io::stdout().is_terminal());
    let text = if is_terminal {
        references::for_people(found, shows_repo)
    } else {
        references::for_editors(found, shows_repo)
    };
    let is_qualified = typed.trim() != name && !is_correction(typed, name);
    let notes = [
        (!is_terminal).then(|| references::summary(found)),
        references::note_on_unparsed(found, shows_repo),
        (is_qualified && found.definitions.is_empty())
            .then(|| format!("no definition of {typed} was found, so these are all uses of {name}")),
    ];
    let notes = notes.into_iter().flatten().filter(|_| !text.is_empty()).collect();
    let has_more = found.has_more || found.files.iter().any(|file| file.line_count > file.lines.len());
    Listing { typed, name, has_more, coverage, empty_filters, text, notes }
}

fn run<Q: Question<Answer: Serialize>>(
    engine: Engine,
    question: &Q,
    json: bool,
    list: impl Fn(&Q::Answer, bool) -> Listing,
) -> Result<ExitCode> {
    let (found, route) = (with_call(&engine, true, |call| engine.ask(question, call))?, Q::ROUTE);
    let Listing { typed, name, has_more, coverage, empty_filters, text, notes } =
        list(&found, engine.folder().is_none());
    let is_empty = text.is_empty();
    match json {
        true => io::stdout().write_all((serde_json::to_string(&found)? + "\n").as_bytes())?,
        false if io::stdout().is_terminal() => anstream::stdout().write_all(text.as_bytes())?,
        false => io::stdout().write_all(text.as_bytes())?,
    }
    let common = [
        (is_empty && !has_more).then(|| format!("no {route} of {typed} or of a name like it")),
        (!is_empty && is_correction(typed, name))
            .then(|| format!("did you mean {name}? These are its {route}")),
        has_more.then(|| format!("there are more {route}; raise --limit, or use grep -w")),
    ];
    let notes = common.iter().flatten().chain(&notes).chain(empty_filters.iter().map(|empty| &empty.message));
    notes.filter(|_| !json).for_each(|note| complain(printable(note)));
    coverage.warnings.iter().for_each(|warning| complain(describe_warning(coverage.complete, warning)));
    Ok(ExitCode::from(if coverage.complete { u8::from(is_empty && !has_more) } else { 2 }))
}

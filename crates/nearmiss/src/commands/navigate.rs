//! `nearmiss def` and `nearmiss refs`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use nearmiss_api::{Coverage, Definitions, EmptyFilter, Location, Mark, References, is_correction};
use nearmiss_engine::Engine;
use nearmiss_engine::MAX_REFERENCE_LINES;
use nearmiss_engine::question::{self, Question};
use serde::Serialize;

use crate::terminal::call::with_call;
use crate::terminal::messages::{complain, describe_warning};
use crate::terminal::{printable, results};

#[derive(Args)]
pub struct NavigateArguments {
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// How many definitions, or files with references, to show
    #[arg(long, value_name = "N", default_value_t = 100)]
    limit: usize,
    /// Typos are forgiven, and it may be qualified, as in Server.Shutdown. The filters of a search may
    /// follow, as in: addPod lang:go -is:test
    #[arg(required = true)]
    name: Vec<String>,
}

impl NavigateArguments {
    /// The name with its filters. Two names are refused, as `nearmiss def main args` may be meant as a search.
    fn text(&self, command: &str) -> Result<String> {
        let is_filter = |word: &str| {
            word.split_once(':').is_some_and(|(_, value)| !value.is_empty() && !value.starts_with(':'))
        };
        let text = self.name.join(" ");
        ensure!(
            self.name.iter().filter(|word| !is_filter(word)).count() <= 1,
            "{command} takes one name, and filters such as lang:go. To search for these words: nearmiss search {command} {}",
            printable(&text)
        );
        Ok(text)
    }
}

/// What the two commands' answers have in common.
struct Listing<'a> {
    /// The name as it was typed, without filters.
    typed: &'a str,
    name: &'a str,
    has_more: bool,
    coverage: &'a Coverage,
    empty_filters: &'a [EmptyFilter],
    lines: Vec<(&'a Location, u32, &'a str, &'a [Mark])>,
}

/// `nearmiss def`.
pub fn definitions(engine: Engine, arguments: &NavigateArguments) -> Result<ExitCode> {
    let (name, limit) = (arguments.text("def")?, arguments.limit);
    let question = question::Definitions { name, limit, ..Default::default() };
    run(engine, &question, arguments.json, |found: &Definitions| Listing {
        typed: &found.typed,
        name: &found.name,
        has_more: found.has_more,
        coverage: &found.coverage,
        empty_filters: &found.empty_filters,
        lines: found
            .definitions
            .iter()
            .map(|it| (&it.location, it.symbol.line, &*it.text, &*it.matches))
            .collect(),
    })
}

/// `nearmiss refs`.
pub fn references(engine: Engine, arguments: &NavigateArguments) -> Result<ExitCode> {
    let (name, limit) = (arguments.text("refs")?, arguments.limit);
    let question = question::References { name, limit, lines: MAX_REFERENCE_LINES, ..Default::default() };
    run(engine, &question, arguments.json, |found: &References| {
        let lines =
            found.files.iter().flat_map(|file| file.lines.iter().map(move |it| (&file.location, &it.line)));
        Listing {
            typed: &found.typed,
            name: &found.name,
            has_more: found.has_more || found.files.iter().any(|file| file.line_count > file.lines.len()),
            coverage: &found.coverage,
            empty_filters: &found.empty_filters,
            lines: lines.map(|(location, it)| (location, it.line, &*it.text, &*it.matches)).collect(),
        }
    })
}

fn run<Q: Question<Answer: Serialize>>(
    engine: Engine,
    question: &Q,
    json: bool,
    list: impl Fn(&Q::Answer) -> Listing,
) -> Result<ExitCode> {
    let (found, route) = (with_call(&engine, true, |call| engine.ask(question, call))?, Q::ROUTE);
    let Listing { typed, name, has_more, coverage, empty_filters, lines } = list(&found);
    let mut text = String::new();
    if json {
        text = serde_json::to_string(&found)? + "\n";
    } else {
        for (Location { repo, path, .. }, line, content, marks) in &lines {
            let path = results::name(repo, path, engine.folder().is_none());
            let column = marks.first().map_or(0, |mark| mark.start) + 1;
            text += &format!("{path}:{line}:{column}:{}\n", printable(content));
        }
    }
    std::io::stdout().write_all(text.as_bytes())?;
    let notes = [
        (lines.is_empty() && !has_more).then(|| format!("no {route} of {typed} or of a name like it")),
        (!lines.is_empty() && is_correction(typed, name))
            .then(|| format!("did you mean {name}? These are its {route}")),
        (!lines.is_empty() && route == "references" && typed.trim() != name && !is_correction(typed, name))
            .then(|| {
                format!(
                    "these are all uses of {name}, whatever they belong to; the likeliest files come first"
                )
            }),
        has_more.then(|| format!("there are more {route}; raise --limit, or use grep -w")),
    ];
    let notes = notes.iter().flatten().chain(empty_filters.iter().map(|empty| &empty.message));
    notes.filter(|_| !json).for_each(|note| complain(printable(note)));
    coverage.warnings.iter().for_each(|warning| complain(describe_warning(coverage.complete, warning)));
    Ok(ExitCode::from(if coverage.complete { u8::from(lines.is_empty() && !has_more) } else { 2 }))
}

//! Times whole processes of nearmiss, ripgrep and csearch on the same folder and queries.

mod compare;
mod corpus;
mod endurance;
mod options;
mod process;
mod queries;
mod report;
mod syncing;
mod tools;

use std::process::ExitCode;

use anyhow::{Context, Result};

use corpus::Corpus;
use options::Options;
use queries::Query;
use report::{Build, Row};
use tools::{Tool, Tools};

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("nearmiss-bench: {error:#}");
        ExitCode::from(2)
    })
}

fn run() -> Result<ExitCode> {
    let rest = lexopt::Parser::from_args(std::env::args_os().skip(2));
    match std::env::args_os().nth(1).as_ref().and_then(|first| first.to_str()) {
        Some("faults") => return endurance::faults::run(rest),
        Some("soak") => return endurance::soak::run(rest),
        Some("sync") => return syncing::run(rest).map(|()| ExitCode::SUCCESS),
        _ => {}
    }
    let Some(options) = Options::parse(std::env::args_os().skip(1))? else {
        print!("{}", options::HELP);
        return Ok(ExitCode::SUCCESS);
    };
    let queries = queries::load(options.queries.as_deref(), &options.classes)?;
    let corpus = Corpus::new(&options.folder, options.setting)?;
    let temporary = tempfile::tempdir()?;
    let tools = Tools::new(&options, &corpus, options.work.as_deref().unwrap_or(temporary.path()))?;

    eprintln!("reading {}", options.folder.display());
    let text = corpus.warm();
    let builds = [Tool::Nearmiss, Tool::Csearch].into_iter().filter(|&tool| tools.has(tool));
    let builds = builds.map(|tool| build(&tools, tool, options.reuse)).collect::<Result<Vec<_>>>()?;
    println!("{}", report::indexing(&builds, text));

    // Indexing may have pushed some of the text out of the page cache.
    corpus.warm();
    let rows = queries.into_iter().map(|query| measure(&tools, query)).collect::<Result<Vec<_>>>()?;
    if options.detail {
        println!("{}", report::by_query(&rows));
    }
    print!("{}\n{}", report::by_class(&rows), report::verdict(&rows));
    Ok(ExitCode::from(u8::from(rows.iter().any(|row| row.difference.is_some()))))
}

fn build(tools: &Tools, tool: Tool, reuse: bool) -> Result<Build> {
    let index = tools.index(tool);
    let usage = if reuse && index.exists() {
        None
    } else {
        eprintln!("indexing with {}", tool.name());
        Some(process::run(&mut tools.indexing(tool)?)?.usage)
    };
    Ok(Build { tool, usage, bytes: corpus::warm_index(&index) })
}

fn measure(tools: &Tools, query: Query) -> Result<Row> {
    eprintln!("{}: {query}", query.class);
    let time =
        |tool| tools.searching(tool, &query).map(|mut command| process::time(&mut command)).transpose();
    let ours = time(Tool::Nearmiss)?.context("nearmiss was not run")?;
    let ripgrep = time(Tool::Ripgrep)?;
    // Its regex dialect is narrower, which is no reason to lose the other figures.
    let csearch = time(Tool::Csearch).unwrap_or_else(|error| {
        eprintln!("csearch is left out of this query: {error:#}");
        None
    });
    let expected = ripgrep.as_ref().filter(|_| !query.is_typo()).map(|ripgrep| &ripgrep.output[..]);
    Ok(Row {
        lines: expected.map(compare::count_lines),
        difference: expected.and_then(|expected| compare::difference(expected, &ours.output)),
        csearch_missed: expected
            .zip(csearch.as_ref())
            .map(|(expected, csearch)| compare::missed(expected, &csearch.output, &tools.csearch_prefix())),
        nearmiss: ours.seconds,
        ripgrep: ripgrep.map(|timed| timed.seconds),
        csearch: csearch.map(|timed| timed.seconds),
        query,
    })
}

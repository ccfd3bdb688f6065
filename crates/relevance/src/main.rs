//! Judged queries: [`draw`] makes them from repositories, [`score`] measures the ranking on them, and
//! [`fit`] fits its weights to them. [`references`] compares references with a compiler's.

mod draw;
mod fit;
mod judged;
mod references;
mod score;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use lexopt::prelude::*;
use nearmiss_index::{Directory, Snapshot};

const USAGE: &str = "\
usage: nearmiss-relevance draw CLONE...
       nearmiss-relevance score INDEX SET... [--misses] [--everywhere]
       nearmiss-relevance fit INDEX SET... [--output FILE]
       nearmiss-relevance references INDEX SET... [--misses]

draw    Prints judged queries from the history, the definitions and the strings of git working trees.
score   Prints MRR@10 and NDCG@10 by class. --misses lists the queries whose first hit is wrong, and
        --everywhere ignores each query's `within`.
fit     Fits the ranking's weights, and writes them to crates/search/src/rank/weights.txt, or to FILE.

A set has one query a line: {\"class\", \"query\", \"answers\": [{\"repo\", \"path\"}]}. With \"within\", only that
repository is searched.

references prints the precision and recall of the first group of `refs`, by repository. Its sets have one
definition a line: {\"repo\", \"definition\", \"uses\", \"unjudged\"}.";

fn main() -> ExitCode {
    run().map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("nearmiss-relevance: {error:#}");
        ExitCode::from(2)
    })
}

fn run() -> Result<()> {
    let (mut parser, mut paths, mut options) =
        (lexopt::Parser::from_env(), Vec::new(), score::Options::default());
    let mut output = None;
    while let Some(argument) = parser.next()? {
        match argument {
            Value(path) => paths.push(PathBuf::from(path)),
            Long("output") => output = Some(parser.value()?.into()),
            Long("misses") => options.lists_misses = true,
            Long("everywhere") => options.is_everywhere = true,
            Short('h') | Long("help") => {
                println!("{USAGE}");
                return Ok(());
            }
            other => bail!("{}\n{USAGE}", other.unexpected()),
        }
    }
    let open = |index: &PathBuf| Snapshot::open(&Directory::new(index));
    match paths.split_first().map(|(command, rest)| (command.to_str(), rest)) {
        Some((Some("draw"), clones @ [_, ..])) => draw::run(clones),
        Some((Some("score"), [index, sets @ ..])) => score::run(&open(index)?, &judged::read(sets)?, options),
        Some((Some("fit"), [index, sets @ ..])) => fit::run(&open(index)?, &judged::read(sets)?, output),
        Some((Some("references"), [index, sets @ ..])) => {
            references::run(&open(index)?, &judged::read(sets)?, options.lists_misses)
        }
        _ => bail!("{USAGE}"),
    }
}

//! Compares what an agent must read to do a task with the MCP tools, and with ripgrep and `sed`.

mod bugs;
mod callers;
mod checkout;
mod implementations;
mod mcp;
mod transcript;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use fastrand::Rng;
use lexopt::prelude::*;

use self::checkout::{Checkout, Repository};
use self::transcript::Cost;
use crate::harness;
use crate::harness::process::median;

const HELP: &str = "\
Usage: nearmiss-bench agents CLONES [--set test|tuned] [--each N] [--nearmiss PATH] [--verbose]

Does three kinds of task with the MCP tools and with ripgrep, and counts calls and characters. CLONES is where the
repositories of crates/relevance/sets/references/repositories.tsv are, such as 'clones/{owner}+{name}'.

  --set NAME       which of those repositories (default: test, on which nothing is tuned)
  --each N         the most tasks of a kind in one repository (default: 8)
  --nearmiss PATH  the binary to ask (default: the one beside this program)
  --verbose        print each task
";
const SETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../relevance/sets/references");
const SEED: u64 = 1;

/// One task, done both ways.
struct Outcome {
    task: String,
    nearmiss: Cost,
    ripgrep: Cost,
}

type Kind = fn(&mut Checkout, &mut Rng, usize) -> Result<Vec<Outcome>>;

/// Bugs come last, as they check out older commits.
const KINDS: [(&str, Kind); 3] = [
    ("who calls this", callers::run),
    ("what implements this", implementations::run),
    ("where is this bug", bugs::run),
];

pub fn run(mut parser: lexopt::Parser) -> Result<()> {
    let (mut clones, mut set, mut each, mut is_verbose) = (None, "test".to_owned(), 8, false);
    let mut nearmiss = harness::default_binary()?;
    while let Some(arg) = parser.next()? {
        match arg {
            Long("set") => set = parser.value()?.string()?,
            Long("each") => each = parser.value()?.parse()?,
            Long("nearmiss") => nearmiss = std::path::absolute(parser.value()?)?,
            Long("verbose") => is_verbose = true,
            Short('h') | Long("help") => {
                print!("{HELP}");
                return Ok(());
            }
            Value(pattern) if clones.is_none() => clones = Some(pattern.string()?),
            _ => bail!("{}; --help lists the options", arg.unexpected()),
        }
    }
    let clones = clones.context("say where the clones are; --help says more")?;
    let mut outcomes = KINDS.map(|_| Vec::new());
    for repository in Repository::of_set(&PathBuf::from(SETS), &set)? {
        let mut checkout = Checkout::new(repository, &clones, &nearmiss)?;
        for ((kind, run), all) in KINDS.iter().zip(&mut outcomes) {
            for outcome in run(&mut checkout, &mut Rng::with_seed(SEED), each)? {
                if is_verbose {
                    let Outcome { task, nearmiss, ripgrep } = &outcome;
                    println!("{} | {kind} | {task} | {nearmiss:?} | {ripgrep:?}", checkout.repository.name);
                }
                all.push(outcome);
            }
        }
    }
    println!(
        "| Task | Tool | Done | Calls | Characters | Median | In the first call |\n|---|---|--:|--:|--:|--:|--:|"
    );
    for ((kind, _), all) in KINDS.iter().zip(&outcomes) {
        report(kind, "nearmiss", all, |it| &it.nearmiss);
        report(kind, "ripgrep", all, |it| &it.ripgrep);
    }
    Ok(())
}

/// Costs are means over the tasks that both did, since giving up early is cheap.
fn report(kind: &str, tool: &str, all: &[Outcome], side: fn(&Outcome) -> &Cost) {
    let done = all.iter().filter(|it| side(it).is_done).count();
    let costs: Vec<_> = all.iter().filter(|it| it.nearmiss.is_done && it.ripgrep.is_done).map(side).collect();
    let mean =
        |of: fn(&Cost) -> usize| costs.iter().map(|it| of(it)).sum::<usize>() as f64 / costs.len() as f64;
    println!(
        "| {kind} ({} by both) | {tool} | {done} of {} | {:.1} | {:.0} | {:.0} | {:.0} |",
        costs.len(),
        all.len(),
        mean(|it| it.calls),
        mean(|it| it.chars),
        median(costs.iter().map(|it| it.chars as f64).collect()).unwrap_or_default(),
        mean(|it| it.first_chars),
    );
}

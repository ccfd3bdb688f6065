//! Measures nearmiss beside Zoekt, ripgrep and csearch, on the same folder and queries.

mod agreement;
mod chart;
mod cluster;
mod compare;
mod corpus;
mod endurance;
mod options;
mod parts;
mod process;
mod queries;
mod report;
mod server;
mod servers;
mod serving;
mod syncing;
mod tools;

use std::process::ExitCode;

use anyhow::Result;

use options::Options;

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("nearmiss-bench: {error:#}");
        ExitCode::from(2)
    })
}

fn run() -> Result<ExitCode> {
    let rest = lexopt::Parser::from_args(std::env::args_os().skip(2));
    match std::env::args_os().nth(1).as_ref().and_then(|first| first.to_str()) {
        Some("contention") => return serving::contention::run(rest),
        Some("permissions") => return serving::permissions::run(rest),
        Some("cluster") => return cluster::run(rest),
        Some("faults") => return endurance::faults::run(rest),
        Some("soak") => return endurance::soak::run(rest),
        Some("sync") => return syncing::run(rest).map(|()| ExitCode::SUCCESS),
        Some("zoekt") => return agreement::run(rest),
        _ => {}
    }
    let Some(options) = Options::parse(std::env::args_os().skip(1))? else {
        print!("{}", options::HELP);
        return Ok(ExitCode::SUCCESS);
    };
    parts::run(&options)
}

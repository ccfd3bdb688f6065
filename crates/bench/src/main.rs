//! Measurements of nearmiss. Each module but `harness` holds one or two subcommands.

mod agents;
mod agreement;
mod cluster;
mod endurance;
mod folder;
mod harness;
mod limits;
mod peers;
mod serving;
mod syncing;

use std::process::ExitCode;

use anyhow::Result;

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("nearmiss-bench: {error:#}");
        ExitCode::from(2)
    })
}

fn run() -> Result<ExitCode> {
    let rest = lexopt::Parser::from_args(std::env::args_os().skip(2));
    match std::env::args_os().nth(1).as_ref().and_then(|first| first.to_str()) {
        Some("agents") => agents::run(rest).map(|()| ExitCode::SUCCESS),
        Some("contention") => serving::contention::run(rest),
        Some("permissions") => serving::permissions::run(rest),
        Some("cluster") => cluster::run(rest),
        Some("faults") => endurance::faults::run(rest),
        Some("folder") => folder::run(rest).map(|()| ExitCode::SUCCESS),
        Some("limits") => limits::run(rest),
        Some("soak") => endurance::soak::run(rest),
        Some("sync") => syncing::run(rest).map(|()| ExitCode::SUCCESS),
        Some("zoekt") => agreement::run(rest),
        _ => peers::run(std::env::args_os().skip(1)),
    }
}

//! The commands that change an index.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use nearmiss_index::write::Options;
use nearmiss_index::{Directory, Snapshot};
use nearmiss_lang::symbols::Extractor;
use nearmiss_sources::config::Config;
use nearmiss_sources::sync::{self, Outcome, Syncer};

use super::inspect;
use crate::terminal::messages::complain;
use crate::terminal::printable;
use crate::terminal::progress::with_progress;

#[derive(Args, Clone, Copy, Default)]
pub struct SymbolArguments {
    /// Return once exact and typo search work; the next sync finds the definitions
    #[arg(long)]
    defer_symbols: bool,
    /// Find definitions with the quick line rules only; the next sync parses the files
    #[arg(long, conflicts_with = "defer_symbols")]
    defer_parsing: bool,
}

pub fn sync(
    directory: &Directory,
    config: Option<Config>,
    names: &[String],
    symbols: SymbolArguments,
) -> Result<ExitCode> {
    if config.as_ref().is_none_or(|config| config.sources.is_empty()) {
        Snapshot::open_outline(directory)?;
    }
    update(directory, symbols, |syncer| {
        let mut outcomes =
            config.as_ref().map_or(Ok(Vec::new()), |config| syncer.declare(config.declared()))?;
        outcomes.extend(syncer.sync(names)?);
        Ok(outcomes)
    })
}

pub fn remove(directory: &Directory, config: Option<Config>, name: &str) -> Result<ExitCode> {
    ensure!(
        !config.is_some_and(|config| config.sources.iter().any(|source| source.name == name)),
        "the configuration file declares {name:?}; take it out there and run `nearmiss sync`"
    );
    Snapshot::open_outline(directory)?;
    change(directory, |syncer| syncer.remove(name))?;
    Ok(ExitCode::SUCCESS)
}

pub fn compact(directory: &Directory) -> Result<ExitCode> {
    Snapshot::open_outline(directory)?;
    change(directory, |syncer| syncer.compact())?;
    Ok(ExitCode::SUCCESS)
}

pub fn repair(directory: &Directory) -> Result<ExitCode> {
    Snapshot::open_outline(directory)?;
    let synced = update(directory, SymbolArguments::default(), |syncer| {
        syncer.repair()?;
        syncer.sync(&[])
    })?;
    let verified = inspect::verify(directory)?;
    Ok(if verified == ExitCode::SUCCESS { synced } else { verified })
}

pub fn change<T>(
    directory: &Directory,
    change: impl FnMut(&mut Syncer) -> sync::Result<T>,
) -> sync::Result<T> {
    let waits = || complain("waiting for another nearmiss to finish changing this index");
    with_progress(|progress| Syncer::change(directory, &Options::default(), progress, waits, change))
}

/// Publishes the text, reports on each source, and then goes on to the definitions.
pub fn update(
    directory: &Directory,
    symbols: SymbolArguments,
    sync: impl FnMut(&mut Syncer) -> sync::Result<Vec<Outcome>>,
) -> Result<ExitCode> {
    let outcomes = change(directory, sync)?;
    if directory.generation()?.is_some() {
        inspect::report_sync(directory, &outcomes)?;
        if !symbols.defer_symbols {
            let last = if symbols.defer_parsing { Extractor::Lines } else { Extractor::Syntax };
            with_progress(|progress| sync::extract_symbols(directory, last, &Options::default(), progress))?;
        }
    }
    let mut status = ExitCode::SUCCESS;
    for outcome in &outcomes {
        if let Err(error) = &outcome.result {
            complain(printable(format!("{}: {error}", outcome.name)));
            status = ExitCode::from(2);
        }
    }
    Ok(status)
}

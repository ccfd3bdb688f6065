//! The commands that change an index.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use nearmiss_index::write::{Options, Progress, Writer};
use nearmiss_index::{Directory, Snapshot};
use nearmiss_lang::symbols::Extractor;
use nearmiss_sources::catalog::Origin;
use nearmiss_sources::folder::Folder;
use nearmiss_sources::sync::{self, Outcome, Syncer};

use super::inspect;
use crate::arguments::{AddArguments, SymbolArguments};
use crate::grep::complain;
use crate::terminal::progress::with_progress;

pub fn add(directory: &Directory, arguments: AddArguments) -> Result<ExitCode> {
    ensure!(
        arguments.name.is_none() || arguments.sources.len() == 1,
        "--name names one source; add the others separately"
    );
    let describe = |typed: &Path| {
        let path = typed.canonicalize().with_context(|| format!("cannot add {}", typed.display()))?;
        ensure!(
            path.is_dir(),
            "cannot add {}: it is not a folder; add the folder that holds it",
            typed.display()
        );
        let last_part = typed.file_name().or(path.file_name()).unwrap_or_default().to_string_lossy();
        let name = arguments.name.clone().unwrap_or_else(|| last_part.trim_end_matches(".git").to_owned());
        Ok((name, Origin::Folder(Folder { path, no_ignore: arguments.no_ignore, hidden: arguments.hidden })))
    };
    let sources = arguments.sources.iter().map(|typed| describe(Path::new(typed))).collect::<Result<_>>()?;
    update(directory, arguments.symbols, |syncer| syncer.add(sources))
}

pub fn sync(directory: &Directory, names: &[String], symbols: SymbolArguments) -> Result<ExitCode> {
    Snapshot::open(directory)?;
    update(directory, symbols, |syncer| syncer.sync(names))
}

pub fn remove(directory: &Directory, name: &str) -> Result<ExitCode> {
    Snapshot::open(directory)?;
    with_progress(|progress| syncer(directory, progress)?.remove(name))?;
    Ok(ExitCode::SUCCESS)
}

pub fn compact(directory: &Directory) -> Result<ExitCode> {
    Snapshot::open(directory)?;
    with_progress(|progress| syncer(directory, progress)?.compact())?;
    Ok(ExitCode::SUCCESS)
}

pub fn repair(directory: &Directory) -> Result<ExitCode> {
    Snapshot::open(directory)?;
    let synced = update(directory, SymbolArguments::default(), |syncer| {
        syncer.discard_damaged();
        syncer.sync(&[])
    })?;
    let verified = inspect::verify(directory)?;
    Ok(if verified == ExitCode::SUCCESS { synced } else { verified })
}

fn syncer<'a>(directory: &Directory, progress: &'a Progress) -> sync::Result<Syncer<'a>> {
    let wait = || {
        complain("waiting for another nearmiss to finish changing this index");
        true
    };
    Syncer::new(Writer::lock(directory, Options::default(), wait)?.expect("it was told to wait"), progress)
}

/// Publishes the text, reports on each source, and then goes on to the definitions.
fn update(
    directory: &Directory,
    symbols: SymbolArguments,
    change: impl FnOnce(&mut Syncer) -> sync::Result<Vec<Outcome>>,
) -> Result<ExitCode> {
    let outcomes = with_progress(|progress| change(&mut syncer(directory, progress)?))?;
    if directory.generation()?.is_some() {
        inspect::report_sync(&Snapshot::open(directory)?, &outcomes)?;
        if !symbols.defer_symbols {
            let last = if symbols.defer_parsing { Extractor::Lines } else { Extractor::Syntax };
            with_progress(|progress| sync::extract_symbols(directory, last, &Options::default(), progress))?;
        }
    }
    let mut status = ExitCode::SUCCESS;
    for outcome in &outcomes {
        if let Err(error) = &outcome.result {
            complain(format_args!("{}: {error}", outcome.name));
            status = ExitCode::from(2);
        }
    }
    Ok(status)
}

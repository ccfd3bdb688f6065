//! The commands for the working folder's private index.

use std::process::ExitCode;

use anyhow::{Result, bail};
use nearmiss_index::{Directory, Snapshot};
use nearmiss_lang::symbols::Extractor;
use nearmiss_sources::watch::{self, Target, Watcher};

use crate::searched::working::current;
use crate::terminal::messages::complain;
use crate::terminal::printable;
use crate::terminal::progress::with_progress;

pub fn index(parse: bool, in_background: bool) -> Result<ExitCode> {
    let working = current()?;
    if in_background {
        working.update_unasked()?;
    } else {
        with_progress(|progress| {
            working.update(if parse { Extractor::Syntax } else { Extractor::Lines }, progress)
        })?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Runs until it is killed, which is safe at any moment.
pub fn watch(index: Option<Directory>, most_watches: Option<usize>) -> Result<ExitCode> {
    let target = match index {
        Some(directory) => Snapshot::open(&directory).map(|_| Target::Index(directory))?,
        None => {
            let working = current()?;
            working.directory.create()?;
            Target::Working(working)
        }
    };
    Watcher::start(target, most_watches, |notice| complain(printable(notice.to_string()))).wait();
    bail!("the watcher has stopped")
}

/// How searches here learn what has changed, if `directory` is the working folder's index.
pub fn describe_freshness(directory: &Directory) -> Option<String> {
    current().ok().filter(|working| working.directory.root() == directory.root())?;
    Some(match watch::ask(directory) {
        Ok(report) => {
            let walk = report.walked_because.map(|why| format!("; it last walked the folder as {why}"));
            format!(
                "a watcher is running; changes yet to be indexed: {}{}",
                report.changed.len(),
                walk.unwrap_or_default()
            )
        }
        Err(why) => format!("searches walk the folder, as {}", printable(why.to_string())),
    })
}

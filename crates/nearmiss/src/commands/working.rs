//! The working folder's private index.

use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Result, bail};
use nearmiss_index::{Directory, Snapshot};
use nearmiss_lang::symbols::Extractor;
use nearmiss_sources::watch::{self, Target, Watcher};
use nearmiss_sources::working::{Cache, WorkingFolder};

use crate::grep::complain;
use crate::terminal::printable;
use crate::terminal::progress::with_progress;

pub fn current() -> Result<WorkingFolder> {
    Ok(WorkingFolder::of(Path::new("."), Cache::of_user()?)?)
}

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

/// Starts indexing `folder` and does not wait. The search has its answer already, so a failure
/// here is not reported.
pub fn index_in_background(folder: &Path, working: &WorkingFolder) {
    let is_wanted = std::env::var_os("NEARMISS_AUTO_INDEX").is_none_or(|value| value != "0");
    if let Ok(program) = std::env::current_exe()
        && is_wanted
        && working.suits_unasked_update()
    {
        let mut command = Command::new(program);
        command.args(["--index=", "--config=", "index", "--background"]).current_dir(folder);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // A copy of the program may be called `rg`, and Ctrl-C at the prompt is not meant for this.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(
            std::os::unix::process::CommandExt::arg0(&mut command, "nearmiss"),
            0,
        );
        let _ = command.spawn();
    }
}

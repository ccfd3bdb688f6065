//! `nearmiss mcp`: a server for the one coding agent that started it.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use nearmiss_index::{Directory, Snapshot};
use nearmiss_server::{Served, serve_stdio};
use nearmiss_sources::working::{Cache, WorkingFolder};
use tracing_subscriber::filter::LevelFilter;

use super::log;
use crate::searched::working;

pub fn run(index: Option<Directory>, folder: Option<PathBuf>) -> Result<ExitCode> {
    let served = match (index, folder) {
        (Some(_), Some(_)) => bail!("both an index and a folder are named; give one of them"),
        (Some(directory), None) => {
            Snapshot::open(&directory)?;
            Served::Index { directory, poll_interval: None, declared: None }
        }
        (None, Some(folder)) => {
            ensure!(folder.is_dir(), "{} is not a folder; name the one to search", folder.display());
            Served::Working(WorkingFolder::of(&folder, Cache::of_user()?)?)
        }
        (None, None) => {
            // Desktop programs start their servers in such places, whatever the user is working on.
            let here = std::env::current_dir()?;
            ensure!(
                here.parent().is_some() && Some(&here) != std::env::home_dir().as_ref(),
                "this would index all of {}; name the folder to search, as in `nearmiss mcp ~/src/app`",
                here.display()
            );
            Served::Working(working::current()?)
        }
    };
    log::start(LevelFilter::WARN, false);
    serve_stdio(served).context("cannot serve the MCP client on standard input and output")?;
    Ok(ExitCode::SUCCESS)
}

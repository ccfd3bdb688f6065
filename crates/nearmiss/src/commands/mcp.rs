//! `nearmiss mcp`: a server for the one coding agent that started it.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use nearmiss_engine::{Engine, question};
use nearmiss_index::Snapshot;
use nearmiss_server::{Served, serve_folders_on_stdio, serve_stdio};
use nearmiss_sources::working::Cache;
use tracing_subscriber::filter::LevelFilter;

use super::location::Location;
use super::log;
use crate::background::prune_in_background;

/// Serves until the agent closes standard input. A missing index or server is reported at once.
pub fn run(location: &Location, folders: &[PathBuf]) -> Result<ExitCode> {
    log::start(LevelFilter::WARN, false);
    let served = match (&location.server, location.searched()?, folders) {
        (Some(_), _, [_, ..]) => bail!("both a server and a folder are named; give one of them"),
        (None, Some(_), [_, ..]) => bail!("both an index and a folder are named; give one of them"),
        (Some(_), _, []) => {
            let engine = location.engine()?;
            engine.ask(&question::Sources {}, &Default::default())?;
            serve_stdio(Served::Engine(engine.into()))
        }
        (None, Some(directory), []) => {
            Snapshot::open(&directory)?;
            serve_stdio(Served::Index { directory, poll_interval: None, declared: None })
        }
        (None, None, folders) => {
            let named = folders.iter().map(|folder| Ok(Engine::guarded_folder(Some(folder))?.path()));
            let (named, cache) = (named.collect::<Result<_>>()?, Cache::of_user()?);
            prune_in_background(&cache);
            serve_folders_on_stdio(named, cache)
        }
    };
    served.context("cannot serve the MCP client on standard input and output")?;
    Ok(ExitCode::SUCCESS)
}

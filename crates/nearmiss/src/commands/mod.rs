//! What each command does.

mod add;
mod inspect;
mod manual;
mod mcp;
mod navigate;
mod remote;
mod safety;
mod search;
mod serve;
mod storage;
mod token;
mod update;
mod worker;
mod working;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use etcetera::BaseStrategy;
use nearmiss_index::Directory;
use nearmiss_server::access::{Store, store_of};
use nearmiss_sources::config::Config;

pub use self::navigate::NavigateArguments;
pub use self::remote::Remote;
pub use self::search::Searched;
pub use self::serve::ServeArguments;
pub use self::token::TokenCommand;
pub use self::worker::{NatsArguments, WorkerArguments};
pub use self::working::index_in_background;
use crate::arguments::{Arguments, Command, SERVER_VARIABLE};
use crate::grep;

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let config = arguments.config().map(|path| Config::load(&path)).transpose()?;
    let location =
        Location { named: arguments.index(), config, server: arguments.server(), all: arguments.all };
    let can_ask_server = matches!(
        arguments.command,
        Command::Search(_) | Command::Grep { .. } | Command::Def(_) | Command::Refs(_)
    );
    // The variable is a default for searching, and no reason to refuse other commands.
    ensure!(
        can_ask_server || location.server.is_none() || location.server == std::env::var(SERVER_VARIABLE).ok(),
        "--server is only for search, grep, def and refs; run this command on the server's own machine"
    );
    match arguments.command {
        Command::Search(search) => search::run(&location.asked()?, search),
        Command::Interactive => crate::interactive::run(&location.asked()?),
        Command::Completions { shell } => manual::completions(shell),
        Command::ManPages { folder } => manual::man_pages(&folder),
        Command::Def(name) => navigate::definitions(&location.asked()?, &name),
        Command::Refs(name) => navigate::references(&location.asked()?, &name),
        Command::Grep { mut arguments } => {
            let all = arguments.first().is_some_and(|first| first == "--all");
            arguments.drain(..usize::from(all));
            grep::run(arguments, Location { all: all || location.all, ..location }.asked()?)
        }
        Command::Serve(serve) => serve::run(&location, serve),
        Command::Mcp { folder } => mcp::run(location.searched()?, folder),
        Command::Token(token) => token::run(&*location.token_store()?, token),
        Command::Add(add) => add::run(&location.managed()?, add),
        Command::Sync { names, symbols, cluster } => match cluster.connect()? {
            Some(connection) => {
                worker::queue_sync(&connection, &location.managed()?, location.config()?, &names)
            }
            None => update::sync(&location.managed()?, location.config()?, &names, symbols),
        },
        Command::Copy { target } => storage::copy(&location.managed()?, &target),
        Command::Remove { name } => update::remove(&location.managed()?, location.config()?, &name),
        Command::Worker(worker) => worker::run(&location.managed()?, worker),
        Command::Partition { count } => storage::partition(&location.managed()?, count),
        Command::Compact => update::compact(&location.managed()?),
        Command::Verify { repair: true } => update::repair(&location.inspected()?),
        Command::Verify { repair: false } => inspect::verify(&location.inspected()?),
        Command::List { json } => inspect::list(&location.managed()?, json),
        Command::Status { left_out } => inspect::status(&location.inspected()?, left_out),
        Command::Watch { max_watches } => working::watch(location.searched()?, max_watches),
        Command::Index { parse, background } => {
            ensure!(
                location.searched()?.is_none(),
                "`index` is for the working folder's private index; use `sync` for this one"
            );
            working::index(parse, background)
        }
    }
}

/// Which index the command line points at.
struct Location {
    named: Option<PathBuf>,
    config: Option<Config>,
    server: Option<String>,
    all: bool,
}

impl Location {
    fn asked(&self) -> Result<Searched> {
        Ok(match (&self.server, self.searched()?) {
            (Some(_), Some(_)) => {
                bail!("both a server and an index are named; switch one off with --server= or --index=")
            }
            (Some(address), None) => Searched::Server(Remote::new(address)?),
            (None, index) => index.map_or(Searched::Working, Searched::Index),
        })
    }

    /// `None` for the working folder.
    fn searched(&self) -> Result<Option<Directory>> {
        (self.named.is_some() || self.config.is_some() || self.all).then(|| self.managed()).transpose()
    }

    /// The named configuration file, or where nothing is named the working folder's.
    fn config(&self) -> Result<Option<Config>> {
        let found = Path::new("nearmiss.toml");
        if self.config.is_some() || self.named.is_some() || !found.exists() {
            return Ok(self.config.clone());
        }
        let config = Config::load(found)?;
        // It may have come with somebody else's repository.
        ensure!(
            !config.sends_tokens(),
            "nearmiss.toml would send your tokens to the servers that it names; if you trust it, give --config nearmiss.toml"
        );
        ensure!(
            !config.index.as_deref().is_some_and(nearmiss_bucket::is_address),
            "nearmiss.toml would send your code to the bucket that it names; if you trust it, give --config nearmiss.toml"
        );
        Ok(Some(config))
    }

    /// The named index, the configured one, or the user's default one.
    fn managed(&self) -> Result<Directory> {
        if let Some(named) = self.named.clone().or(self.config()?.and_then(|config| config.index)) {
            return Ok(nearmiss_bucket::open(&named)?);
        }
        let folders = etcetera::choose_base_strategy()
            .context("cannot find your home folder; name an index with --index")?;
        Ok(Directory::new(folders.data_dir().join("nearmiss")))
    }

    /// Beside the managed index, even for a server of the working folder.
    fn token_store(&self) -> Result<Arc<dyn Store>> {
        Ok(store_of(&self.managed()?))
    }

    /// Like [`managed`](Self::managed), but the working folder's index for a user who has no other.
    fn inspected(&self) -> Result<Directory> {
        let managed = self.managed()?;
        if self.searched()?.is_some() || managed.generation()?.is_some() {
            return Ok(managed);
        }
        let private = working::current()?.directory;
        Ok(if private.generation()?.is_some() { private } else { managed })
    }
}

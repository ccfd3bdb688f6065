//! Which index the command line points at.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use etcetera::BaseStrategy;
use nearmiss_index::Directory;
use nearmiss_server::access::{Store, store_of};
use nearmiss_sources::config::Config;

use crate::searched::remote::Remote;
use crate::searched::{Searched, working};

// In each command's help these follow its own flags.
#[derive(Args, Default)]
#[command(next_display_order = 100)]
pub struct LocationArguments {
    /// Use the index in this folder or at s3://BUCKET/PREFIX, not the working folder's or your default one [env: NEARMISS_INDEX]
    #[arg(long, value_name = "DIR", global = true)]
    pub index: Option<OsString>,
    /// Take the index and its sources from this file; by default from ./nearmiss.toml, if there is one [env: NEARMISS_CONFIG]
    #[arg(long, value_name = "FILE", global = true)]
    pub config: Option<OsString>,
    /// Ask the nearmiss server at this address: for search, grep, def and refs [env: NEARMISS_SERVER]
    #[arg(long, value_name = "URL", global = true)]
    pub server: Option<OsString>,
    /// Search your default index, not the working folder
    #[arg(long, global = true)]
    pub all: bool,
}

impl LocationArguments {
    /// A typed server overrides the variables that name an index, and a typed index the server's,
    /// which is a default for searching only.
    pub fn default_to_variables(&mut self, is_for_search: bool) {
        let is_named = |name: &Option<OsString>| name.as_ref().is_some_and(|name| !name.is_empty());
        if is_named(&self.server) {
            return;
        }
        if is_for_search && !(self.all || is_named(&self.index) || is_named(&self.config)) {
            self.server = self.server.take().or(std::env::var_os("NEARMISS_SERVER"));
        }
        self.index = self.index.take().or(std::env::var_os("NEARMISS_INDEX"));
        self.config = self.config.take().or(std::env::var_os("NEARMISS_CONFIG"));
    }
}

pub struct Location {
    pub named: Option<PathBuf>,
    pub config: Option<Config>,
    pub server: Option<String>,
    pub all: bool,
}

impl Location {
    /// An empty name is no name, so that `--index=` switches the variable off.
    pub fn new(LocationArguments { index, config, server, all }: LocationArguments) -> Result<Self> {
        let [index, config, server] = [index, config, server].map(|it| it.filter(|name| !name.is_empty()));
        Ok(Self {
            named: index.map(PathBuf::from),
            config: config.map(|path| Config::load(path.as_ref())).transpose()?,
            server: server.map(|url| url.to_string_lossy().into_owned()),
            all,
        })
    }

    pub fn asked(&self) -> Result<Searched> {
        Ok(match (&self.server, self.searched()?) {
            (Some(_), Some(_)) => {
                bail!("both a server and an index are named; switch one off with --server= or --index=")
            }
            (Some(address), None) => Searched::Server(Remote::new(address)?),
            (None, index) => index.map_or(Searched::Working, Searched::Index),
        })
    }

    /// `None` for the working folder.
    pub fn searched(&self) -> Result<Option<Directory>> {
        (self.named.is_some() || self.config.is_some() || self.all).then(|| self.managed()).transpose()
    }

    /// The named configuration file, or where nothing is named the working folder's.
    pub fn config(&self) -> Result<Option<Config>> {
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
    pub fn managed(&self) -> Result<Directory> {
        if let Some(named) = self.named.clone().or(self.config()?.and_then(|config| config.index)) {
            return Ok(nearmiss_bucket::open(&named)?);
        }
        let folders = etcetera::choose_base_strategy()
            .context("cannot find your home folder; name an index with --index")?;
        Ok(Directory::new(folders.data_dir().join("nearmiss")))
    }

    /// Beside the managed index, even for a server of the working folder.
    pub fn token_store(&self) -> Result<Arc<dyn Store>> {
        Ok(store_of(&self.managed()?))
    }

    /// Like [`managed`](Self::managed), but the working folder's index for a user who has no other.
    pub fn inspected(&self) -> Result<Directory> {
        let managed = self.managed()?;
        if self.searched()?.is_some() || managed.generation()?.is_some() {
            return Ok(managed);
        }
        let private = working::current()?.directory;
        Ok(if private.generation()?.is_some() { private } else { managed })
    }
}

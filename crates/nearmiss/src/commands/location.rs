//! Which index the command line points at.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use etcetera::BaseStrategy;
use nearmiss_index::Directory;
use nearmiss_server::access::{Store, store_of};
use nearmiss_sources::config::Config;

use crate::searched::remote::Remote;
use crate::searched::{Searched, working};

pub struct Location {
    pub named: Option<PathBuf>,
    pub config: Option<Config>,
    pub server: Option<String>,
    pub all: bool,
}

impl Location {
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

//! What each command does.

mod inspect;
mod search;
mod update;
mod working;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use nearmiss_index::Directory;

pub use self::working::index_in_background;
use crate::arguments::{Arguments, Command};
use crate::grep;

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let location = Location { named: arguments.index(), all: arguments.all };
    match arguments.command {
        Command::Search(search) => search::run(location.searched()?, search),
        Command::Grep { mut arguments } => {
            let all = arguments.first().is_some_and(|first| first == "--all");
            arguments.drain(..usize::from(all));
            grep::run(arguments, Location { all: all || location.all, ..location }.searched()?)
        }
        Command::Add(add) => update::add(&location.managed()?, add),
        Command::Sync { names, symbols } => update::sync(&location.managed()?, &names, symbols),
        Command::Remove { name } => update::remove(&location.managed()?, &name),
        Command::Compact => update::compact(&location.managed()?),
        Command::Verify { repair: true } => update::repair(&location.inspected()?),
        Command::Verify { repair: false } => inspect::verify(&location.inspected()?),
        Command::List { json } => inspect::list(&location.managed()?, json),
        Command::Status { left_out } => inspect::status(&location.inspected()?, left_out),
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
    all: bool,
}

impl Location {
    /// `None` for the working folder.
    fn searched(&self) -> Result<Option<Directory>> {
        (self.named.is_some() || self.all).then(|| self.managed()).transpose()
    }

    /// The named index, or the user's default one.
    fn managed(&self) -> Result<Directory> {
        if let Some(named) = &self.named {
            ensure!(
                !named.to_string_lossy().contains("://"),
                "{}: an index must be a folder on this machine",
                named.display()
            );
            return Ok(Directory::new(named));
        }
        let folders = etcetera::choose_base_strategy()
            .context("cannot find your home folder; name an index with --index")?;
        Ok(Directory::new(folders.data_dir().join("nearmiss")))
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

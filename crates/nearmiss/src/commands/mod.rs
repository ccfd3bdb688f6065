//! What each command does.

mod add;
mod definition;
mod inspect;
mod location;
mod log;
mod manual;
mod mcp;
mod nats;
mod navigate;
mod safety;
mod search;
mod serve;
mod storage;
mod token;
mod update;
mod worker;
mod working;

use std::process::ExitCode;

use anyhow::{Result, ensure};

pub use self::definition::{Arguments, Command};
use self::location::Location;
pub use self::location::LocationArguments;
pub use self::navigate::ONE_NAME;
use crate::grep;

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let location = Location::new(arguments.location)?;
    ensure!(
        arguments.command.is_a_search() || location.server.is_none(),
        "--server is only for search, grep, def and refs; run this command on the server's own machine"
    );
    match arguments.command {
        Command::Search(search) => search::run(&location.asked()?, search),
        Command::Interactive => crate::interactive::run(&location.asked()?),
        Command::Completions { shell } => manual::completions(shell),
        Command::ManPages { folder } => manual::man_pages(&folder),
        Command::Def(name) => navigate::definitions(&location.asked()?, &name),
        Command::Refs(name) => navigate::references(&location.asked()?, &name),
        Command::Grep { arguments } => grep::run(arguments, location.asked()?),
        Command::Serve(serve) => serve::run(&location, serve),
        Command::Mcp { folder } => mcp::run(location.searched()?, folder),
        Command::Token(token) => token::run(&location.managed()?, token),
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

//! What each command does.

mod add;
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
use nearmiss_sources::config::Config;

use self::location::Location;
pub use self::nats::NatsArguments;
pub use self::navigate::NavigateArguments;
pub use self::serve::ServeArguments;
pub use self::token::TokenCommand;
pub use self::worker::WorkerArguments;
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

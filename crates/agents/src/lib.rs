//! Sets up coding agents to use nearmiss, and undoes that.
//!
//! Each agent gets two *parts*: an entry in its list of MCP servers, and instructions. [`CLIENTS`] says
//! which files hold them. A [`Setup`] lists one [`Step`] for each part, to be previewed and then applied.
//! The *record* remembers what was written, so that a part which the user wrote or edited is left alone.

mod clients;
mod environment;
mod error;
mod files;
mod format;
mod instructions;
mod launch;
mod patch;
mod record;
mod setup;
mod step;

pub use self::clients::{CLIENTS, Client};
pub use self::environment::Environment;
pub use self::error::Error;
pub use self::launch::{Launch, Searched};
pub use self::setup::Setup;
pub use self::step::{Action, Step};

/// The name of the program, and of its entry among an agent's servers.
const NAME: &str = "nearmiss";

type Result<T, E = Error> = std::result::Result<T, E>;

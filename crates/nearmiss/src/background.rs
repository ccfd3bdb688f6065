//! Upkeep of private indexes, which a short command leaves to a process of its own.

use std::path::Path;
use std::process::{Command, Stdio};

use nearmiss_engine::Engine;
use nearmiss_sources::working::{Cache, WorkingFolder};

/// Starts indexing `folder`, and does not wait.
pub fn index_in_background(folder: &Path, working: &WorkingFolder) {
    if allows_background_work() && working.suits_unasked_update() {
        spawn_index("--background", folder);
    }
}

/// Starts writing what the engine's last call left unwritten, if that pays, and does not wait.
pub fn catch_up_in_background(engine: &Engine) {
    if let Some(working) = engine.folder().filter(|_| engine.has_backlog() && allows_background_work()) {
        spawn_index("--background", &working.path());
    }
}

/// Lets the programs that somebody waits for go first. Threads that start later inherit this.
pub fn lower_priority() {
    #[cfg(unix)]
    let _ = rustix::process::nice(10);
}

/// Now and then starts removing dead text from the cache, and does not wait.
pub fn prune_in_background(cache: &Cache) {
    if allows_background_work() && cache.claim_pruning() {
        spawn_index("--prune", cache.root());
    }
}

/// False if the user has turned it off.
pub fn allows_background_work() -> bool {
    std::env::var_os("NEARMISS_AUTO_INDEX").is_none_or(|value| value != "0")
}

/// The search does not depend on this, so a failure is not reported.
fn spawn_index(flag: &str, folder: &Path) {
    let Ok(program) = std::env::current_exe() else { return };
    let mut command = Command::new(program);
    command.args(["--index=", "--config=", "index", flag]).current_dir(folder);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // A copy of the program may be called `rg`, and Ctrl-C at the prompt is not meant for this.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(
        std::os::unix::process::CommandExt::arg0(&mut command, "nearmiss"),
        0,
    );
    let _ = command.spawn();
}

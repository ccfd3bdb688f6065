//! The working folder, and keeping its private index current for searches.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;
use nearmiss_index::Snapshot;
use nearmiss_search::ranked::{Folder, Request};
use nearmiss_sources::folder::table_path;
use nearmiss_sources::working::{Cache, WorkingFolder};

use crate::terminal::progress::with_progress;

pub fn current() -> Result<WorkingFolder> {
    Ok(WorkingFolder::of(Path::new("."), Cache::of_user()?)?)
}

pub fn in_working_folder<T>(
    request: Request,
    ask: impl Fn(&Snapshot, &Request) -> Result<T>,
    is_complete: impl Fn(&T) -> bool,
) -> Result<T> {
    let working = current()?;
    let (path, prefix) = (working.root.join(&working.scope), table_path(&working.scope.join("")));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let request = Request { folder: Some(Folder { name: &name, prefix: &prefix }), ..request };
    let search = || ask(&with_progress(|progress| working.refresh(progress))?.snapshot, &request);
    let found = search()?;
    if is_complete(&found) {
        return Ok(found);
    }
    // The index is only a cache, so damage is mended by making it again.
    working.discard();
    search()
}

/// Starts indexing `folder` and does not wait. The search has its answer already, so a failure
/// here is not reported.
pub fn index_in_background(folder: &Path, working: &WorkingFolder) {
    let is_wanted = std::env::var_os("NEARMISS_AUTO_INDEX").is_none_or(|value| value != "0");
    if let Ok(program) = std::env::current_exe()
        && is_wanted
        && working.suits_unasked_update()
    {
        let mut command = Command::new(program);
        command.args(["--index=", "--config=", "index", "--background"]).current_dir(folder);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // A copy of the program may be called `rg`, and Ctrl-C at the prompt is not meant for this.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(
            std::os::unix::process::CommandExt::arg0(&mut command, "nearmiss"),
            0,
        );
        let _ = command.spawn();
    }
}

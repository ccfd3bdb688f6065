//! Where the clones of remote repositories are kept. They are named by the source's id, so a rename
//! fetches nothing and no name reaches the file system.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::catalog::{Catalog, Origin};
use crate::git::has_history;

const FOLDER: &str = "clones";

pub(super) fn path(index: &Path, source_id: u64) -> PathBuf {
    index.join(FOLDER).join(format!("{source_id}.git"))
}

/// Deletes the clones of sources that are gone, and those with a history that is no longer wanted. What
/// cannot be deleted now is tried again next time.
pub(super) fn sweep(index: &Path, catalog: &Catalog) {
    let repositories = catalog.sources.iter().filter(|source| matches!(source.origin, Origin::Git(_)));
    let keeps_history: HashMap<u64, bool> =
        repositories.map(|it| (it.id, it.origin.keeps_history())).collect();
    for entry in fs::read_dir(index.join(FOLDER)).into_iter().flatten().flatten() {
        let id = entry.file_name().to_str().and_then(|name| name.strip_suffix(".git")?.parse().ok());
        let is_unwanted =
            |id| keeps_history.get(&id).is_none_or(|keeps| !keeps && has_history(&entry.path()));
        if id.is_some_and(is_unwanted) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

//! Where the clones of remote repositories are kept. They are named by the source's id, so a rename
//! fetches nothing and no name reaches the file system.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::catalog::{Catalog, Origin};

const FOLDER: &str = "clones";

pub(super) fn path(index: &Path, source_id: u64) -> PathBuf {
    index.join(FOLDER).join(format!("{source_id}.git"))
}

/// Deletes the clones of sources that are gone. What cannot be deleted now is tried again next time.
pub(super) fn sweep(index: &Path, catalog: &Catalog) {
    let repositories = catalog.sources.iter().filter(|source| matches!(source.origin, Origin::Git(_)));
    let live: HashSet<u64> = repositories.map(|source| source.id).collect();
    for entry in fs::read_dir(index.join(FOLDER)).into_iter().flatten().flatten() {
        let id = entry.file_name().to_str().and_then(|name| name.strip_suffix(".git")?.parse().ok());
        if id.is_some_and(|id| !live.contains(&id)) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

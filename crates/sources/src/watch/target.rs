//! What a watcher keeps current.

use std::collections::BTreeSet;
use std::path::Path;

use nearmiss_index::sidecar::Pass;
use nearmiss_index::write::{Options, Progress};
use nearmiss_index::{Directory, Snapshot};

use super::notice::Notice;
use crate::catalog::{Catalog, Origin};
use crate::folder::Folder;
use crate::sync::{self, Result, Syncer};
use crate::working::{Occasion, WorkingFolder};

/// The index that a watcher updates.
pub enum Target {
    /// All that a working folder's private index covers, which may be an ancestor of the folder.
    Working {
        working: WorkingFolder,
        /// The user asked for a watcher, so exhaustive searches rely on it too.
        is_requested: bool,
    },
    /// An index's folder sources, those added later included.
    Index(Directory),
}

impl Target {
    /// The folders to watch, each with its name.
    pub(super) fn folders(&self) -> Result<Vec<(String, Folder)>> {
        match self {
            Self::Working { working, .. } => Ok(vec![(working.root.display().to_string(), working.folder())]),
            Self::Index(directory) => {
                let sources = Catalog::of(&Snapshot::open_outline(directory)?)?.sources.into_iter();
                let folders = sources.filter_map(|source| match source.origin {
                    Origin::Folder(folder) => Some((source.name, folder.resolved().unwrap_or(folder))),
                    Origin::Git(_) | Origin::Host(_) => None,
                });
                Ok(folders.collect())
            }
        }
    }

    /// Where the watcher itself writes, which it must not watch.
    pub(super) fn written(&self) -> &Path {
        match self {
            Self::Working { working, .. } => working.cache().root(),
            Self::Index(directory) => directory.root(),
        }
    }

    /// Returns whether nothing was left for later.
    pub(super) fn update(
        &self,
        names: &BTreeSet<String>,
        progress: &Progress,
        tell: &dyn Fn(Notice),
    ) -> Result<bool> {
        let directory = match self {
            Self::Working { working, .. } => {
                return working.whole().update_on(Occasion::Watched, progress);
            }
            Self::Index(directory) => directory,
        };
        let sync = |syncer: &mut Syncer| {
            let names: Vec<_> =
                names.iter().filter(|name| syncer.catalog().get(name).is_some()).cloned().collect();
            // An empty list of names would sync every source.
            if names.is_empty() { Ok(Vec::new()) } else { syncer.sync(&names) }
        };
        for outcome in Syncer::change(directory, &Options::default(), progress, || {}, sync)? {
            if let Err(error) = outcome.result {
                tell(Notice::Failed(format!("{}: {error}", outcome.name)));
            }
        }
        sync::build_sidecars(directory, Pass::Combined, &Options::default(), progress).map(|()| true)
    }
}

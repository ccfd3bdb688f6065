//! Finding a file: by its folder, or by a few letters of its path.

use nearmiss_api::{self as api, Entry, EntryKind};
use nearmiss_index::table::file_name;
use nearmiss_search::navigate::{Repository, tree};
use nearmiss_search::{Place, Result, VisibleSnapshot};
use nearmiss_sources::folder::stamp;
use serde::{Deserialize, Serialize};

use super::common::{Question, number};
use crate::call::Need;
use crate::coordinator::Coordinator;
use crate::coordinator::navigate::json::lossy;
use crate::partition::Request;

/// Lists a folder.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Tree {
    /// The source's name.
    pub repo: String,
    /// By default the root.
    #[serde(default)]
    pub path: String,
    /// A branch or tag; by default the repository's own default.
    #[serde(default)]
    pub rev: String,
}

impl Question for Tree {
    type Answer = api::Tree;
    const ROUTE: &'static str = "tree";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        coordinator.fanout().ask_holder(&self.repo, self)
    }

    fn need(&self) -> Need {
        Need::of_path(&self.path)
    }
}

impl Request for Tree {
    const KIND: &'static str = "read_tree";
    type Reply = api::Tree;

    fn run(&self, visible: &VisibleSnapshot) -> Result<api::Tree> {
        let (repository, folder) = (Repository::of(visible, &self.repo, &self.rev)?, &self.path);
        let mut entries: Vec<Entry> = tree::entries(&repository, folder)?.into_iter().map(entry).collect();
        entries.sort_by_cached_key(|entry| (entry.kind, entry.name.to_lowercase()));
        let path = folder.trim_matches('/').to_owned();
        Ok(api::Tree {
            repo: repository.name.to_owned(),
            path,
            revision: repository.revision_name(),
            entries,
        })
    }
}

fn entry((path, found): (&[u8], tree::Entry)) -> Entry {
    let (name, path) = (lossy(file_name(path)), lossy(path));
    let file = Entry { name, path, kind: EntryKind::File, size: None, language: None, left_out: None };
    match found {
        tree::Entry::Folder => Entry { kind: EntryKind::Folder, ..file },
        tree::Entry::File { size, language } => {
            Entry { size: Some(size), language: Some(language.name().to_owned()), ..file }
        }
        tree::Entry::LeftOut { reason, stamp } => {
            let kind = if *stamp == stamp::FOLDER { EntryKind::Folder } else { EntryKind::File };
            Entry { kind, left_out: Some(reason.to_owned()), ..file }
        }
    }
}

/// Finds files by a few letters of their paths.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Paths {
    /// Letters of the path, in order, a mistyped file name, or a place such as `main.go:12`, a stack frame or a link.
    #[serde(default)]
    pub q: String,
    /// By default all.
    #[serde(default)]
    pub repo: String,
    /// A branch or tag; by default the repository's own default.
    #[serde(default)]
    pub rev: String,
    /// How many files to return.
    #[serde(default = "number::<50>")]
    #[cfg_attr(feature = "schema", param(default = 50, maximum = 1000))]
    pub limit: usize,
}

impl Question for Paths {
    type Answer = api::Paths;
    const ROUTE: &'static str = "paths";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        coordinator.paths(&self.q, self.limit, Place { repo: &self.repo, path: "", revision: &self.rev })
    }

    fn empty(&self) -> Option<Self::Answer> {
        Some(Default::default())
    }

    fn warn(answer: &mut Self::Answer, warning: &str) {
        answer.coverage.warn(warning);
    }
}

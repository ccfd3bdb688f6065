//! A file's blame and log, and one commit, from the partition that holds the repository.

use nearmiss_api as api;
use nearmiss_search::history::{SourceHistory, file_log, show};
use nearmiss_search::{Result, VisibleSnapshot};
use serde::{Deserialize, Serialize};

use super::common::{Question, number};
use crate::call::Need;
use crate::coordinator::Coordinator;
use crate::coordinator::history::{blame, json};
use crate::partition::Request;

/// Says which commit last changed each line of a file.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Blame {
    /// The source's name.
    pub repo: String,
    /// From the source's root.
    pub path: String,
    /// A branch or tag; by default the repository's own default, or a working folder's file as it is on disk.
    #[serde(default)]
    pub rev: String,
}

impl Question for Blame {
    type Answer = api::Blame;
    const ROUTE: &'static str = "blame";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        let fanout = coordinator.fanout();
        let blame = match fanout.local().zip(coordinator.working_folder) {
            Some((visible, folder)) => blame::of_working(visible, folder, self)?,
            None => fanout.ask_holder(&self.repo, self)?,
        };
        fanout.warn_of_unsynced_among(|name| name == self.repo);
        Ok(api::Blame { coverage: fanout.coverage(), ..blame })
    }

    fn need(&self) -> Need {
        Need::of_history()
    }
}

impl Request for Blame {
    const KIND: &'static str = "blame";
    type Reply = api::Blame;

    fn run(&self, visible: &VisibleSnapshot) -> Result<api::Blame> {
        blame::of_indexed(visible, self)
    }
}

/// Lists the commits that changed a file, newest first and across renames.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct FileLog {
    /// The source's name.
    pub repo: String,
    /// From the source's root. The file may have been deleted since.
    pub path: String,
    /// A branch or tag; by default the repository's own default.
    #[serde(default)]
    pub rev: String,
    /// How many commits to return.
    #[serde(default = "number::<50>")]
    #[cfg_attr(feature = "schema", param(default = 50, maximum = 1000))]
    pub limit: usize,
    /// How many commits to skip.
    #[serde(default)]
    pub offset: usize,
}

impl Question for FileLog {
    type Answer = api::FileLog;
    const ROUTE: &'static str = "log";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        let fanout = coordinator.fanout();
        let log = fanout.ask_holder(&self.repo, self)?;
        fanout.warn_of_unsynced_among(|name| name == self.repo);
        Ok(api::FileLog { coverage: fanout.coverage(), ..log })
    }

    fn need(&self) -> Need {
        Need::of_history()
    }
}

impl Request for FileLog {
    const KIND: &'static str = "file_log";
    type Reply = api::FileLog;

    fn run(&self, visible: &VisibleSnapshot) -> Result<api::FileLog> {
        let (source, path) = (SourceHistory::of(visible, &self.repo)?, self.path.trim_matches('/'));
        let page = self.offset..self.offset.saturating_add(self.limit);
        let (entries, total_commits) = file_log(&source, source.revision(&self.rev)?, path, page.clone())?;
        let entries = entries.into_iter().map(|entry| api::LogEntry {
            commit: json::commit(&entry.commit),
            change: json::change(entry.change),
        });
        Ok(api::FileLog {
            repo: source.name.to_owned(),
            path: path.to_owned(),
            commits: entries.collect(),
            total_commits,
            has_more: page.end < total_commits,
            coverage: api::Coverage::default(),
        })
    }
}

/// Gives a commit's message, and the lines that it added and removed.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Commit {
    /// The source's name.
    pub repo: String,
    /// The commit's hash, or a beginning of it that no other commit has.
    pub id: String,
}

impl Question for Commit {
    type Answer = api::CommitDiff;
    const ROUTE: &'static str = "commit";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        let fanout = coordinator.fanout();
        let commit = fanout.ask_holder(&self.repo, self)?;
        Ok(api::CommitDiff { coverage: fanout.coverage(), ..commit })
    }

    fn need(&self) -> Need {
        Need::of_history()
    }
}

impl Request for Commit {
    const KIND: &'static str = "read_commit";
    type Reply = api::CommitDiff;

    fn run(&self, visible: &VisibleSnapshot) -> Result<api::CommitDiff> {
        let source = SourceHistory::of(visible, &self.repo)?;
        let (commit, changes, more_changes) = show(&source, &self.id)?;
        Ok(api::CommitDiff {
            repo: source.name.to_owned(),
            commit: json::commit(&commit),
            message: commit.message,
            changes: changes.into_iter().map(json::change).collect(),
            more_changes,
            coverage: api::Coverage::default(),
        })
    }
}

//! What is indexed, and what is left out.

use nearmiss_api as api;
use nearmiss_search::navigate::{Repository, sources};
use nearmiss_search::{Result, VisibleSnapshot};
use nearmiss_sources::folder::stamp;
use serde::{Deserialize, Serialize};

use super::common::{Question, number};
use crate::coordinator::Coordinator;
use crate::coordinator::navigate::json::lossy;
use crate::partition::Request;

/// Lists the sources, with their sizes, freshness and errors.
#[derive(Serialize)]
pub struct Sources {}

impl Question for Sources {
    type Answer = api::Sources;
    const ROUTE: &'static str = "sources";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        coordinator.sources()
    }

    fn empty(&self) -> Option<Self::Answer> {
        Some(Default::default())
    }

    fn warn(answer: &mut Self::Answer, warning: &str) {
        answer.coverage.warn(warning);
    }
}

/// Lists a repository's indexed branches and tags.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Revisions {
    /// The source's name.
    pub repo: String,
}

impl Question for Revisions {
    type Answer = api::Revisions;
    const ROUTE: &'static str = "revisions";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        coordinator.fanout().ask_holder(&self.repo, self)
    }
}

impl Request for Revisions {
    const KIND: &'static str = "list_revisions";
    type Reply = api::Revisions;

    fn run(&self, visible: &VisibleSnapshot) -> Result<api::Revisions> {
        let revisions = Repository::of(visible, &self.repo, "")?.details.revisions;
        let revisions = revisions.into_iter().map(|it| api::Revision { name: it.name, commit: it.commit });
        Ok(api::Revisions { repo: self.repo.clone(), revisions: revisions.collect() })
    }
}

/// Lists a repository's files that are not searched, with the reasons.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct LeftOut {
    /// The source's name.
    pub repo: String,
    /// Only the paths that hold this text in any case, and the folder that it lies in.
    #[serde(default)]
    pub q: String,
    /// How many files to return.
    #[serde(default = "number::<1000>")]
    #[cfg_attr(feature = "schema", param(default = 1000, maximum = 100000))]
    pub limit: usize,
    /// How many files to skip.
    #[serde(default)]
    pub offset: usize,
}

impl Question for LeftOut {
    type Answer = api::LeftOut;
    const ROUTE: &'static str = "left-out";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        coordinator.fanout().ask_holder(&self.repo, self)
    }
}

impl Request for LeftOut {
    const KIND: &'static str = "list_left_out";
    type Reply = api::LeftOut;

    fn run(&self, visible: &VisibleSnapshot) -> Result<api::LeftOut> {
        let mut all = sources::left_out(&Repository::of(visible, &self.repo, "")?)?;
        let wanted = self.q.to_lowercase();
        all.retain(|file| {
            let path = lossy(file.path).to_lowercase();
            path.contains(&wanted) || wanted.strip_prefix(&path).is_some_and(|rest| rest.starts_with('/'))
        });
        let files = all.iter().skip(self.offset).take(self.limit).map(|file| api::LeftOutFile {
            path: lossy(file.path),
            reason: file.reason.to_owned(),
            is_folder: *file.stamp == stamp::FOLDER,
        });
        Ok(api::LeftOut { repo: self.repo.clone(), total: all.len(), files: files.collect() })
    }
}

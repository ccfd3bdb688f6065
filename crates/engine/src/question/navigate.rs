//! From a name to its definitions, its uses and its implementations.

use nearmiss_api as api;
use nearmiss_search::Place;
use nearmiss_search::Result;
use serde::{Deserialize, Serialize};

use super::common::{Question, number};
use crate::call::Need;
use crate::coordinator::navigate::subject::Cursor;
use crate::coordinator::{Coordinator, Page};

/// Finds where a name is defined.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Definitions {
    /// A name, whose typos are forgiven, or `PATH:LINE[:COLUMN]`. Filters may follow, as in `addPod repo:app -is:test`.
    pub name: String,
    /// The repository that is being read: what is near there comes first.
    #[serde(default)]
    pub repo: String,
    /// The file that is being read.
    #[serde(default)]
    pub path: String,
    /// The branch or tag that is being read.
    #[serde(default)]
    pub rev: String,
    /// The line of `path` on which the name stands, from 1. The name is then taken as it is meant there.
    pub line: Option<u32>,
    /// Where on that line, in bytes from 1.
    pub column: Option<u32>,
    /// How many definitions to return.
    #[serde(default = "number::<50>")]
    #[cfg_attr(feature = "schema", param(default = 50, maximum = 1000))]
    pub limit: usize,
}

impl Question for Definitions {
    type Answer = api::Definitions;
    const ROUTE: &'static str = "definitions";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        let place = Place { repo: &self.repo, path: &self.path, revision: &self.rev };
        let cursor = Cursor { place, line: self.line, column: self.column };
        coordinator.definitions(&self.name, self.limit, cursor)
    }

    fn need(&self) -> Need {
        Need::of_query(&self.name)
    }

    fn empty(&self) -> Option<Self::Answer> {
        Some(Default::default())
    }

    fn warn(answer: &mut Self::Answer, warning: &str) {
        answer.coverage.warn(warning);
    }
}

/// Finds where a name stands as a whole word, and tells its uses from the rest.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct References {
    /// A name, whose typos are forgiven, or `PATH:LINE[:COLUMN]`. Filters may follow, as in `addPod repo:app -is:test`.
    pub name: String,
    /// The repository that is being read: what is near there comes first.
    #[serde(default)]
    pub repo: String,
    /// The file that is being read.
    #[serde(default)]
    pub path: String,
    /// The branch or tag that is being read.
    #[serde(default)]
    pub rev: String,
    /// The line of `path` on which the name stands, from 1. The name is then taken as it is meant there.
    pub line: Option<u32>,
    /// Where on that line, in bytes from 1.
    pub column: Option<u32>,
    /// How many files to return.
    #[serde(default = "number::<50>")]
    #[cfg_attr(feature = "schema", param(default = 50, maximum = 1000))]
    pub limit: usize,
    /// How many files to skip.
    #[serde(default)]
    pub offset: usize,
    /// The most lines of one file.
    #[serde(default = "number::<100>")]
    #[cfg_attr(feature = "schema", param(default = 100, maximum = 10000))]
    pub lines: usize,
}

impl Question for References {
    type Answer = api::References;
    const ROUTE: &'static str = "references";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        let place = Place { repo: &self.repo, path: &self.path, revision: &self.rev };
        let cursor = Cursor { place, line: self.line, column: self.column };
        coordinator.references(
            &self.name,
            Page { offset: self.offset, limit: self.limit },
            cursor,
            self.lines,
        )
    }

    fn need(&self) -> Need {
        Need::of_query(&self.name).exhaustive()
    }

    fn empty(&self) -> Option<Self::Answer> {
        Some(Default::default())
    }

    fn warn(answer: &mut Self::Answer, warning: &str) {
        answer.coverage.warn(warning);
    }
}

/// Finds the subtypes of a type, indirect ones too, or the overrides of a method.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Implementations {
    /// A name, whose typos are forgiven, or `PATH:LINE[:COLUMN]`. Filters may follow, as in `addPod repo:app -is:test`.
    pub name: String,
    /// The repository that is being read: what is near there comes first.
    #[serde(default)]
    pub repo: String,
    /// The file that is being read.
    #[serde(default)]
    pub path: String,
    /// The branch or tag that is being read.
    #[serde(default)]
    pub rev: String,
    /// The line of `path` on which the name stands, from 1. The name is then taken as it is meant there.
    pub line: Option<u32>,
    /// Where on that line, in bytes from 1.
    pub column: Option<u32>,
    /// How many implementations to return.
    #[serde(default = "number::<50>")]
    #[cfg_attr(feature = "schema", param(default = 50, maximum = 1000))]
    pub limit: usize,
}

impl Question for Implementations {
    type Answer = api::Definitions;
    const ROUTE: &'static str = "implementations";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        let place = Place { repo: &self.repo, path: &self.path, revision: &self.rev };
        let cursor = Cursor { place, line: self.line, column: self.column };
        coordinator.implementations(&self.name, self.limit, cursor)
    }

    fn need(&self) -> Need {
        Need::of_query(&self.name).exhaustive()
    }

    fn empty(&self) -> Option<Self::Answer> {
        Some(Default::default())
    }

    fn warn(answer: &mut Self::Answer, warning: &str) {
        answer.coverage.warn(warning);
    }
}

//! Ranked search, and help with typing a query.

use std::ops::Not;

use nearmiss_api as api;
use nearmiss_search::query::{Input, Mode, Selection};
use nearmiss_search::{Result, TypedPath, has_regex};
use serde::{Deserialize, Serialize};

use super::common::{Question, flag, number};
use crate::call::Need;
use crate::coordinator::search::Extras;
use crate::coordinator::{Coordinator, Page};

/// Finds code, best first, forgiving typos.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Search {
    /// The query, filters included.
    #[serde(default)]
    #[cfg_attr(feature = "schema", param(required = true))]
    pub q: String,
    /// How many files to return, or commits for `type:commit` and `type:diff`.
    #[serde(default = "number::<20>")]
    #[cfg_attr(feature = "schema", param(default = 20, maximum = 1000))]
    pub limit: usize,
    /// How many of them to skip.
    #[serde(default)]
    pub offset: usize,
    /// Whether hits say what their scores are made of.
    #[serde(default, deserialize_with = "flag")]
    pub explain: bool,
    /// `exact` or `regex`: takes `q` as one string or one regex. Filters at the ends of a regex still apply, and
    /// so do those at the ends of a string that is nowhere as a whole.
    #[cfg_attr(feature = "schema", param(value_type = Option<String>, pattern = "^(exact|regex)?$"))]
    pub mode: Option<Mode>,
    /// `true` or `false`: as `case:yes` or `case:no`, unless `q` has one of these.
    pub case: Option<bool>,
    /// Only the source of this name.
    #[serde(default)]
    pub repo: String,
    /// Only the branch or tag of this name.
    #[serde(default)]
    pub rev: String,
    /// Only the files below this folder.
    #[serde(default)]
    pub folder: String,
    /// Only this language and its dialects, in place of any that `q` asks for.
    #[serde(default)]
    pub lang: String,
    /// Any of `test`, `vendored` and `generated`, with commas between: leaves those files out.
    #[serde(default)]
    pub hide: String,
    /// Whether `total_files` and `facets` count all matching files, which may take much longer than a page.
    /// A language's count then includes its dialects.
    #[serde(default, deserialize_with = "flag", skip_serializing_if = "Not::not")]
    pub count: bool,
}

impl Search {
    /// Whether all the text may have to be read.
    pub fn is_scan(&self) -> bool {
        self.count || self.mode == Some(Mode::Regex) || has_regex(&self.q)
    }

    fn input(&self) -> Input {
        let selection = Selection {
            repo: self.repo.clone(),
            revision: self.rev.clone(),
            folder: self.folder.clone(),
            language: self.lang.clone(),
            hidden: self.hide.split(',').filter(|kind| !kind.is_empty()).map(str::to_owned).collect(),
        };
        Input { mode: self.mode, is_case_sensitive: self.case, selection, ..Input::of(&self.q) }
    }
}

impl Question for Search {
    type Answer = api::Results;
    const ROUTE: &'static str = "search";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        let extras = Extras { explains: self.explain, counts_all: self.count };
        coordinator.search_input(self.input(), Page { offset: self.offset, limit: self.limit }, extras)
    }

    fn need(&self) -> Need {
        if self.input().readings().0.is_history() {
            return Need::of_history();
        }
        let mut need = Need::of_query(&self.q);
        need.is_exhaustive |= self.mode == Some(Mode::Regex);
        need.paths.extend((!self.folder.is_empty()).then(|| TypedPath::new(&self.folder)));
        Need { first_page_of: (self.offset == 0 && self.mode.is_none()).then(|| self.q.clone()), ..need }
    }

    fn empty(&self) -> Option<Self::Answer> {
        Some(api::Results { query: self.q.clone(), ..Default::default() })
    }

    fn warn(answer: &mut Self::Answer, warning: &str) {
        answer.warnings.push(warning.to_owned());
        (answer.complete, answer.total_is_exact) = (false, false);
    }
}

/// Completes the last word of a query.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Suggest {
    /// The query up to the caret.
    #[serde(default)]
    pub q: String,
    /// How many completions to return.
    #[serde(default = "number::<10>")]
    #[cfg_attr(feature = "schema", param(default = 10, maximum = 100))]
    pub limit: usize,
}

impl Question for Suggest {
    type Answer = api::Suggestions;
    const ROUTE: &'static str = "suggest";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        coordinator.suggest(&self.q, self.limit)
    }

    fn need(&self) -> Need {
        Need { is_exhaustive: has_regex(&self.q), ..Need::default() }
    }

    fn empty(&self) -> Option<Self::Answer> {
        Some(Default::default())
    }
}

/// Gives queries of each kind that find something in the index.
#[derive(Serialize)]
pub struct Examples {}

impl Question for Examples {
    type Answer = api::Examples;
    const ROUTE: &'static str = "examples";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        coordinator.examples()
    }

    fn empty(&self) -> Option<Self::Answer> {
        Some(Default::default())
    }
}

//! Ranked search, and help with typing a query.

use nearmiss_api as api;
use nearmiss_search::{Result, has_regex, is_history_query};
use serde::{Deserialize, Serialize};

use super::common::{Question, flag, number};
use crate::call::Need;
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
}

impl Question for Search {
    type Answer = api::Results;
    const ROUTE: &'static str = "search";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        coordinator.search(&self.q, Page { offset: self.offset, limit: self.limit }, self.explain)
    }

    fn need(&self) -> Need {
        if is_history_query(&self.q) {
            return Need::of_history();
        }
        Need { first_page_of: (self.offset == 0).then(|| self.q.clone()), ..Need::of_query(&self.q) }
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

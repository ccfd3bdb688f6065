//! Where a name is defined.

use nearmiss_api::{Definition, Definitions, Line};
use nearmiss_search::navigate::definitions;
use nearmiss_search::query::{Lookup, QualifiedName};
use nearmiss_search::{Place, Result, VisibleSnapshot};
use serde::{Deserialize, Serialize};

use super::json;
use super::lookup::LookupScope;
use crate::coordinator::Coordinator;
use crate::partition::Request;

impl Coordinator<'_> {
    /// Up to `limit` definitions of a name, those near the file `near` first. `text` is the name and any
    /// filters. In `Type.name` and `path::name` the qualifiers only order the answer.
    pub fn definitions(&self, text: &str, limit: usize, near: Place) -> Result<Definitions> {
        let (Lookup { name: typed, filters }, fanout) = (Lookup::parse(text)?, self.fanout());
        let mut request = FindDefinitions {
            name: typed.clone(),
            qualifiers: Vec::new(),
            scope: LookupScope::new(&fanout, &filters, near)?,
            limit: limit.saturating_add(1),
        };
        // A name may hold what looks like a qualifier, so it is first tried whole.
        let (mut found, split) = (fanout.collect(&request)?, QualifiedName::split(&typed));
        if found.is_empty() && split.name != typed {
            (request.name, request.qualifiers) = (split.name, split.qualifiers);
            found = fanout.collect(&request)?;
        }
        if found.is_empty()
            && let Some(meant) = request.scope.correct(&fanout, &request.name, true)?
        {
            // A correction is a term, which lacks the sign that a name may end in.
            for sign in ["", "?", "!"] {
                if found.is_empty() {
                    request.name = format!("{meant}{sign}");
                    found = fanout.collect(&request)?;
                }
            }
        }

        // The sort is stable, and the definitions of one repository are in order already.
        found.sort_by(|a, b| {
            let by_points =
                b.is_within_qualifier.cmp(&a.is_within_qualifier).then(b.points.total_cmp(&a.points));
            by_points.then_with(|| a.definition.location.repo.cmp(&b.definition.location.repo))
        });
        Ok(Definitions {
            typed,
            name: request.name,
            has_more: found.len() > limit,
            empty_filters: if found.is_empty() { fanout.empty_filters(&filters)? } else { Vec::new() },
            coverage: fanout.coverage(),
            definitions: found.into_iter().take(limit).map(|found| found.definition).collect(),
        })
    }
}

/// Asks for a partition's best definitions of a name.
#[derive(Serialize, Deserialize)]
pub struct FindDefinitions {
    name: String,
    qualifiers: Vec<String>,
    scope: LookupScope,
    limit: usize,
}

/// A definition, with what orders it among those of other partitions.
#[derive(Serialize, Deserialize)]
pub struct RankedDefinition {
    is_within_qualifier: bool,
    points: f32,
    definition: Definition,
}

impl Request for FindDefinitions {
    const KIND: &'static str = "find_definitions";
    type Reply = Vec<RankedDefinition>;

    fn run(&self, visible: &VisibleSnapshot) -> Result<Self::Reply> {
        let ranker = self.scope.ranker(visible)?;
        let wanted = QualifiedName { qualifiers: self.qualifiers.clone(), name: self.name.clone() };
        let found = definitions::find(&ranker, &wanted, self.limit).into_iter().map(|found| {
            let (location, symbol) = (json::location(&ranker, &found.file), json::symbol(found.symbol));
            let Line { text, matches, .. } = Line::short(symbol.line, &found.line, &[found.name_in_line]);
            RankedDefinition {
                is_within_qualifier: found.is_within_qualifier,
                points: found.file.points,
                definition: Definition { location, symbol, text, matches },
            }
        });
        Ok(found.collect())
    }
}

//! The files that define a component by their name.

use nearmiss_index::Result;

use super::candidate::Candidate;
use super::retriever::{Candidates, Confirmer, Finding, Retriever, Strategy};
use super::statistics::Statistics;
use crate::component;
use crate::match_class::MatchClass;
use crate::rank::{self, FILE_NAME, Features};
use crate::scoped::ScopedSnapshot;
use crate::visible::VisibleSnapshot;

/// `DatePicker.vue` for `DatePicker`.
pub fn named(name: &str) -> Option<Strategy> {
    let strategy = || Strategy::new("as typed", format!("identifier {name}"), Components(name.to_owned()));
    component::is_component_name(name).then(strategy)
}

#[derive(Clone)]
struct Components(String);

impl Components {
    fn features(&self) -> Features {
        Features::default().with(FILE_NAME, true)
    }
}

impl Retriever for Components {
    fn candidates(&self, scoped: ScopedSnapshot, _: &[Statistics]) -> Candidates {
        let score = self.features().score() + rank::symbol_features(&component::symbol(&self.0)).score();
        let candidates = scoped.map_segments(|segment| {
            let mut candidates = Vec::new();
            for (number, row, blob) in component::files(segment.part, &self.0)? {
                if scoped.scope.admits(segment, number, row)? {
                    let file = Candidate::of_row(scoped, segment, blob, (number, row));
                    candidates.push(Candidate { estimate: file.estimate + score, ..file });
                }
            }
            Ok(candidates)
        });
        Candidates::new(self.clone(), candidates)
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn is_by_content(&self) -> bool {
        false
    }

    fn knows_definitions(&self) -> bool {
        true
    }
}

impl Confirmer for Components {
    fn confirm(&self, _: &VisibleSnapshot, _: &mut Candidate) -> Result<Option<Finding>> {
        let finding = Finding::new(MatchClass::Path, self.features(), 1, Vec::new());
        Ok(Some(Finding { symbol: Some(component::symbol(&self.0)), ..finding }))
    }
}

//! A place in a form that a request can own.

use nearmiss_search::navigate::Repository;
use nearmiss_search::{Place, Result, VisibleSnapshot};
use serde::{Deserialize, Serialize};

/// An owned [`Place`].
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PlaceBuf {
    pub repo: String,
    pub path: String,
    pub revision: String,
}

impl From<Place<'_>> for PlaceBuf {
    fn from(Place { repo, path, revision }: Place) -> Self {
        Self { repo: repo.to_owned(), path: path.to_owned(), revision: revision.to_owned() }
    }
}

impl PlaceBuf {
    /// The borrowed form.
    pub fn as_place(&self) -> Place<'_> {
        Place { repo: &self.repo, path: &self.path, revision: &self.revision }
    }

    /// The place's source, at its revision.
    pub fn repository<'a>(&self, visible: &VisibleSnapshot<'a>) -> Result<Repository<'a>> {
        Repository::of(visible, &self.repo, &self.revision)
    }
}

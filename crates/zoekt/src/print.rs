//! `/print`.

use nearmiss_engine::Reader;
use nearmiss_search::{Error, VisibleSnapshot};
use serde::{Deserialize, Serialize};

use crate::json::Bytes;
use crate::repository::Repository;

/// Asks for a file's bytes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The repository's name.
    #[serde(rename = "r")]
    pub repository: String,
    /// From the repository's root.
    #[serde(rename = "f")]
    pub path: String,
    /// The branch of this name, or else the first of the branches that `branch:` selects.
    #[serde(rename = "b", default)]
    pub branch: String,
}

/// `None` if the caller sees no such file.
pub fn reply(reader: &Reader, request: &Request) -> nearmiss_engine::Result<Option<Bytes>> {
    match reader.coordinator()?.fanout().ask_holder(&request.repository, request) {
        Err(Error::NoRepository(_)) => Ok(None),
        file => Ok(file?),
    }
}

impl nearmiss_engine::Request for Request {
    const KIND: &'static str = "zoekt_print";
    type Reply = Option<Bytes>;

    fn run(&self, visible: &VisibleSnapshot) -> Result<Option<Bytes>, Error> {
        let repository = Repository::all(visible).into_iter().find(|it| it.name == self.repository);
        let file = repository.map(|repository| self.read(&repository)).transpose()?.flatten();
        if file.is_none() {
            visible.require_readable(&self.repository)?;
        }
        Ok(file)
    }
}

impl Request {
    fn read(&self, repository: &Repository) -> nearmiss_index::Result<Option<Bytes>> {
        let revisions = &repository.details().revisions;
        let wanted = match revisions.iter().position(|revision| revision.name == self.branch) {
            Some(revision) => vec![revision],
            None if revisions.is_empty() && self.branch.is_empty() => vec![0],
            None => repository.revisions_like(&self.branch),
        };
        let (table, path, mut versions) = (&repository.shard.table, self.path.as_bytes(), Vec::new());
        for number in repository.seek(path)?..repository.rows.end {
            if repository.path(number)? != path {
                break;
            }
            versions.push((table.revisions(table.row(number)?)?, table.row(number)?.blob()));
        }
        let version = wanted.iter().find_map(|&it| versions.iter().find(|(held, _)| held.contains(it)));
        let stored = version.and_then(|(_, blob)| repository.shard.locate((*blob)?));
        let _reservation = stored.map(|(part, blob)| part.segment.reserve_for(blob)).transpose()?;
        stored.map(|(part, blob)| part.segment.raw(blob).map(Bytes)).transpose()
    }
}

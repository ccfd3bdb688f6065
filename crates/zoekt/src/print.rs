//! `/print`. A repository lies in one shard, so at most one answer has the file.

use nearmiss_index::{Result, Snapshot};
use nearmiss_search::ranked;
use serde::{Deserialize, Serialize};

use crate::Bytes;
use crate::repository::Repository;
use crate::session::Session;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    #[serde(rename = "r")]
    pub repository: String,
    #[serde(rename = "f")]
    pub path: String,
    #[serde(rename = "b", default)]
    pub branch: String,
}

/// The file in the branch of that name, or else in the first of the branches that `branch:` selects.
pub fn answer(snapshot: &Snapshot, asker: &ranked::Request, request: &Request) -> Result<Option<Bytes>> {
    let session = Session::new(snapshot, *asker);
    let found = find(&session, request)?;
    if found.is_none() && asker.may_see.is_none_or(|may_see| may_see(&request.repository)) {
        snapshot.require_source(&request.repository)?;
    }
    Ok(found)
}

fn find(session: &Session, request: &Request) -> Result<Option<Bytes>> {
    let visible = Repository::visible(session);
    let Some(repository) = visible.iter().find(|it| it.name == request.repository) else { return Ok(None) };
    let revisions = &repository.details().revisions;
    let places = match revisions.iter().position(|revision| revision.name == request.branch) {
        Some(place) => vec![place],
        None if revisions.is_empty() && request.branch.is_empty() => vec![0],
        None => repository.revisions_like(&request.branch),
    };
    let (table, path, mut versions) = (&repository.shard.table, request.path.as_bytes(), Vec::new());
    for number in repository.seek(path)?..repository.rows.end {
        if repository.path(number)? != path {
            break;
        }
        versions.push((table.revisions(table.row(number)?)?, table.row(number)?.blob()));
    }
    let version = places.iter().find_map(|&place| versions.iter().find(|(held, _)| held.contains(place)));
    let stored = version.and_then(|(_, blob)| repository.shard.locate((*blob)?));
    stored.map(|(part, blob)| part.segment.raw(blob).map(Bytes)).transpose()
}

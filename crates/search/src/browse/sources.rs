//! What the index holds, how fresh that is, and what it leaves out.

use std::time::{Duration, UNIX_EPOCH};

use foldhash::HashMap;
use nearmiss_index::Snapshot;
use nearmiss_sources::catalog::{self, Catalog, Origin};
use serde::{Deserialize, Serialize};

use super::repository::Repository;
use super::{Coverage, Place, Result, lossy};
use crate::ranked::Request;
use crate::ranked::context::Context;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Sources {
    #[serde(flatten)]
    pub coverage: Coverage,
    /// By name.
    pub sources: Vec<Source>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Source {
    pub name: String,
    /// `folder`, `git`, or `host`, whose repositories are sources of their own.
    pub kind: String,
    pub location: String,
    pub files: u64,
    pub bytes: u64,
    pub left_out: u64,
    pub default_revision: Option<String>,
    pub commit: Option<String>,
    pub revision_count: usize,
    /// When a sync last went well, as in RFC 3339.
    pub last_success: Option<String>,
    /// Why the last sync failed, if it did.
    pub last_error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Revisions {
    pub repo: String,
    /// The default one first. A folder has none.
    pub revisions: Vec<Revision>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Revision {
    pub name: String,
    pub commit: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LeftOut {
    pub repo: String,
    pub total: usize,
    pub files: Vec<LeftOutFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LeftOutFile {
    pub path: String,
    pub reason: String,
}

pub fn sources(snapshot: &Snapshot, request: &Request, catalog: &Catalog) -> Result<Sources> {
    let context = Context::new(snapshot, request);
    let stored = Repository::all(&context).map(|found| found.map(|found| (found.stored.id, found)));
    let stored: HashMap<u64, Repository> = stored.collect::<Result<_>>()?;
    let mut sources = Vec::new();
    for listed in &catalog.sources {
        let name = request.folder.map_or(&*listed.name, |folder| folder.name);
        if request.may_see.is_none_or(|may_see| may_see(name)) {
            let mut source = Source::of(name, listed);
            if let Some(repository) = stored.get(&listed.id) {
                source.measure(repository, context.folder())?;
            }
            sources.push(source);
        }
    }
    Ok(Sources { coverage: Coverage::of(&context), sources })
}

pub fn revisions(snapshot: &Snapshot, request: &Request, repo: &str) -> Result<Revisions> {
    let repository = Repository::of(&Context::new(snapshot, request), Place { repo, ..Place::default() })?;
    let revisions = repository.details.revisions.into_iter();
    let revisions = revisions.map(|revision| Revision { name: revision.name, commit: revision.commit });
    Ok(Revisions { repo: repo.to_owned(), revisions: revisions.collect() })
}

/// The request's page of the files, of any revision, whose text is not in the index.
pub fn left_out(snapshot: &Snapshot, request: &Request, repo: &str) -> Result<LeftOut> {
    let repository = Repository::of(&Context::new(snapshot, request), Place { repo, ..Place::default() })?;
    let (table, mut all) = (&repository.shard.table, Vec::new());
    for row in repository.rows_starting(b"")? {
        if let Some(reason) = table.reason_left_out(table.row(row)?)? {
            all.push((repository.path(row)?, reason));
        }
    }
    all.dedup();
    let page = all.iter().skip(request.offset).take(request.limit);
    let files = page.map(|(path, reason)| LeftOutFile { path: lossy(path), reason: (*reason).to_owned() });
    Ok(LeftOut { repo: repo.to_owned(), total: all.len(), files: files.collect() })
}

impl Source {
    fn of(name: &str, listed: &catalog::Source) -> Self {
        let kind = match listed.origin {
            Origin::Folder(_) => "folder",
            Origin::Git(_) => "git",
            Origin::Host(_) => "host",
        };
        let time = |seconds| humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(seconds));
        Self {
            name: name.to_owned(),
            kind: kind.to_owned(),
            location: listed.origin.location(),
            last_success: listed.last_success.map(|seconds| time(seconds).to_string()),
            last_error: listed.last_error.clone(),
            ..Self::default()
        }
    }

    fn measure(&mut self, repository: &Repository, folder: &[u8]) -> Result<()> {
        let (rows, revisions) = (repository.rows_starting(b"")?, &repository.details.revisions);
        (self.default_revision, self.revision_count) = (repository.revision_name(), revisions.len());
        self.commit = revisions.first().map(|default| default.commit.clone());
        if let Some(folder) = folder.strip_suffix(b"/") {
            self.location = format!("{}/{}", self.location, lossy(folder));
            for row in rows.clone() {
                match repository.shard.table.row(row)?.blob().and_then(|blob| repository.shard.locate(blob)) {
                    Some((part, blob)) => self.bytes += u64::from(part.segment.blob(blob)?.text_length),
                    None => self.left_out += 1,
                }
            }
        } else {
            (self.bytes, self.left_out) = (repository.stored.text_bytes, repository.stored.left_out.into());
        }
        self.files = rows.len() as u64 - self.left_out;
        Ok(())
    }
}

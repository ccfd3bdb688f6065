//! One source that the asker may see, at one revision.

use std::ops::Range;

use bstr::ByteSlice;
use nearmiss_index::table::{Row, SourceDetails};
use nearmiss_index::{Shard, Snapshot};

use super::{Error, Place, Result};
use crate::ranked::context::Context;

pub struct Repository<'a> {
    pub name: &'a str,
    pub snapshot: &'a Snapshot,
    pub shard: &'a Shard,
    pub shard_number: usize,
    pub stored: nearmiss_index::table::Source<'a>,
    pub details: SourceDetails,
    /// A place in the details' revisions.
    pub revision: usize,
    /// What every stored path begins with, in a subfolder of an indexed folder.
    folder: &'a [u8],
}

impl<'a> Repository<'a> {
    /// At their default revisions.
    pub fn all(context: &Context<'a>) -> impl Iterator<Item = Result<Self>> {
        visible(context).map(|(shard, place, name)| Self::at(context, shard, place, name))
    }

    pub fn of(context: &Context<'a>, wanted: Place) -> Result<Self> {
        let found = visible(context).find(|(.., name)| *name == wanted.repo);
        let Some((shard, place, name)) = found else {
            if context.request.may_see.is_none_or(|may_see| may_see(wanted.repo)) {
                context.snapshot.require_source(wanted.repo)?;
            }
            return Err(Error::NoRepository(wanted.repo.to_owned()));
        };
        let mut repository = Self::at(context, shard, place, name)?;
        if !matches!(wanted.revision, "" | "HEAD") {
            let revisions = &repository.details.revisions;
            let named = revisions.iter().position(|revision| revision.name == wanted.revision);
            let by_commit = || revisions.iter().position(|revision| revision.commit == wanted.revision);
            repository.revision = named.or_else(by_commit).ok_or_else(|| Error::NoRevision {
                repo: name.to_owned(),
                revision: wanted.revision.to_owned(),
            })?;
        }
        Ok(repository)
    }

    fn at(context: &Context<'a>, shard_number: usize, place: u32, name: &'a str) -> Result<Self> {
        let shard = &context.snapshot.shards()[shard_number];
        let stored = shard.table.source(place)?;
        let details = shard.table.details(&stored)?;
        Ok(Self {
            name,
            snapshot: context.snapshot,
            shard,
            shard_number,
            stored,
            details,
            revision: 0,
            folder: context.folder(),
        })
    }

    /// `None` for a folder.
    pub fn revision_name(&self) -> Option<String> {
        self.details.revisions.get(self.revision).map(|revision| revision.name.clone())
    }

    /// Whether a row of this source is in the revision.
    pub fn holds(&self, row: &Row) -> nearmiss_index::Result<bool> {
        match self.revision {
            0 => Ok(row.is_in_default_revision()),
            revision => Ok(self.shard.table.revisions(row)?.contains(revision)),
        }
    }

    pub fn path(&self, row: u32) -> nearmiss_index::Result<&'a [u8]> {
        Ok(self.shard.table.path(row)?.strip_prefix(self.folder).unwrap_or_default())
    }

    /// The rows, of all revisions, whose paths begin with `start`.
    pub fn rows_starting(&self, start: &[u8]) -> nearmiss_index::Result<Range<u32>> {
        self.shard.table.rows_starting(self.stored.rows.clone(), &[self.folder, start].concat())
    }

    /// The stored spelling of a path as it was shown, which differs if it is not UTF-8.
    pub fn spelling_of(&self, shown: &str) -> Result<Vec<u8>> {
        let shown = shown.trim_matches('/');
        if let Some((start, _)) = shown.split_once(char::REPLACEMENT_CHARACTER) {
            let depth = shown.split('/').count();
            for row in self.rows_starting(start.as_bytes())? {
                let path = self.path(row)?;
                let path = &path[..path.find_iter("/").nth(depth - 1).unwrap_or(path.len())];
                if path.to_str_lossy() == shown {
                    return Ok(path.to_vec());
                }
            }
        }
        Ok(shown.into())
    }

    /// The number of a file's row.
    pub fn find(&self, shown: &str) -> Result<u32> {
        let path = self.spelling_of(shown)?;
        for row in self.rows_starting(&path)? {
            if self.path(row)? != path {
                break;
            }
            if self.holds(self.shard.table.row(row)?)? {
                return Ok(row);
            }
        }
        Err(self.lacks("file", shown))
    }

    pub fn lacks(&self, kind: &str, path: &str) -> Error {
        Error::NoPath { repo: self.name.to_owned(), kind: kind.to_owned(), path: path.to_owned() }
    }
}

/// Each with its shard and its place there.
fn visible<'a>(context: &Context<'a>) -> impl Iterator<Item = (usize, u32, &'a str)> {
    context.sources.iter().enumerate().flat_map(|(shard, sources)| {
        (0..).zip(sources).filter_map(move |(place, source)| Some((shard, place, source.as_ref()?.name)))
    })
}

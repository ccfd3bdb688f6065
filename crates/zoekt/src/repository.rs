//! The sources that the asker may see. Nothing else in this crate reaches a source but through these.

use std::ops::Range;
use std::sync::OnceLock;

use nearmiss_index::table::{Source, SourceDetails};
use nearmiss_index::{Result, Shard};
use nearmiss_sources::catalog::{self, Origin};
use nearmiss_sources::git::link_to;
use serde::{Deserialize, Serialize};

use crate::query::Flag;
use crate::session::Session;

/// How much text Zoekt puts in a shard, which its limits are stated for.
const SHARD_BYTES: u64 = 100 << 20;

pub struct Repository<'a> {
    pub name: &'a str,
    pub shard: &'a Shard,
    pub shard_number: usize,
    pub rows: Range<u32>,
    pub stored: Source<'a>,
    /// What every stored path begins with, in a subfolder of an indexed folder.
    folder: &'a [u8],
    details: OnceLock<SourceDetails>,
    session: &'a Session<'a>,
}

/// Go templates for links to the code host; empty if there is none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Links {
    pub file: String,
    pub line: String,
}

impl<'a> Repository<'a> {
    /// In order of name.
    pub fn visible(session: &'a Session<'a>) -> Vec<Self> {
        let mut visible = Vec::new();
        for (shard_number, shard) in session.snapshot.shards().iter().enumerate() {
            for stored in session.tolerate(shard.table.sources()).unwrap_or_default() {
                let (name, folder) = session
                    .asker
                    .folder
                    .map_or((stored.name, &[][..]), |folder| (folder.name, folder.prefix));
                if session.asker.may_see.is_none_or(|may_see| may_see(name))
                    && let Some(rows) =
                        session.tolerate(shard.table.rows_starting(stored.rows.clone(), folder))
                {
                    let details = OnceLock::new();
                    visible.push(Self { name, shard, shard_number, rows, stored, folder, details, session });
                }
            }
        }
        visible.sort_by_key(|repository| repository.name);
        visible
    }

    pub fn details(&self) -> &SourceDetails {
        let read = || self.session.tolerate(self.shard.table.details(&self.stored)).unwrap_or_default();
        self.details.get_or_init(read)
    }

    pub fn listed(&self) -> Option<&'a catalog::Source> {
        self.session.catalog().get(self.stored.name)
    }

    /// Only a code host tells these.
    pub fn has(&self, flag: Flag) -> bool {
        let Some(Origin::Git(git)) = self.listed().map(|source| &source.origin) else { return false };
        git.found_on.is_some_and(|member| match flag {
            Flag::Archived => member.is_archived,
            Flag::Fork => member.is_fork,
            Flag::Public => member.is_public,
        })
    }

    pub fn path(&self, row: u32) -> Result<&'a [u8]> {
        Ok(self.shard.table.path(row)?.strip_prefix(self.folder).unwrap_or_default())
    }

    /// The first row whose path is not before `path`.
    pub fn seek(&self, path: &[u8]) -> Result<u32> {
        self.shard.table.seek(self.rows.clone(), &[self.folder, path].concat())
    }

    /// The places of the revisions that `branch:` selects.
    pub fn revisions_like(&self, part: &str) -> Vec<usize> {
        if part == "HEAD" {
            return vec![0];
        }
        let revisions = self.details().revisions.iter().enumerate();
        revisions.filter(|(_, revision)| revision.name.contains(part)).map(|(place, _)| place).collect()
    }

    /// How many shards Zoekt would make of it.
    pub fn shard_count(&self) -> u64 {
        self.stored.text_bytes.div_ceil(SHARD_BYTES).max(1)
    }

    pub fn links(&self) -> Links {
        let details = self.details();
        let links = link_to(details, 0, b"", None).and_then(|root| {
            let start = root.strip_suffix(&format!("{}/", details.revisions.first()?.commit))?;
            let file = [start, "{{.Version}}/{{.Path}}"].concat();
            Some(Links { file, line: "#L{{.LineNumber}}".to_owned() })
        });
        links.unwrap_or_default()
    }
}

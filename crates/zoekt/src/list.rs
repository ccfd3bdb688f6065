//! `/api/list`.

use std::collections::BTreeMap;

use nearmiss_engine::Reader;
use nearmiss_index::FORMAT_VERSION;
use nearmiss_search::VisibleSnapshot;
use nearmiss_sources::catalog::timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::find::Finder;
use crate::gather::gather;
use crate::query::{Flag, Query, looks_like_regex};
use crate::repository::{Links, Repository};

/// The values of `Field`.
const AS_LIST: i64 = 0;
const AS_MAP: i64 = 2;

/// Keys are in lower case, as [`read_request`](crate::read_request) leaves them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    /// If empty, every repository matches.
    #[serde(rename = "q")]
    pub query: String,
    /// The shape of the reply.
    #[serde(rename = "opts")]
    pub options: Options,
}

/// The options of a listing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Whether the reply is a list or a map.
    pub field: i64,
}

/// A matching repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    id: u64,
    name: String,
    url: String,
    links: Links,
    /// Names and commits.
    branches: Vec<(String, String)>,
    flags: BTreeMap<String, String>,
    has_symbols: bool,
    /// Seconds since 1970.
    synced: u64,
    shards: u64,
    files: u64,
    bytes: u64,
}

impl Request {
    /// A guess, without parsing the query, at whether it may read much of the text.
    pub fn is_costly(&self) -> bool {
        looks_like_regex(&self.query)
    }

    fn parse(&self) -> Result<Query> {
        match self.options.field {
            AS_LIST | AS_MAP => Query::parse(&self.query),
            other => Err(Error::BadValue { filter: "Field", choices: "0 or 2", typed: other.to_string() }),
        }
    }
}

impl nearmiss_engine::Request for Request {
    const KIND: &'static str = "zoekt_list";
    type Reply = Result<Vec<Entry>, String>;

    fn run(&self, visible: &VisibleSnapshot) -> nearmiss_search::Result<Self::Reply> {
        let list = |query: Query| {
            let finder =
                Finder { visible, patterns: &query.patterns, repositories: &Repository::all(visible) };
            finder.matching(&query.tree).map(Entry::of).collect()
        };
        Ok(self.parse().map(list).map_err(|error| error.to_string()))
    }
}

/// The repositories in which the query matches, as Zoekt lists them.
pub fn reply(reader: &Reader, request: &Request) -> nearmiss_engine::Result<Value> {
    let gathered = gather(reader, request, || request.parse().map(drop))?;
    let crashes = u8::from(gathered.is_incomplete || gathered.was_stopped);
    let mut entries = gathered.answers.concat();
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    let (listed, mapped) = entries.split_at(if request.options.field == AS_MAP { 0 } else { entries.len() });
    let listed: Vec<Value> = listed.iter().map(Entry::in_full).collect();
    let mapped: BTreeMap<u64, Value> = mapped.iter().map(|entry| (entry.id, entry.in_brief())).collect();
    let stats = stats(entries.len(), &entries);
    Ok(json!({ "List": { "Repos": listed, "ReposMap": mapped, "Crashes": crashes, "Stats": stats } }))
}

/// Lines are not counted, and an index's bytes are shared with sources that the caller may not see.
fn stats(repositories: usize, entries: &[Entry]) -> Value {
    let sum = |of: fn(&Entry) -> u64| entries.iter().map(of).sum::<u64>();
    json!({
        "Repos": repositories,
        "Shards": sum(|entry| entry.shards),
        "Documents": sum(|entry| entry.files),
        "ContentBytes": sum(|entry| entry.bytes),
        "IndexBytes": 0,
        "NewLinesCount": 0,
        "DefaultBranchNewLinesCount": 0,
        "OtherBranchesNewLinesCount": 0,
    })
}

impl Entry {
    fn of(repository: &Repository) -> Self {
        let (details, listed) = (repository.details(), repository.listed());
        let flags = [("archived", Flag::Archived), ("fork", Flag::Fork), ("public", Flag::Public)];
        let flags = flags.into_iter().filter(|(_, flag)| repository.has(*flag));
        let url = details.url.as_deref().filter(|url| url.starts_with("http")).unwrap_or_default();
        let url = &nearmiss_sources::git::without_credentials(url);
        Self {
            id: repository.stored.id,
            name: repository.name.to_owned(),
            url: url.strip_suffix(".git").unwrap_or(url).to_owned(),
            links: repository.links(),
            branches: details.revisions.iter().map(|it| (it.name.clone(), it.commit.clone())).collect(),
            flags: flags.map(|(name, _)| (name.to_owned(), "1".to_owned())).collect(),
            has_symbols: repository.shard.parts.iter().any(|part| part.has_symbols()),
            synced: listed.and_then(|source| source.last_success).unwrap_or(0),
            shards: repository.shard_count(),
            files: repository.rows.len() as u64,
            bytes: repository.stored.text_bytes,
        }
    }

    fn branches(&self) -> Value {
        self.branches.iter().map(|(name, commit)| json!({ "Name": name, "Version": commit })).collect()
    }

    fn in_brief(&self) -> Value {
        json!({ "HasSymbols": self.has_symbols, "Branches": self.branches(), "IndexTimeUnix": self.synced })
    }

    fn in_full(&self) -> Value {
        let synced = timestamp(self.synced);
        let repository = json!({
            "ID": self.id,
            "Name": self.name,
            "URL": self.url,
            "Branches": self.branches(),
            "FileURLTemplate": self.links.file,
            "LineFragmentTemplate": self.links.line,
            "RawConfig": self.flags,
            "HasSymbols": self.has_symbols,
            // The rest is as Zoekt gives it when it is unset.
            "CommitURLTemplate": "",
            "IndexOptions": "",
            "LatestCommitDate": "0001-01-01T00:00:00Z",
            "Metadata": null,
            "Rank": 0,
            "Source": "",
            "SubRepoMap": {},
            "TenantID": 0,
            "Tombstone": false,
        });
        let metadata = json!({
            "IndexTime": synced,
            "IndexFormatVersion": FORMAT_VERSION,
            "IndexFeatureVersion": FORMAT_VERSION,
            "IndexMinReaderVersion": FORMAT_VERSION,
            "ZoektVersion": concat!("nearmiss ", env!("CARGO_PKG_VERSION")),
            "ID": self.id.to_string(),
            "LanguageMap": {},
            "PlainASCII": false,
        });
        json!({ "Repository": repository, "IndexMetadata": metadata, "Stats": stats(0, std::slice::from_ref(self)) })
    }
}

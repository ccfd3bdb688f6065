//! What an index's sources are and how their last syncs went. It is stored in the manifest.

use std::time::{SystemTime, UNIX_EPOCH};

use nearmiss_index::Snapshot;
use serde::{Deserialize, Serialize};

use crate::folder::Folder;
use crate::sync::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    /// In order of name.
    pub sources: Vec<Source>,
    /// The last id given out; ids are never used twice.
    last_id: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub id: u64,
    pub name: String,
    pub origin: Origin,
    /// Seconds since 1970.
    pub last_success: Option<u64>,
    /// Why the last sync failed, if it did.
    pub last_error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Origin {
    Folder(Folder),
}

impl Origin {
    /// A path or an address, without credentials.
    pub fn location(&self) -> String {
        match self {
            Self::Folder(folder) => folder.path.display().to_string(),
        }
    }
}

impl Catalog {
    pub fn of(snapshot: &Snapshot) -> Result<Self> {
        match snapshot.catalog() {
            "" => Ok(Self::default()),
            json => serde_json::from_str(json).map_err(Error::UnknownCatalog),
        }
    }

    pub(crate) fn encode(&self) -> String {
        serde_json::to_string(self).expect("a catalog is plain data")
    }

    pub fn get(&self, name: &str) -> Option<&Source> {
        self.place_of(name).ok().map(|place| &self.sources[place])
    }

    /// Like [`get`](Self::get), with an error that suggests the name that was meant.
    pub fn require(&self, name: &str) -> Result<&Source> {
        self.get(name).ok_or_else(|| {
            let names = self.sources.iter().map(|source| &source.name);
            let closest = names.min_by_key(|other| strsim::damerau_levenshtein(name, other));
            let suggestion = closest.filter(|other| strsim::damerau_levenshtein(name, other) <= 3).cloned();
            Error::UnknownSource { name: name.to_owned(), suggestion }
        })
    }

    pub(crate) fn new_source(&mut self, name: String, origin: Origin) -> Source {
        self.last_id += 1;
        Source { id: self.last_id, name, origin, last_success: None, last_error: None }
    }

    pub(crate) fn put(&mut self, source: Source) {
        match self.place_of(&source.name) {
            Ok(place) => self.sources[place] = source,
            Err(place) => self.sources.insert(place, source),
        }
    }

    fn place_of(&self, name: &str) -> std::result::Result<usize, usize> {
        self.sources.binary_search_by(|source| source.name.as_str().cmp(name))
    }
}

pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_secs())
}

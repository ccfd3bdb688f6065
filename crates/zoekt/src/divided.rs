//! The same questions, put to each partition of a cluster.

use nearmiss_index::Snapshot;
use nearmiss_search::partitions::ask_each;
use nearmiss_search::ranked::Request;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{list, print, search};

#[derive(Serialize, Deserialize)]
pub enum Question {
    Search(search::Request),
    List(list::Request),
    Print(print::Request),
}

impl Question {
    /// `own`, which is this process's answer, and those of any partitions.
    pub fn ask<T: Serialize + DeserializeOwned>(&self, asker: &Request, own: T) -> Vec<T> {
        let repo = if let Self::Print(request) = self { Some(request.repository.as_str()) } else { None };
        ask_each(asker, self, repo, own)
    }
}

/// A partition's answer to a [`Question`], both as JSON.
pub fn answer(snapshot: &Snapshot, asker: &Request, question: &[u8]) -> Option<Vec<u8>> {
    let json = match serde_json::from_slice(question).ok()? {
        Question::Search(request) => serde_json::to_vec(&search::answer(snapshot, asker, &request).ok()?),
        Question::List(request) => serde_json::to_vec(&list::answer(snapshot, asker, &request).ok()?),
        Question::Print(request) => serde_json::to_vec(&print::answer(snapshot, asker, &request).ok()?),
    };
    json.ok()
}

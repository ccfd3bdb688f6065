//! Asks every kind of question that a front end can, and keeps the answers for comparing.

use std::fmt::{Debug, Display};
use std::ops::ControlFlow;

use nearmiss_index::Snapshot;
use nearmiss_search::browse::{self, Grep, Place};
use nearmiss_search::ranked::{self, Request};
use nearmiss_sources::catalog::Catalog;
use nearmiss_zoekt::{list, print, read_request, search};
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Debug, PartialEq)]
pub struct Answer {
    pub kind: &'static str,
    pub question: String,
    /// An error is its message.
    pub reply: Result<Value, String>,
}

pub struct Answers<'a> {
    snapshot: &'a Snapshot,
    request: Request<'a>,
    pub all: Vec<Answer>,
}

impl<'a> Answers<'a> {
    /// `request` has the asker's rights and the page.
    pub fn new(snapshot: &'a Snapshot, request: Request<'a>) -> Self {
        Self { snapshot, request: Request { explains: true, ..request }, all: Vec::new() }
    }

    pub fn search(&mut self, query: &str) {
        self.keep("search", query, ranked::search(self.snapshot, &Request { query, ..self.request }));
    }

    pub fn grep(&mut self, query: &str) {
        let (request, mut files) = (Request { query, ..self.request }, Vec::new());
        let summary =
            browse::grep(self.snapshot, &request, Grep { context: 1, ..Grep::default() }, |batch| {
                files.extend(batch);
                ControlFlow::Continue(())
            });
        let with_files = |summary| {
            let mut reply = json!(summary);
            reply["found"] = json!(files);
            reply
        };
        self.keep("grep", query, summary.map(with_files));
    }

    pub fn name(&mut self, query: &str) {
        let (request, reader) = (Request { query, ..self.request }, Place::default());
        self.keep("definitions", query, browse::definitions(self.snapshot, &request, reader));
        self.keep("references", query, browse::references(self.snapshot, &request, reader, 5));
    }

    pub fn complete(&mut self, query: &str) {
        let request = Request { query, ..self.request };
        self.keep("suggest", query, browse::suggest(self.snapshot, &request));
        self.keep("paths", query, browse::paths(self.snapshot, &request, Place::default()));
    }

    pub fn overview(&mut self) {
        self.keep("examples", "", browse::examples(self.snapshot, &self.request));
        let sources = Catalog::of(self.snapshot).map_err(|error| error.to_string()).and_then(|catalog| {
            let mut listed =
                browse::sources(self.snapshot, &self.request, &catalog).map_err(|error| error.to_string())?;
            // Two indexes are never synced in the same moment.
            listed.sources.iter_mut().for_each(|source| source.last_success = None);
            Ok(listed)
        });
        self.keep("sources", "", sources);
    }

    pub fn repository(&mut self, repo: &str) {
        let (snapshot, request, root) = (self.snapshot, self.request, Place { repo, ..Place::default() });
        self.keep("tree", repo, browse::tree(snapshot, &request, root));
        self.keep("paths", repo, browse::paths(snapshot, &Request { query: "e", ..request }, root));
        self.keep("revisions", repo, browse::revisions(snapshot, &request, repo));
        self.keep("left out", repo, browse::left_out(snapshot, &request, repo));
    }

    pub fn file(&mut self, place: Place) {
        let (snapshot, request) = (self.snapshot, self.request);
        self.keep("file", place, browse::file(snapshot, &request, place, 2..=u32::MAX));
        self.keep("raw", place, browse::raw(snapshot, &request, place));
        self.keep("outline", place, browse::outline(snapshot, &request, place));
        let [repository, path, branch] = [place.repo, place.path, place.revision].map(str::to_owned);
        self.keep(
            "print",
            place,
            print::answer(snapshot, &request, &print::Request { repository, path, branch }),
        );
    }

    /// `options` are those of a search.
    pub fn zoekt(&mut self, query: &str, options: &Value) {
        let (snapshot, asker) = (self.snapshot, self.request);
        let body = json!({"Q": query, "Opts": options}).to_string();
        let found = read_request(body.as_bytes()).and_then(|request| {
            Ok(json!(search::merge(&request, vec![search::answer(snapshot, &asker, &request)?])))
        });
        let listed = read_request(body.as_bytes())
            .and_then(|request| Ok(list::merge(&request, vec![list::answer(snapshot, &asker, &request)?])));
        self.keep("zoekt search", query, found.map(without_circumstances));
        self.keep("zoekt list", query, listed.map(without_circumstances));
    }

    fn keep(
        &mut self,
        kind: &'static str,
        question: impl Debug,
        reply: Result<impl Serialize, impl Display>,
    ) {
        let reply = reply.map(|reply| json!(reply)).map_err(|error| error.to_string());
        self.all.push(Answer { kind, question: format!("{question:?}"), reply });
    }
}

/// Leaves out times, and the numbers that an index gives its sources in the order of their adding.
fn without_circumstances(value: Value) -> Value {
    const LEFT_OUT: [&str; 4] = ["Duration", "IndexTime", "ID", "RepositoryID"];
    match value {
        Value::Array(items) => items.into_iter().map(without_circumstances).collect(),
        Value::Object(fields) => {
            let kept = fields.into_iter().filter(|(name, _)| !LEFT_OUT.contains(&name.as_str()));
            kept.map(|(name, value)| (name, without_circumstances(value))).collect()
        }
        plain => plain,
    }
}

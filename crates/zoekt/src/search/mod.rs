//! `/api/search`.

mod matches;
mod merge;
mod render;
mod reply;
mod request;

use std::time::{Duration, Instant};

use nearmiss_index::Snapshot;
use nearmiss_search::ranked;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::merge::merge;
use self::render::Renderer;
pub use self::reply::{
    ChunkMatch, File, LineFragment, LineMatch, Location, Range, Reply, Results, SymbolInfo,
};
use self::request::given;
pub use self::request::{Options, Request};
use crate::find::{Detail, Finder, Hit, Walk};
use crate::query::{Node, Query, looks_like_regex};
use crate::repository::{Links, Repository};
use crate::session::Session;
use crate::{Error, Result};

/// Files are read for showing in batches, so that other searches get the cores in between.
const BATCH_FILES: usize = 256;

/// What some shards have to say. The default is that of none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    found: Vec<Found>,
    eligible_repositories: u64,
    eligible_files: u64,
    nanoseconds: u64,
    was_stopped: bool,
    is_damaged: bool,
}

/// In one repository.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Found {
    name: String,
    links: Links,
    /// Best first, without those that cannot be among the files shown.
    files: Vec<File>,
    file_count: u64,
    match_count: u64,
    weight: u64,
    files_skipped: u64,
}

impl Answer {
    /// Stands for shards that could not be asked, and makes the reply say that it is partial.
    pub fn missing() -> Self {
        Self { is_damaged: true, ..Self::default() }
    }
}

impl Request {
    /// A guess, without parsing it, at whether it may read much of the text.
    pub fn is_costly(&self) -> bool {
        self.options.shown_files <= 0 || looks_like_regex(&self.query)
    }

    pub fn parse(&self) -> Result<Query> {
        if self.query.is_empty() { Err(Error::NoQuery) } else { Query::parse(&self.query) }
    }
}

/// `asker` gives the rights, the deadline and the cancellation; its query and page are not used.
pub fn answer(snapshot: &Snapshot, asker: &ranked::Request, request: &Request) -> Result<Answer> {
    let (started, options) = (Instant::now(), &request.options);
    let Query { mut tree, patterns } = request.parse()?;
    if let Some(mut ids) = request.repository_ids.clone() {
        ids.sort_unstable();
        tree = Node::all(vec![Node::Among(ids), tree]);
    }
    let asked = given(options.nanoseconds).and_then(|limit| started.checked_add(Duration::from_nanos(limit)));
    let deadline = asked.into_iter().chain(asker.deadline).min();
    let session = Session::new(snapshot, ranked::Request { deadline, ..*asker });
    let repositories = Repository::visible(&session);
    let finder = Finder { session: &session, patterns: &patterns, repositories: &repositories };

    let mut walks = finder.eligible(&tree);
    let mut answer = Answer::default();
    if options.only_estimates {
        answer.eligible_files = walks.iter().map(|walk| walk.repository.rows.len() as u64).sum();
    } else {
        answer.eligible_repositories = walks.len() as u64;
        let detail = if options.wants_chunks { Detail::Chunks } else { Detail::Lines };
        finder.search(&tree, &mut walks, detail, |repository| options.enough(repository), options.total());
        answer.found = show(&session, walks, options);
    }
    (answer.was_stopped, answer.is_damaged) = (session.was_stopped(), session.is_damaged());
    answer.nanoseconds = started.elapsed().as_nanos() as u64;
    Ok(answer)
}

fn show(session: &Session, mut walks: Vec<Walk>, options: &Options) -> Vec<Found> {
    walks.retain(|walk| !walk.hits.is_empty());
    let mut found: Vec<Found> = walks.iter().map(Found::counting).collect();
    drop_outranked(&mut walks, given(options.shown_files).map_or(usize::MAX, |most| most as usize));
    let hits =
        walks.iter().enumerate().flat_map(|(place, walk)| walk.hits.iter().map(move |hit| (place, hit)));
    let renderer = Renderer::new(session, options);
    for batch in hits.collect::<Vec<(usize, &Hit)>>().chunks(BATCH_FILES) {
        let files: Vec<_> =
            batch.par_iter().map(|(at, hit)| renderer.file(walks[*at].repository, hit)).collect();
        for ((place, _), file) in batch.iter().zip(files) {
            found[*place].files_skipped += u64::from(file.is_none());
            found[*place].files.extend(file);
        }
    }
    found
}

/// The merge may drop the repositories from some name on, so a file is outranked only by the files of
/// its own and of earlier ones.
fn drop_outranked(walks: &mut [Walk], shown: usize) {
    let mut best: Vec<f64> = Vec::new();
    for Walk { hits, .. } in walks {
        hits.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.row.cmp(&b.row)));
        if shown == usize::MAX {
            continue;
        }
        let place = |(own, hit): (usize, &Hit)| own + best.partition_point(|&score| score >= hit.score);
        hits.truncate(hits.iter().enumerate().map(place).take_while(|&place| place < shown).count());
        best.extend(hits.iter().map(|hit| hit.score));
        best.sort_by(|a, b| b.total_cmp(a));
        best.truncate(shown);
    }
}

impl Found {
    fn counting(walk: &Walk) -> Self {
        let Walk { repository, hits, weight, is_cut, .. } = walk;
        // How many candidates were left would depend on the index's layout.
        let unmatched = (repository.rows.len() - hits.len()) as u64;
        let cut_files = hits.iter().filter(|hit| hit.is_cut).count() as u64;
        Self {
            name: repository.name.to_owned(),
            links: repository.links(),
            files: Vec::new(),
            file_count: hits.len() as u64,
            match_count: hits.iter().map(|hit| u64::from(hit.match_count)).sum(),
            weight: *weight,
            files_skipped: if *is_cut { unmatched + cut_files } else { 0 },
        }
    }
}

//! Ranks the matches of one tier, a rerank window at a time.
//!
//! Each retriever gives its next matches in the order of their estimates. A window holds a fixed number
//! from each, and is ordered by score.

use std::borrow::Cow;

use nearmiss_search::ranked::{CompiledQuery, Match, Search, Step, TopK, TopMatches};
use nearmiss_search::spell::Correction;
use nearmiss_search::{Result, VisibleSnapshot};

use super::hits::Hits;
use super::statistics::OpenSteps;
use crate::fanout::Fanout;
use crate::partition::Request;

/// One request asks for this many windows at most.
const MAX_WINDOWS: usize = 16;

/// One step's matches, from all partitions.
pub struct Stream<'a> {
    step: &'a Step,
    /// The next matches, by estimate.
    buffer: Vec<Match>,
    /// No partition has a match beyond the buffer.
    is_drained: bool,
    /// All of its matches have been in a window.
    pub is_exhausted: bool,
    /// Those of its first match; `None` if it has had none.
    pub corrections: Option<Vec<Correction>>,
}

impl Request for TopK<'_> {
    const KIND: &'static str = "top_k";
    type Reply = TopMatches;

    fn run(&self, visible: &VisibleSnapshot) -> Result<TopMatches> {
        TopK::run(self, visible)
    }
}

/// Adds windows to `hits` until there are `wanted`. Returns each step's stream, and the step of each match in turn.
pub fn rank<'a>(
    fanout: &Fanout,
    search: &Search,
    query: &'a CompiledQuery,
    OpenSteps { steps, partitions }: &OpenSteps,
    hits: &mut Hits,
    wanted: usize,
) -> Result<(Vec<Stream<'a>>, Vec<usize>)> {
    let mut streams: Vec<Stream> = steps.iter().map(|open| Stream::new(&query.steps[open.step])).collect();
    let (mut found, mut timed_out) = (Vec::new(), false);
    while hits.all.len() < wanted && !timed_out && streams.iter().any(|stream| !stream.is_exhausted) {
        for stream in &mut streams {
            stream.buffer.retain(|found| !hits.has(stream.step, found));
        }
        // No fewer windows can fill the page, so asking for them at once confirms nothing in vain.
        let most_hits: usize = streams.iter().filter(|it| !it.is_exhausted).map(Stream::window).sum();
        let windows = (wanted - hits.all.len()).div_ceil(most_hits).min(MAX_WINDOWS);
        let k: Vec<usize> = streams.iter().map(|stream| stream.wanted(windows)).collect();
        if k.iter().any(|&k| k > 0) {
            let (search, listed) = (Cow::Borrowed(search), Cow::Borrowed(&hits.listed));
            let request = TopK { search, steps: Cow::Borrowed(steps), k, listed };
            timed_out = refill(&request, fanout.ask_some(partitions, &request)?, &mut streams);
        }

        let mut window: Vec<Match> = streams.iter_mut().flat_map(Stream::take_window).collect();
        window.sort_by(Match::by_score);
        for next in window {
            found.push(next.step);
            hits.add(&query.steps[next.step], next);
        }
    }
    Ok((streams, found))
}

/// Replaces the buffers that the request asks about, and says whether a partition ran out of time.
fn refill(request: &TopK, replies: Vec<(usize, TopMatches)>, streams: &mut [Stream]) -> bool {
    let timed_out = replies.iter().any(|(_, reply)| reply.timed_out);
    let mut replies: Vec<_> = replies.into_iter().map(|(_, reply)| reply.matches.into_iter()).collect();
    for (stream, &k) in streams.iter_mut().zip(&request.k) {
        let mut matches: Vec<Match> = replies.iter_mut().filter_map(Iterator::next).flatten().collect();
        if k > 0 {
            Match::keep_best(&mut matches, k, stream.step.strategy.retriever.is_by_content());
            stream.is_drained = matches.len() < k && !timed_out;
            stream.buffer = matches;
        }
    }
    timed_out
}

impl<'a> Stream<'a> {
    fn new(step: &'a Step) -> Self {
        Self { step, buffer: Vec::new(), is_drained: false, is_exhausted: false, corrections: None }
    }

    fn window(&self) -> usize {
        self.step.strategy.retriever.window()
    }

    /// How many matches to ask for; none while the buffer will do. One more than a window tells whether
    /// there will be another.
    fn wanted(&self, windows: usize) -> usize {
        if self.is_drained || self.buffer.len() > self.window() { 0 } else { windows * self.window() + 1 }
    }

    fn take_window(&mut self) -> Vec<Match> {
        if self.corrections.is_none() {
            self.corrections = self.buffer.first().map(|first| first.corrections.clone());
        }
        self.is_exhausted = self.is_drained && self.buffer.len() <= self.window();
        self.buffer.drain(..self.buffer.len().min(self.window())).collect()
    }
}

//! The fetch phase: the page's hits with their snippets and copies, and the counts, as the API gives them.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use nearmiss_api::{self as api, FacetCount, Facets, Fragment, Hit, Results, ScorePart};
use nearmiss_search::ranked::{
    CopyOfHit, Counts, FeatureValue, Fetch, FetchedHit, MAX_COPIES, Match, MatchClass, Search, Snippet,
};
use nearmiss_search::spell::{Correction, MAX_CORRECTIONS};
use nearmiss_search::{Result, VisibleSnapshot};
use nearmiss_sources::git::link_to;
use serde::{Deserialize, Serialize};

use super::ranking::Ranking;
use crate::coordinator::Page;
use crate::fanout::Fanout;
use crate::partition::Request;

/// One partition's part of a page.
#[derive(Serialize, Deserialize)]
pub struct PagePart {
    /// Each with its place on the page, and without its copies.
    hits: Vec<(usize, Hit)>,
    copies: Vec<CopyOfHit>,
    counts: Counts,
}

impl Request for Fetch<'_> {
    const KIND: &'static str = "fetch";
    type Reply = PagePart;

    fn run(&self, visible: &VisibleSnapshot) -> Result<PagePart> {
        let fetched = Fetch::run(self, visible)?;
        let hits = fetched.hits.into_iter().map(|it| (it.place, hit(&self.page[it.place], it)));
        Ok(PagePart { hits: hits.collect(), copies: fetched.copies, counts: fetched.counts })
    }
}

/// The answer but for its warnings, and whether every hit's file was still there.
pub fn fetch(fanout: &Fanout, search: &Search, ranking: &Ranking, page: Page) -> Result<(Results, bool)> {
    let all = &ranking.hits.all;
    let shown = &all[page.offset.min(all.len())..page.end().min(all.len())];
    let (mut hits, mut copies, mut counts) = (BTreeMap::new(), Vec::new(), Counts::default());
    if !all.is_empty() {
        let request = Fetch {
            search: Cow::Borrowed(search),
            steps: Cow::Borrowed(&ranking.open.steps),
            listed: Cow::Borrowed(&ranking.hits.listed),
            offset: page.offset,
            page: Cow::Borrowed(shown),
        };
        for (_, part) in fanout.ask_some(&ranking.open.partitions, &request)? {
            hits.extend(part.hits.into_iter().map(|(place, hit)| (page.offset + place, hit)));
            copies.extend(part.copies);
            counts.merge(part.counts);
        }
    }

    let mut copies: Vec<&CopyOfHit> = copies.iter().chain(&ranking.hits.copies).collect();
    copies.sort_by_key(|copy| (copy.order, &copy.file.source, &copy.file.path));
    let mut seen = HashSet::new();
    for CopyOfHit { hit: number, file, line, .. } in copies {
        if let Some(hit) = hits.get_mut(number).filter(|hit| hit.copies.len() < MAX_COPIES)
            && seen.insert((number, file))
        {
            let (repo, path) = (file.source.clone(), String::from_utf8_lossy(&file.path).into_owned());
            let identical = file.content == all[*number].file.content;
            hit.copies.push(api::Copy { repo, path, line: *line, identical });
        }
    }

    let has_all_files = hits.len() == shown.len();
    let results = Results {
        interpreted: ranking.interpreted.clone(),
        total_files: counts.total(),
        total_is_exact: !ranking.is_lower_bound,
        has_more: ranking.has_more,
        notes: Vec::from_iter(all.is_empty().then(|| format!("tried: {}", ranking.tried.join(", ")))),
        missing_words: ranking.missing_words.clone(),
        corrections: ranking.corrections.iter().take(MAX_CORRECTIONS).cloned().map(correction).collect(),
        facets: facets(counts),
        hits: hits.into_values().collect(),
        ..Results::default()
    };
    Ok((results, has_all_files))
}

fn hit(found: &Match, fetched: FetchedHit) -> Hit {
    let FetchedHit { language, source, revisions, full_path, snippets, .. } = fetched;
    let (line, round) = (found.highlights.line, |points: f32| (points * 100.0).round() / 100.0);
    let explain = |it: &FeatureValue| ScorePart {
        reason: it.name.clone(),
        value: round(it.value),
        points: round(it.points),
    };
    Hit {
        repo: found.file.source.clone(),
        path: String::from_utf8_lossy(&found.file.path).into_owned(),
        revisions: revisions
            .iter()
            .filter_map(|&place| Some(source.revisions.get(place)?.name.clone()))
            .collect(),
        language: language.name().to_owned(),
        score: round(found.score),
        class: class(found.class),
        definition: found.is_definition,
        line,
        url: revisions
            .first()
            .and_then(|&revision| link_to(&source, revision, &full_path, Some(line.into()))),
        copies: Vec::new(),
        fragments: snippets.into_iter().map(fragment).collect(),
        explanation: found.features.iter().filter(|it| it.points != 0.0).map(explain).collect(),
    }
}

fn fragment(Snippet { start_line, text, matches, enclosing }: Snippet) -> Fragment {
    let matches =
        matches.into_iter().map(|(line, bytes)| api::Match { line, start: bytes.start, end: bytes.end });
    Fragment { start_line, text, matches: matches.collect(), enclosing }
}

fn correction(Correction { typed, found, edits }: Correction) -> api::Correction {
    api::Correction { typed, found, edits }
}

/// The counts as the API gives them.
pub fn facets(counts: Counts) -> Facets {
    Facets { repo: facet(counts.sources), language: facet(counts.languages), is: facet(counts.traits) }
}

/// Most files first.
fn facet(counts: BTreeMap<String, usize>) -> Vec<FacetCount> {
    let mut counts: Vec<_> = counts.into_iter().map(|(value, files)| FacetCount { value, files }).collect();
    counts.sort_by_key(|count| Reverse(count.files));
    counts
}

/// The API's name for a class.
pub fn class(class: MatchClass) -> api::MatchClass {
    match class {
        MatchClass::Exact => api::MatchClass::Exact,
        MatchClass::Case => api::MatchClass::Case,
        MatchClass::Style => api::MatchClass::Style,
        MatchClass::Partial => api::MatchClass::Partial,
        MatchClass::Typo => api::MatchClass::Typo,
        MatchClass::Words => api::MatchClass::Words,
        MatchClass::Message => api::MatchClass::Message,
        MatchClass::Path => api::MatchClass::Path,
        MatchClass::Regex => api::MatchClass::Regex,
    }
}

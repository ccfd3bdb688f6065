//! Ranked search: a line for each file, and a passage for the best.

use nearmiss_api::{Hit, MatchClass, Results};
use nearmiss_engine::{Reader, question};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::commits;
use crate::error::ApiError;
use crate::mcp::reply::{Reply, count, heading};

const NAMED_CORRECTIONS: usize = 3;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// May hold filters, each negated by a leading hyphen: repo:NAME path:GLOB lang:go rev:BRANCH is:test
    query: String,
    /// The most files.
    #[serde(default = "default_limit")]
    limit: usize,
    /// Files to skip.
    #[serde(default)]
    offset: usize,
}

fn default_limit() -> usize {
    8
}

impl Search {
    /// The tool `search`.
    pub fn answer(&self, reader: &Reader, reply: &mut Reply) -> Result<(), ApiError> {
        let (limit, offset) = (self.limit.clamp(1, reply.capacity().min(reader.max_limit())), self.offset);
        let results =
            reader.ask(&question::Search { q: self.query.clone(), limit, offset, explain: false })?;
        reply.warn(results.complete, &results.warnings);
        reply.refuse_empty_filters(&results.empty_filters)?;
        if results.total() == 0 {
            reply.note("Nothing found. Try fewer words or filters, or a part of the name.");
            reply.add_all(results.notes);
            return Ok(());
        }
        if results.commits.is_some() {
            commits::list(&results, offset, reply);
            return Ok(());
        }
        reply.note(summary(&results));
        results.note_on_missing_words().into_iter().for_each(|note| reply.note(note));
        let entries = (offset..).zip(&results.hits).map(|(rank, hit)| entry(hit, rank == 0));
        if !reply.add_all(entries) || results.has_more {
            reply.more(offset, "narrow with repo:, path:, lang: or -is:test");
        } else if results.hits.is_empty() {
            reply.note("None is left at this offset.");
        }
        Ok(())
    }
}

fn summary(results: &Results) -> String {
    let bound = if results.total_is_exact { "" } else { "at least " };
    let found = format!("Found in {bound}{}.", count(results.total_files, "file"));
    let is_corrected = |hit: &Hit| results.is_corrected(hit);
    if !results.hits.iter().any(is_corrected) {
        return found;
    }
    let corrections = results.corrections.iter().take(NAMED_CORRECTIONS);
    let corrections: Vec<_> = corrections.map(|it| format!("{} -> {}", it.typed, it.found)).collect();
    let lead = if is_corrected(&results.hits[0]) { "Corrected" } else { "Near misses follow" };
    format!("{found} {lead}: {}.", corrections.join(", "))
}

fn entry(hit: &Hit, shows_passage: bool) -> String {
    let mut labels = Vec::new();
    labels.extend(hit.definition.then(|| "definition".to_owned()));
    if !matches!(hit.class, MatchClass::Exact | MatchClass::Regex) {
        labels.push(hit.class.describe().to_owned());
    }
    labels.extend(hit.revisions.first().map(|revision| format!("rev {revision}")));
    if let Some((copy, others)) = hit.copies.split_first() {
        let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        labels.push(format!("same as {}/{}{others}", copy.repo, copy.path));
    }
    let mut entry = heading(&hit.repo, &hit.path, hit.line, &labels);
    for fragment in &hit.fragments {
        let lines = (fragment.start_line..).zip(fragment.text.lines());
        let Some((_, best)) = lines.clone().find(|(number, _)| *number == hit.line) else { continue };
        if shows_passage {
            entry.extend(lines.map(|(number, text)| format!("\n{number}: {}", text.trim_end())));
        } else {
            entry.extend(["\n  ", best.trim()]);
        }
        break;
    }
    entry
}

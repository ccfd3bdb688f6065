//! The commits that the tool `search` finds for `type:commit` and `type:diff`.

use nearmiss_api::{CommitHit, MatchClass, Results};

use crate::mcp::reply::{Reply, count};

const NAMED_CORRECTIONS: usize = 3;

/// Adds a page of commits to the reply.
pub fn list(results: &Results, offset: usize, reply: &mut Reply) {
    let bound = if results.total_is_exact { "" } else { "at least " };
    reply.note(format_args!("Found {bound}{}.", count(results.total(), "commit")));
    for correction in results.corrections.iter().take(NAMED_CORRECTIONS) {
        reply.note(format_args!("Corrected: {} -> {}.", correction.typed, correction.found));
    }
    if !reply.add_all(results.commits.iter().flatten().map(entry)) || results.has_more {
        reply.more(offset, "narrow with path:, author:, before: or after:");
    } else if results.shown() == 0 {
        reply.note("None is left at this offset.");
    }
}

fn entry(hit: &CommitHit) -> String {
    let CommitHit { repo, commit, .. } = hit;
    let label = match hit.class {
        MatchClass::Exact | MatchClass::Regex => String::new(),
        class => format!(" ({})", class.describe()),
    };
    let mut lines = vec![format!(
        "{repo} {} {} {}{label}: {}",
        commit.short_id(),
        commit.day(),
        commit.author,
        commit.subject
    )];
    lines.extend(hit.message_lines.iter().filter(|it| it.line > 1).map(|it| format!("  {}", it.text.trim())));
    for change in &hit.changes {
        lines.push(format!("  {}", change.path));
        lines.extend(change.lines.iter().map(|it| format!("  {}{}: {}", it.sign(), it.line, it.text.trim())));
        lines.extend(
            (change.more_lines > 0).then(|| format!("  and {}", count(change.more_lines, "more line"))),
        );
    }
    lines.extend(hit.has_more_changes.then(|| "  and more files".to_owned()));
    // A name or a path must not pass for another entry.
    let lines = lines.iter().map(|line| line.replace(|it: char| it.is_control() && it != '\t', "\u{fffd}"));
    lines.collect::<Vec<_>>().join("\n")
}

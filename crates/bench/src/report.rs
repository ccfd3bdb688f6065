//! The results, as Markdown.

use crate::corpus::Text;
use crate::process::{Usage, median};
use crate::queries::Query;
use crate::tools::Tool;

pub struct Build {
    pub tool: Tool,
    /// `None` for an index that was reused.
    pub usage: Option<Usage>,
    pub bytes: u64,
}

/// One query's times in seconds, and how the answers compared. `None` was not measured.
pub struct Row {
    pub query: Query,
    pub nearmiss: f64,
    pub ripgrep: Option<f64>,
    pub csearch: Option<f64>,
    /// How many ripgrep printed, where the outputs were compared.
    pub lines: Option<usize>,
    pub difference: Option<String>,
    pub csearch_missed: Option<usize>,
}

type Peer = fn(&Row) -> Option<f64>;
const PEERS: [(Tool, Peer); 2] = [(Tool::Ripgrep, |row| row.ripgrep), (Tool::Csearch, |row| row.csearch)];

const FIGURES: &str = "nearmiss ms | ripgrep ms | ripgrep / nearmiss | csearch ms | csearch / nearmiss | lines | \
                       csearch missed";

pub fn indexing(builds: &[Build], text: Text) -> String {
    let megabytes = |bytes: u64| number(Some(bytes as f64 / 1e6));
    let rows = builds.iter().map(|build| {
        let usage = build.usage.as_ref().map_or_else(
            || "reused | - | -".to_owned(),
            |usage| {
                format!("{:.2} | {:.2} | {}", usage.seconds, usage.cpu_seconds, megabytes(usage.peak_bytes))
            },
        );
        let share = number((text.bytes > 0).then(|| build.bytes as f64 / text.bytes as f64));
        format!("{} | {usage} | {} | {share}", build.tool.name(), megabytes(build.bytes))
    });
    let table = table("index | wall s | CPU s | peak RSS MB | size MB | size / text", rows);
    format!("{} MB of text in {} files.\n\n{table}", megabytes(text.bytes), text.files)
}

pub fn by_query(rows: &[Row]) -> String {
    let cell = |row: &Row| format!("{}: `{}`", row.query.class, row.query.to_string().replace('|', r"\|"));
    table(
        &format!("query | {FIGURES}"),
        rows.iter().map(|row| format!("{} | {}", cell(row), figures(&[row]))),
    )
}

/// A row for each class, then one for all exact queries. Times are medians and ratios geometric means.
pub fn by_class(rows: &[Row]) -> String {
    let mut groups: Vec<(&str, Vec<&Row>)> = Vec::new();
    for row in rows {
        match groups.iter_mut().find(|(class, _)| *class == row.query.class) {
            Some((_, members)) => members.push(row),
            None => groups.push((&row.query.class, vec![row])),
        }
    }
    groups.push(("**all exact**", exact(rows)));
    groups.retain(|(_, members)| !members.is_empty());
    let lines =
        groups.iter().map(|(class, members)| format!("{class} | {} | {}", members.len(), figures(members)));
    table(&format!("class | queries | {FIGURES}"), lines)
}

pub fn verdict(rows: &[Row]) -> String {
    let mut text = String::new();
    let exact = exact(rows);
    for (tool, peer) in PEERS {
        if let Some((worst, row)) = ratios(&exact, peer).min_by(|a, b| a.0.total_cmp(&b.0)) {
            let (mean, worst) = (number(mean_ratio(&exact, peer)), number(Some(worst)));
            let name = tool.name();
            text += &format!(
                "- {mean} times {name}'s speed (geometric mean); at worst {worst}, on `{}`.\n",
                row.query
            );
        }
    }
    let equal = rows.iter().filter(|row| row.lines.is_some() && row.difference.is_none()).count();
    text += &match rows.iter().filter(|row| row.lines.is_some()).count() {
        0 => "- No output was compared with ripgrep's.\n".to_owned(),
        compared => format!("- Output equals ripgrep's on {equal} of {compared} queries.\n"),
    };
    for row in rows {
        if let Some(difference) = &row.difference {
            text += &format!("- **Differs** on `{}`: {difference}.\n", row.query);
        }
    }
    text
}

fn exact(rows: &[Row]) -> Vec<&Row> {
    rows.iter().filter(|row| !row.query.is_typo()).collect()
}

/// The cells under [`FIGURES`].
fn figures(rows: &[&Row]) -> String {
    let milliseconds =
        |of: Peer| number(median(rows.iter().filter_map(|row| Some(of(row)? * 1e3)).collect()));
    let total = |of: fn(&Row) -> Option<usize>| {
        rows.iter().filter_map(|row| of(row)).reduce(|a, b| a + b).map_or("-".into(), |sum| sum.to_string())
    };
    let mut cells = vec![milliseconds(|row| Some(row.nearmiss))];
    for (_, peer) in PEERS {
        cells.extend([milliseconds(peer), number(mean_ratio(rows, peer))]);
    }
    cells.extend([total(|row| row.lines), total(|row| row.csearch_missed)]);
    cells.join(" | ")
}

fn ratios<'a>(rows: &[&'a Row], peer: Peer) -> impl Iterator<Item = (f64, &'a Row)> {
    rows.iter().filter_map(move |&row| Some((peer(row)? / row.nearmiss, row)))
}

fn mean_ratio(rows: &[&Row], peer: Peer) -> Option<f64> {
    let logs: Vec<_> = ratios(rows, peer).map(|(ratio, _)| ratio.ln()).collect();
    (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
}

/// About three significant digits.
fn number(value: Option<f64>) -> String {
    match value {
        None => "-".into(),
        Some(value @ 100.0..) => format!("{value:.0}"),
        Some(value @ 10.0..) => format!("{value:.1}"),
        Some(value) => format!("{value:.2}"),
    }
}

fn table(header: &str, rows: impl Iterator<Item = String>) -> String {
    let rule = format!("---{}", " | ---:".repeat(header.matches('|').count()));
    [header.to_owned(), rule].into_iter().chain(rows).map(|row| format!("| {row} |\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(class: &str, pattern: &str, nearmiss: f64, ripgrep: f64) -> Row {
        let query = Query { class: class.into(), flags: Vec::new(), pattern: pattern.into() };
        let lines = (!query.is_typo()).then_some(10);
        Row {
            query,
            nearmiss,
            ripgrep: Some(ripgrep),
            csearch: None,
            lines,
            difference: None,
            csearch_missed: None,
        }
    }

    #[test]
    fn typos_stay_out_of_the_overall_mean() {
        let rows = [row("rare", "a", 0.002, 0.4), row("typo", "b", 0.001, 1.0), row("rare", "c", 0.1, 0.2)];
        let table = by_class(&rows);
        assert!(table.contains("| typo | 1 | 1.00 | 1000 | 1000 | - | - | - | - |\n"), "{table}");
        assert!(table.ends_with("| **all exact** | 2 | 51.0 | 300 | 20.0 | - | - | 20 | - |\n"), "{table}");
        assert_eq!(
            verdict(&rows),
            "- 20.0 times ripgrep's speed (geometric mean); at worst 2.00, on `c`.\n\
             - Output equals ripgrep's on 2 of 2 queries.\n"
        );
    }

    #[test]
    fn a_difference_is_reported_with_its_query() {
        let rows = [Row { difference: Some("1 missing".into()), ..row("regex", "a|b", 1.0, 1.0) }];
        assert!(verdict(&rows).ends_with("on 0 of 1 queries.\n- **Differs** on `a|b`: 1 missing.\n"));
        assert!(by_query(&rows).contains(r"| regex: `a\|b` |"));
    }
}

//! Queries in the syntax of other tools, translated into this one's.
//!
//! Code and messages can look the same, so the parser keeps the typed text as a variant that is tried first.

mod command;
mod filters;
mod operators;

use self::filters::Meaning;
use super::reading::is_code_name;
use super::token::{Kind, tokenise};
use super::unicode;

/// With more words than this a query is likelier a message, in which `-g` or `class:x` is text.
const MAX_TERMS: usize = 3;

/// What a run of text without spaces, a string or a regex stands for.
enum Part {
    Term(String),
    /// A filter, a negation or an operator, in this tool's syntax.
    Mark(String),
}

/// The query in this tool's syntax, if that differs from what was typed.
pub fn translate(query: &str) -> Option<String> {
    let plain = unicode::with_plain_signs(query);
    let text = plain.as_deref().unwrap_or(query);
    if !text.contains(|it: char| it.is_whitespace() || ":|*+\\".contains(it)) {
        return plain;
    }
    command::translate(text).or_else(|| translate_pieces(&pieces(text))).or(plain)
}

fn translate_pieces(pieces: &[&str]) -> Option<String> {
    let mut parts = read(pieces, true)?;
    if parts.iter().filter(|part| matches!(part, Part::Term(_))).count() > MAX_TERMS {
        parts = read(pieces, false)?;
    }
    operators::translate(&mut parts);
    let texts: Vec<&str> = parts.iter().map(|(Part::Term(text) | Part::Mark(text))| text.as_str()).collect();
    (texts != pieces).then(|| texts.join(" "))
}

/// The tokens, with those that touch as one: `-x`, `(a`.
fn pieces(query: &str) -> Vec<&str> {
    let tokens = tokenise(query);
    let runs = tokens.chunk_by(|a, b| a.span.end == b.span.start);
    runs.map(|run| &query[run[0].span.start..run[run.len() - 1].span.end]).collect()
}

/// Translates filters and flags. `None` if they leave nothing to search for.
fn read(pieces: &[&str], is_short: bool) -> Option<Vec<Part>> {
    let has_code_name = pieces.iter().any(|piece| is_code_name(piece) || piece.starts_with('"'));
    let (mut parts, mut globs, mut term_filter) = (Vec::new(), Vec::new(), None);
    let mut rest = pieces;
    while let [piece, after @ ..] = rest {
        let next = after.first().copied();
        let ambiguous = || {
            let spaced = || Some((filters::with_space(piece, next?, has_code_name)?, 2));
            filters::of_term(piece).map(|it| (it, 1)).or_else(spaced).or_else(|| command::flag(piece, next))
        };
        let (meaning, length) = match (*piece, next) {
            ("NOT", Some(next)) if filters::is_kind_of_repository(next) => (Some(Meaning::Nothing), 2),
            _ => match filters::of_files(piece).map(|it| (it, 1)).or_else(|| is_short.then(ambiguous)?) {
                Some((meaning, length)) => (Some(meaning), length),
                None => (None, 1),
            },
        };
        match meaning {
            Some(Meaning::Nothing) => {}
            Some(Meaning::Filter(filter)) => parts.push(Part::Mark(filter)),
            Some(Meaning::Term(term)) => parts.push(Part::Term(term)),
            Some(Meaning::Glob(glob)) => globs.push(glob),
            Some(Meaning::TermsAre(name)) => term_filter = Some(name),
            None if is_mark(piece) => parts.push(Part::Mark((*piece).to_owned())),
            None => parts.push(Part::Term((*piece).to_owned())),
        }
        rest = &rest[length..];
    }
    let is_wanted = |part: &Part| match part {
        Part::Term(_) => true,
        Part::Mark(mark) => !mark.starts_with('-'),
    };
    if !parts.iter().any(is_wanted) {
        return None;
    }
    if let Some(name) = term_filter {
        for part in &mut parts {
            if let Part::Term(term) = part
                && !term.starts_with('/')
            {
                term.insert_str(0, name);
            }
        }
    }
    parts.extend(command::any_of(&globs).map(Part::Mark));
    Some(parts)
}

fn is_mark(piece: &str) -> bool {
    let is_marked = |kind: &Kind| matches!(kind, Kind::Filter { .. } | Kind::Not);
    matches!(piece, "OR" | "AND" | "NOT") || tokenise(piece).first().is_some_and(|it| is_marked(&it.kind))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_syntaxes_are_translated() {
        for (typed, expected) in [
            ("context:global moor count:all patternType:literal fork:yes", "moor"),
            ("moor NOT is:fork -is:archived in:file", "moor"),
            ("Berth type:symbol", "sym:Berth"),
            ("berth in:path", "path:berth"),
            ("class:Berth filetype:py", "sym:Berth lang:py"),
            ("moor -filetype:xyzzy Language:Go", "moor -ext:xyzzy lang:Go"),
            ("moorShip path: src/dock lang: go", "moorShip path:src/dock lang:go"),
            ("moor -g *.rb -g '*.erb' -g !spec", "moor -path:**/spec path:{*.rb,*.erb}"),
            ("moor --type=rust -i", "moor lang:rust case:no"),
            ("moor *.go", "moor path:*.go"),
            ("rg -n 'fn moor.*' -tgo src/", "/fn moor.*/ lang:go path:src/"),
            ("grep -rniF \"a.b\" --include=*.c .", "\"a.b\" case:no path:*.c"),
            ("moorShip or castOff", "moorShip OR castOff"),
            ("moorShip and not castOff", "moorShip AND NOT castOff"),
            ("(moor|cast) lang:go", "(moor OR cast) lang:go"),
            ("moor.*Ship", "/moor.*Ship/"),
            ("“moor ship”\u{a0}–dry-run", "\"moor ship\" --dry-run"),
        ] {
            assert_eq!(translate(typed).as_deref(), Some(expected), "{typed}");
        }
    }

    #[test]
    fn code_and_messages_stay_as_they_are() {
        for typed in [
            "read or write",
            "cannot open file: a.txt",
            "the command cc -g *.c ended with the status 2",
            "\"a|b\" /c or d/",
            "\"press “Save”\"",
            "java.util.*",
            "count:all",
            "moor type:commit",
            "moor fork:only",
            "grep failed to start",
        ] {
            assert_eq!(translate(typed), None, "{typed}");
        }
    }
}

//! The text of a search for definitions or references: a name, and the filters of a ranked query.

use super::error::{QueryError, within_limit};
use super::filter::{Filter, Name};
use super::parse::Query;
use super::reading::without_markup;
use super::token::{Kind, tokenise};

/// A name to look up, and the files to look in.
pub struct Lookup {
    /// As typed, with any qualifiers and arguments.
    pub name: String,
    pub filters: Vec<Filter>,
}

impl Lookup {
    /// A single word is always the name, and so is what stands within its brackets: `f:close`, `get(a, path:B)`.
    pub fn parse(text: &str) -> Result<Self, QueryError> {
        let text = within_limit(text)?.trim_start_matches('\u{feff}').trim();
        let tokens = if text.contains(char::is_whitespace) { tokenise(text) } else { Vec::new() };
        let (mut name, mut filters, mut done) = (String::new(), Vec::new(), 0);
        for (at, token) in tokens.iter().enumerate() {
            let Kind::Filter { name: filter, value } = &token.kind else { continue };
            let negation = tokens[..at].last().filter(|before| before.kind == Kind::Not);
            let start = negation.unwrap_or(token).span.start;
            name.push_str(&text[done..start]);
            done = token.span.end;
            let typed = &text[start..done];
            match filter {
                _ if name.matches('(').count() > name.matches(')').count() => name.push_str(typed),
                Name::Symbol if negation.is_none() => name.push_str(value),
                Name::Symbol | Name::Content | Name::Case => {
                    let problem =
                        "definitions and references take only filters on files; use search for this";
                    return Err(QueryError::BadFilter {
                        typed: typed.to_owned(),
                        problem: problem.to_owned(),
                    });
                }
                _ => filters.push(typed),
            }
        }
        let name = without_markup((name + &text[done..]).trim()).to_owned();
        if name.is_empty() && filters.is_empty() {
            return Err(QueryError::Empty);
        }
        if name.is_empty() {
            let problem = "a name is missing, as in `addPod repo:app`".to_owned();
            return Err(QueryError::BadFilter { typed: text.to_owned(), problem });
        }
        if filters.is_empty() {
            return Ok(Self { name, filters: Vec::new() });
        }
        let clauses = Query::parse(&filters.join(" "))?.clauses;
        Ok(Self { name, filters: clauses.into_iter().flat_map(|clause| clause.filters).collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        let describe = |Lookup { name, filters }| {
            format!("{name} | {}", Vec::from_iter(filters.into_iter().map(|it| it.typed)).join(" "))
        };
        Lookup::parse(text).map_or_else(|error| error.to_string(), describe)
    }

    #[test]
    fn filters_are_told_from_the_name() {
        for (typed, expected) in [
            ("addPod repo:app -is:test", "addPod | repo:app -is:test"),
            (
                "\u{feff}lang:go Cache::add(a, b) NOT path:\"my dir\"\r\n",
                "Cache::add(a, b) | lang:go -path:\"my dir\"",
            ),
            ("sym:addPod r:app", "addPod | r:app"),
            ("`addPod` r:app", "addPod | r:app"),
            ("f:close", "f:close | "),
            ("get(a, path:B)", "get(a, path:B) | "),
            ("x lang:pyhton", "lang:pyhton: no such language; did you mean python?"),
            ("repo:a is:test", "repo:a is:test: a name is missing, as in `addPod repo:app`"),
        ] {
            assert_eq!(read(typed), expected, "{typed}");
        }
        assert!(read("x case:yes").contains("only filters on files"));
    }
}

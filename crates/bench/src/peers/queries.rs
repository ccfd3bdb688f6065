//! The query list: a class, ripgrep flags and a pattern on each line, separated by tabs.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

const BUILT_IN: &str = include_str!("../../queries.tsv");
const HEADER: &str = "class\tflags\tpattern";

#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub class: String,
    pub flags: Vec<String>,
    pub pattern: String,
}

impl Query {
    pub fn is_typo(&self) -> bool {
        self.class == "typo"
    }

    pub fn ignores_case(&self) -> bool {
        self.has("-i")
    }

    /// The pattern as a regex; `None` for a typo, or if its flags are ones that only ripgrep has.
    pub fn regex(&self) -> Option<String> {
        let is_plain = !self.is_typo() && self.flags.iter().all(|flag| flag == "-i" || flag == "-F");
        let escaped = |letter: char| {
            let is_special = self.has("-F") && r"\.+*?()|[]{}^$".contains(letter);
            is_special.then_some('\\').into_iter().chain([letter])
        };
        is_plain.then(|| self.pattern.chars().flat_map(escaped).collect())
    }

    /// As a user would type it into nearmiss's ranked search.
    pub fn ranked(&self) -> Option<String> {
        let is_words = self.pattern.chars().all(|letter| letter.is_alphanumeric() || "_ ".contains(letter));
        if self.is_typo() || self.has("-F") && (is_words || self.class == "phrase") {
            return Some(self.pattern.clone());
        }
        let marked = match self.regex()? {
            _ if self.has("-F") => quoted(&self.pattern),
            regex => format!("/{}/", regex.replace(r"\/", "/").replace('/', r"\/")),
        };
        Some(if self.ignores_case() { marked + " case:no" } else { marked })
    }

    /// In Zoekt's syntax, for content alone.
    pub fn zoekt(&self) -> Option<String> {
        let case = if self.ignores_case() { "no" } else { "yes" };
        Some(format!("case:{case} content:{}", quoted(&self.regex()?)))
    }

    fn has(&self, name: &str) -> bool {
        self.flags.iter().any(|flag| flag == name)
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
}

impl fmt::Display for Query {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.flags.iter().try_for_each(|flag| write!(formatter, "{flag} "))?;
        formatter.write_str(&self.pattern)
    }
}

/// The queries of the given classes, or all of them when none is given.
pub fn load(path: Option<&Path>, classes: &[String]) -> Result<Vec<Query>> {
    let mut queries = match path {
        None => parse(BUILT_IN)?,
        Some(path) => std::fs::read_to_string(path)
            .map_err(Into::into)
            .and_then(|text| parse(&text))
            .with_context(|| path.display().to_string())?,
    };
    for class in classes {
        ensure!(queries.iter().any(|query| query.class == *class), "no query has the class {class}");
    }
    queries.retain(|query| classes.is_empty() || classes.contains(&query.class));
    Ok(queries)
}

fn parse(text: &str) -> Result<Vec<Query>> {
    let mut queries = Vec::new();
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        if line.trim().is_empty() || line.starts_with('#') || line.trim().eq_ignore_ascii_case(HEADER) {
            continue;
        }
        let [class, flags, pattern] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else {
            bail!("line {number} needs a class, flags (which may be empty) and a pattern, separated by tabs");
        };
        let flags = flags.split_whitespace().map(String::from).collect();
        queries.push(Query { class: class.trim().into(), flags, pattern: pattern.into() });
    }
    ensure!(!queries.is_empty(), "there are no queries");
    Ok(queries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_reads_the_same_however_it_was_saved() {
        let clean = parse("class\tflags\tpattern\nicase\t-i -F\ta b \nregex\t\tx|y\n").unwrap();
        assert_eq!(clean.iter().map(Query::to_string).collect::<Vec<_>>(), ["-i -F a b ", "x|y"]);
        let untidy = "\u{feff}Class\tFlags\tPattern\r\n\r\nicase\t-i -F\ta b \r\n# note\r\nregex\t\tx|y";
        assert_eq!(parse(untidy).unwrap(), clean);
    }

    #[test]
    fn queries_are_typed_for_each_tool_or_left_out() {
        let typed = |line: &str| {
            let query = parse(line).unwrap().remove(0);
            [query.regex(), query.ranked(), query.zoekt()].map(|text| text.unwrap_or("-".into())).join("  ")
        };
        assert_eq!(typed("name\t-F\ta_b"), r#"a_b  a_b  case:yes content:"a_b""#);
        assert_eq!(typed("punct\t-i -F\t[\""), r#"\["  "[\"" case:no  case:no content:"\\[\"""#);
        assert_eq!(typed("regex\t\ta/."), r#"a/.  /a\/./  case:yes content:"a/.""#);
        assert_eq!(typed("word\t-w\ta"), "-  -  -");
        assert_eq!(typed("typo\t\ta"), "-  a  -");
    }

    #[test]
    fn a_short_line_is_named() {
        assert!(parse("a\t\tb\nc\td\n").unwrap_err().to_string().starts_with("line 2 "));
    }

    #[test]
    fn classes_choose_among_the_built_in_queries() {
        let typos = load(None, &["typo".into()]).unwrap();
        assert!(!typos.is_empty() && typos.iter().all(Query::is_typo));
        assert!(load(None, &["nonsense".into()]).is_err());
    }
}

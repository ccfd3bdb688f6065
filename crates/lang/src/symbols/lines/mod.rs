//! The line rules: scanners that follow comments, strings and nesting, but build no tree.

pub(super) mod c_family;
mod found;
mod go;
pub(super) mod keywords;
pub(super) mod lexer;
mod lists;
pub(super) mod patterns;
pub(super) mod quoting;

pub(crate) use self::found::FoundDefinitions;

/// How a language's definitions are recognised.
pub(super) enum Rules {
    /// A type and then a name, as in C and Java.
    CFamily(c_family::Dialect),
    /// A keyword and then a name, with braces around bodies, as in Rust and Kotlin.
    Keywords(keywords::Dialect),
    Go,
    /// Regexes at the start of a line, nested by indentation.
    Patterns(patterns::Patterns),
}

impl Rules {
    pub fn scan(&self, text: &[u8]) -> FoundDefinitions {
        match self {
            Rules::CFamily(dialect) => c_family::scan(dialect, text),
            Rules::Keywords(dialect) => keywords::scan(dialect, text),
            Rules::Go => go::scan(text),
            Rules::Patterns(patterns) => patterns.scan(text),
        }
    }

    /// What the comment and attribute lines that belong to the definition below them start with.
    pub fn preamble(&self) -> &'static [&'static str] {
        match self {
            Rules::Patterns(patterns) => patterns.preamble,
            _ => &["//"],
        }
    }
}

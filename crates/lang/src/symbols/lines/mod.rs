//! The line rules: scanners that follow comments, strings and nesting, but build no tree.

pub(super) mod c_family;
mod go;
pub(super) mod keywords;
pub(super) mod lexer;
pub(super) mod patterns;

use super::definition::{Definition, Span};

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

/// What the rules found in one text.
#[derive(Default)]
pub(super) struct Outline {
    pub definitions: Vec<Definition>,
    /// Function bodies and macros, which hold nothing that a parser could add.
    pub opaque: Vec<Span>,
}

impl Rules {
    pub fn scan(&self, text: &[u8]) -> Outline {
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

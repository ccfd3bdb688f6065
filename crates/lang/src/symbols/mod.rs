//! The definitions in a file.

mod kind;

use std::ops::Range;

use bstr::ByteSlice;
pub use kind::Kind;

use crate::Language;

/// Raised whenever an extractor's output changes, so that stored symbols are made again.
pub const VERSION: u16 = 1;

/// A definition or declaration. Locals and parameters are not symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Bytes of the text.
    pub name: Range<u32>,
    /// The defined name where it is not the text at `name`: `sys_open` for `SYSCALL_DEFINE3(open, …)`.
    pub alias: Option<String>,
    pub kind: Kind,
    /// A prototype, a forward or extern declaration, or an abstract or interface method.
    pub is_declaration: bool,
    /// Bytes of the text that name the innermost enclosing type, receiver, qualifier, namespace or module.
    pub scope: Option<Range<u32>>,
    /// The line of the name, from 1.
    pub line: u32,
    /// Where the definition starts, with the comment and attributes above it.
    pub first_line: u32,
    pub last_line: u32,
}

/// A way to find symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Extractor {
    /// Fast rules over lines and statements.
    Lines,
    /// tree-sitter, with the line rules filling in what it misses.
    Syntax,
}

/// Whether `extractor` has rules or a grammar for `language`.
pub fn supports(extractor: Extractor, language: Language) -> bool {
    extractor == Extractor::Lines && matches!(language.name(), "Go" | "Python" | "Rust")
}

/// The symbols of `text`, in the order of their names. Any bytes will do.
pub fn extract(_extractor: Extractor, language: Language, text: &[u8]) -> Vec<Symbol> {
    const KEYWORDS: [(&str, Kind); 7] = [
        ("func ", Kind::Function),
        ("def ", Kind::Function),
        ("fn ", Kind::Function),
        ("pub fn ", Kind::Function),
        ("class ", Kind::Class),
        ("struct ", Kind::Struct),
        ("type ", Kind::TypeAlias),
    ];
    if !supports(Extractor::Lines, language) {
        return Vec::new();
    }
    let mut end = 0;
    let symbol = |(line, content): (u32, &[u8])| {
        end += content.len();
        let content = content.trim_ascii_start();
        let (rest, kind) =
            KEYWORDS.iter().find_map(|it| Some((content.strip_prefix(it.0.as_bytes())?, it.1)))?;
        let length = rest.iter().take_while(|it| it.is_ascii_alphanumeric() || **it == b'_').count() as u32;
        let start = (end - rest.len()) as u32;
        let name = start..start + length;
        let (first_line, last_line) = (line, line);
        let symbol = Symbol {
            name,
            alias: None,
            kind,
            is_declaration: false,
            scope: None,
            line,
            first_line,
            last_line,
        };
        (length > 0).then_some(symbol)
    };
    (1..).zip(text.lines_with_terminator()).filter_map(symbol).collect()
}

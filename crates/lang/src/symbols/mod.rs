//! The definitions in a file.

mod definition;
mod extent;
mod kind;
mod lines;
mod parsing;
mod symbol;
#[cfg(feature = "grammars")]
mod syntax;
mod table;

pub use self::symbol::Symbol;
use crate::Language;
pub use kind::Kind;
pub use parsing::{grammar_of, with_bodies};

/// Raised whenever an extractor's output changes, so that stored symbols are made again.
pub const VERSION: u16 = 4;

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
    match extractor {
        Extractor::Lines => table::rules(language).is_some(),
        #[cfg(feature = "grammars")]
        Extractor::Syntax => table::grammar(language).is_some(),
        #[cfg(not(feature = "grammars"))]
        Extractor::Syntax => false,
    }
}

/// The symbols of `text`, in the order of their names. Any bytes will do; only the first 2 GB are read.
///
/// For a language with no grammar, [`Extractor::Syntax`] gives what the line rules do.
pub fn extract(extractor: Extractor, language: Language, text: &[u8]) -> Vec<Symbol> {
    let Some(rules) = table::rules(language) else { return Vec::new() };
    let text = &text[..text.len().min(i32::MAX as usize)];
    let outline = rules.scan(text);
    let definitions = match extractor {
        #[cfg(feature = "grammars")]
        Extractor::Syntax if let Some(grammar) = table::grammar(language) => {
            syntax::refine(grammar, text, outline)
        }
        _ => outline.definitions,
    };
    extent::into_symbols(definitions, text, rules.preamble())
}

//! Which rules and which grammar serve each language.

mod dialects;
mod entry;
#[cfg(feature = "grammars")]
mod grammars;
mod literals;
mod patterns;

#[cfg(feature = "grammars")]
pub(super) use grammars::{grammar, own_grammar};

use super::lines::Rules;
use crate::Language;

pub(super) fn rules(language: Language) -> Option<&'static Rules> {
    dialects::rules(language.name()).or_else(|| patterns::rules(language.name()))
}

/// Whether `a = require("a")` and `a = b.a` are how the language brings in what is defined elsewhere.
pub(super) fn imports_by_assignment(language: Language) -> bool {
    matches!(
        language.name(),
        "JavaScript" | "TypeScript" | "TSX" | "Python" | "Cython" | "Starlark" | "Ruby" | "Crystal" | "Zig"
    )
}

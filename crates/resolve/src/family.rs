//! Groups of languages that share their rules for names.

use nearmiss_lang::Language;

/// Languages whose files can declare names for one another, and that look names up alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    /// C, C++ and CUDA.
    C,
    CSharp,
    Go,
    Java,
    Python,
    Rust,
    /// JavaScript and TypeScript.
    Script,
}

impl Family {
    pub fn of(language: Language) -> Option<Self> {
        Some(match language.name() {
            "C" | "C++" | "Cuda" => Self::C,
            "C#" => Self::CSharp,
            "Go" => Self::Go,
            "Java" => Self::Java,
            "Python" => Self::Python,
            "Rust" => Self::Rust,
            "JavaScript" | "TypeScript" | "TSX" => Self::Script,
            _ if is_component(language) => Self::Script,
            _ => return None,
        })
    }

    /// Whether a method names its type's members without `this`, and names live in namespaces that span
    /// files. The same languages tell overloads apart by their parameters.
    pub fn has_namespaces(self) -> bool {
        matches!(self, Self::C | Self::CSharp | Self::Java)
    }

    /// Whether function bodies are left unparsed unless they hold the name that is looked for.
    pub fn skips_bodies(self) -> bool {
        !self.is_dynamic()
    }

    /// Whether types may go undeclared, so that a function's body says what it returns and assigns.
    pub fn is_dynamic(self) -> bool {
        matches!(self, Self::Python | Self::Script)
    }
}

/// Whether a file is markup with scripts in it, which others import by its own name.
pub(crate) fn is_component(language: Language) -> bool {
    matches!(language.name(), "Vue" | "Svelte" | "Astro")
}

/// Whether the language is one whose uses are resolved.
pub fn supports(language: Language) -> bool {
    Family::of(language).is_some()
}

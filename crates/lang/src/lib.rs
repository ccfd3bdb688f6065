//! What nearmiss knows about source code: languages, file traits, identifiers and definitions.

mod language;
pub mod symbols;
mod text;
mod traits;

pub use language::Language;
pub use traits::{Attributes, Traits};

pub mod identifier;

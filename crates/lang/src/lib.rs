//! What nearmiss knows about source code: languages, file traits, identifiers and definitions.

pub mod identifier;
mod language;
pub mod simd;
pub mod stem;
pub mod symbols;
mod text;
mod traits;

pub use language::{Language, Lexis, NameStyle};
pub use text::file_name;
pub use traits::{Attributes, Traits};

//! Exact search: which blocks can hold a match of a regex.
//!
//! The index only narrows. A [`Plan`] may let too many blocks through and never too few, and the
//! caller confirms every match on the text.

mod byte_set;
mod excerpt;
mod narrow;
mod pattern;
mod plan;
mod shape;
mod word;

pub use self::excerpt::Excerpt;
pub use self::pattern::{Case, Pattern};
pub use self::plan::Plan;

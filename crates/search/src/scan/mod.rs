//! Narrow, unpack, confirm: the one way from a pattern to its matches.
//!
//! A [`Scan`] holds the blocks that a [`Plan`](crate::plan::Plan) lets through, and lists the
//! files that have any. [`Scan::matches`] confirms one file, a block at a time. A [`Scanner`]
//! confirms many files on all cores, with a [`Matcher`] for each thread that reads an [`Excerpt`]
//! of each file.

mod candidates;
mod excerpt;
mod scanner;
mod stretches;

pub use self::candidates::{Candidate, Scan, confirm};
pub use self::excerpt::{Excerpt, ExcerptOptions};
pub use self::scanner::{Matcher, Scanner};
pub use self::stretches::stretches;

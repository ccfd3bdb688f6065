//! Scores. Every confirmed file has one vector of named [`Features`], and `weights.txt` has their weights.
//!
//! A retriever contributes the features of its own kind of match. The [`EXTRACTORS`] add those that every
//! file has, whichever retriever found it. To add one, write its file, list it here, give it a prior in
//! `priors.txt`, and fit the weights again.

mod conclusive;
mod confirmed;
mod definition;
mod feature;
mod file;
pub mod qualifier;
mod tier;

pub use self::conclusive::{is_conclusive_name, is_conclusive_text};
pub use self::confirmed::ConfirmedFile;
pub use self::definition::{best_symbol, definition, symbol_features};
pub use self::feature::{Feature, Features, doublings, score};
pub use self::file::{FILE_NAME, IN_STRING, file};
pub use self::tier::of_tier;

const EXTRACTORS: &[fn(&ConfirmedFile) -> Features] = &[definition::extract, file::extract];

/// A file's whole feature vector, given the features of its match.
pub fn features(file: &ConfirmedFile, of_match: Features) -> Features {
    let common = EXTRACTORS.iter().flat_map(|extract| extract(file));
    Features::default().with_all(common).with_all(of_match)
}

//! When a match is good enough that no rival of a later tier need be tried.

use super::feature::Feature;

// These are scores, and not weights.
const OF_NAME: Feature = Feature::named("conclusive score of a name");
const OF_TEXT: Feature = Feature::named("conclusive score of a text");

/// The least score of a conclusive match.
pub fn conclusive_score(is_of_name: bool) -> f32 {
    if is_of_name { OF_NAME } else { OF_TEXT }.score(true)
}

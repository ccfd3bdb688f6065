//! The match tier as a feature.

use super::confirmed::ConfirmedFile;
use super::feature::{Feature, Features};

const TIER: Feature = Feature::named("tier");

/// Earlier tiers have higher values.
pub fn extract(file: &ConfirmedFile) -> Features {
    features(file.tier)
}

pub(super) fn features(tier: usize) -> Features {
    Features::default().with(TIER, 10.0 - tier as f32)
}

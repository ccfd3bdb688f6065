//! The match tier as a feature. The coordinator adds it, since a retriever may run in one of several tiers.

use super::feature::{Feature, Features};

const TIER: Feature = Feature::named("tier");

/// Tiers count from 0, and earlier ones have higher values.
pub fn of_tier(tier: usize) -> Features {
    Features::default().with(TIER, 10.0 - tier as f32)
}

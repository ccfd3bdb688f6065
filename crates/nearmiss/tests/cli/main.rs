//! The real binary in scratch folders, with ripgrep 15 as the oracle.

mod awkward;
mod grep;
mod scratch;
#[cfg(unix)]
mod sources;

//! The sidecar with the definitions in a segment's blobs.

mod build;
mod codec;
mod file;

use std::time::Instant;

use self::build::Extraction;
pub use self::build::pending_bytes;
pub use self::file::Definition;
pub(crate) use self::file::symbol_language;
use super::kind::{Pass, Sidecar, Unwritten};
use crate::Result;
use crate::part::Part;
use crate::progress::Progress;

pub(super) struct Symbols;

impl Sidecar for Symbols {
    fn name(&self) -> &'static str {
        file::NAME
    }

    /// Each blob also records the version of the rules that found its symbols, so better rules need no new
    /// one here.
    fn version(&self) -> u32 {
        1
    }

    fn section_count(&self) -> usize {
        file::sections::COUNT
    }

    fn pending_bytes(&self, part: &Part, pass: Pass) -> Result<u64> {
        build::pending_in_pass(part, pass)
    }

    fn build(
        &self,
        part: &Part,
        pass: Pass,
        deadline: Instant,
        progress: &Progress,
    ) -> Result<Box<dyn Unwritten>> {
        Ok(Box::new(Extraction::run(part, pass, deadline, progress)?))
    }

    fn inherit(&self, part: &Part, merged: &[&Part]) -> Result<Option<Box<dyn Unwritten>>> {
        Ok(Some(Box::new(Extraction::inherit(part, merged)?)))
    }
}

//! The option of servers and workers for keeping text unpacked.

use clap::Args;

#[derive(Args)]
pub struct BlockCacheArguments {
    /// The memory for text that searches keep coming back to; 0 for none
    #[arg(long, value_name = "MIB", env = "NEARMISS_BLOCK_CACHE", default_value_t = 128)]
    block_cache: u16,
}

impl BlockCacheArguments {
    pub fn apply(&self) {
        nearmiss_index::segment::cache_blocks(usize::from(self.block_cache) << 20);
    }
}

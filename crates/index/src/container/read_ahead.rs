//! Tells the system how much to read around a page that is not in its cache.
//!
//! A look-up touches a few scattered bytes, and reading half a megabyte around each would fetch a good part
//! of the index. A scan or a long-lived server does want that, so read-ahead starts off and is turned on
//! after many reads.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use memmap2::Mmap;

const SCATTERED_READS: u32 = 1024;
const LONG_READ: usize = 128 << 10;

#[derive(Default)]
pub(super) struct ReadAhead {
    first_uses: AtomicU32,
}

enum Hint {
    Scattered,
    Usual,
    Soon,
}

impl ReadAhead {
    pub fn turn_off(map: &Mmap) {
        advise(map, Hint::Scattered, 0..map.len());
    }

    pub fn turn_on(&self, map: &Mmap) {
        self.first_uses.store(SCATTERED_READS + 1, Relaxed);
        advise(map, Hint::Usual, 0..map.len());
    }

    /// Counts a read of unchecked pages. Turns read-ahead on after enough of them, or prefetches a long one.
    pub fn before_first_use(&self, map: &Mmap, bytes: Range<usize>) {
        if self.first_uses.load(Relaxed) > SCATTERED_READS {
            return;
        }
        if self.first_uses.fetch_add(1, Relaxed) == SCATTERED_READS {
            self.turn_on(map);
        } else if bytes.len() >= LONG_READ {
            advise(map, Hint::Soon, bytes);
        }
    }
}

#[cfg(unix)]
fn advise(map: &Mmap, hint: Hint, bytes: Range<usize>) {
    use memmap2::Advice;
    let advice = match hint {
        Hint::Scattered => Advice::Random,
        Hint::Usual => Advice::Normal,
        Hint::Soon => Advice::WillNeed,
    };
    // A hint that is not taken changes only the speed.
    let _ = map.advise_range(advice, bytes.start, bytes.len());
}

#[cfg(not(unix))]
fn advise(_: &Mmap, _: Hint, _: Range<usize>) {}

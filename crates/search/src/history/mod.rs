//! Questions about commits, answered from the [history shards](nearmiss_index::history).
//!
//! A search compiles its texts to `terms`, which find their rows through the vocabulary and the grams as in
//! a search of files. `selection` applies the filters, `search` combines and orders the commits, and `lines`
//! reads what is shown of them. `file_log` and `blame` follow one file through its changes' records.

mod blame;
mod commit;
mod file_log;
mod lines;
mod matches;
mod search;
mod selection;
mod source;
mod terms;

pub use self::blame::{BlamedLines, blame};
pub use self::commit::{CommitInfo, ShownChange, show};
pub use self::file_log::{LogEntry, file_log};
pub use self::lines::{ShownLine, Side};
pub use self::search::{CommitHit, Findings, Order, find};
pub use self::source::SourceHistory;
pub use self::terms::{Terms, Tolerance};

//! What keeps one caller, or one kind of request, from using up the server.

mod accounts;
mod bodies;
mod pools;
mod shares;

pub use self::accounts::Accounts;
pub use self::bodies::{MAX_REQUEST_BYTES, charge_for_reply, guarded, hold_until_sent, is_small, read_body};
pub use self::pools::{ScanPools, SearchPools};
pub use self::shares::{Account, Resource, Shares};

//! The questions that front ends ask. Each is also the query string of its route under `/api/v1`, so the
//! comments on its fields are the API's documentation. An empty text counts as absent.
//!
//! A question about one source has nothing to merge, so it is itself the request to that source's partition.

mod common;
mod file;
mod grep;
mod history;
mod navigate;
mod paths;
mod search;
mod sources;

pub use self::common::{MAX_SERVED_LIMIT, Question};
pub use self::file::{File, Outline, Raw};
pub use self::grep::{Grep, Sensitivity};
pub use self::history::{Blame, Commit, FileLog};
pub use self::navigate::{Definitions, Implementations, References};
pub use self::paths::{Paths, Tree};
pub use self::search::{Examples, Search, Suggest};
pub use self::sources::{LeftOut, Revisions, Sources};

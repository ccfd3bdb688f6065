//! The JSON of the command line and the HTTP API. The `schema` feature adds its OpenAPI schemas.

mod coverage;
mod files;
mod grep;
mod history;
mod line;
mod navigate;
mod search;
mod sources;
mod status;
mod suggest;

pub use self::coverage::*;
pub use self::files::*;
pub use self::grep::*;
pub use self::history::*;
pub use self::line::*;
pub use self::navigate::*;
pub use self::search::*;
pub use self::sources::*;
pub use self::status::*;
pub use self::suggest::*;

//! What can go wrong with git.

use std::path::PathBuf;
use std::time::Duration;

/// A failure to fetch or read a repository. No message holds a credential.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run git: {0}; git 2.31 or later must be on the PATH")]
    CannotRun(std::io::Error),
    #[error("{url:?} is not a usable git URL: {reason}")]
    BadUrl { url: String, reason: String },
    #[error("bad branch pattern: {0}")]
    BadGlob(#[from] globset::Error),
    #[error("there is no git repository at {}", .0.display())]
    NotARepository(PathBuf),
    #[error("cannot fetch {url}: {message}")]
    Fetch { url: String, message: String },
    #[error("gave up on {url} after {} s; check the network and the server", .waited.as_secs())]
    Stalled { url: String, waited: Duration },
    #[error("the HEAD of {0} names a branch that does not exist; set the repository's default branch")]
    MissingDefaultBranch(String),
    /// If the repository is a clone, the next [`Mirror::update`](super::Mirror::update) remakes it.
    #[error("cannot read the git repository at {}: {message}", .path.display())]
    Damaged { path: PathBuf, message: String },
    #[error(
        "{} is a partial clone and lacks some files on purpose; fetch them with `git fetch --refetch --no-filter`",
        .0.display()
    )]
    PartialClone(PathBuf),
    #[error("cannot write the clone at {}: {cause}", .path.display())]
    CannotWrite { path: PathBuf, cause: std::io::Error },
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

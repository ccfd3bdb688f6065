//! What can go wrong. No message quotes a file, since agents' settings hold secrets.

use std::io;
use std::path::PathBuf;

/// Why a set-up cannot start, or why one file was left as it is. The caller names that file.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("not valid {language} at line {line}: {cause}; correct it and run this again")]
    Syntax { language: &'static str, line: usize, cause: String },
    #[error("{0} should hold names with their values; correct it and run this again")]
    NotATable(String),
    #[error(
        "cannot be edited without changing other settings; if {0:?} or its nearmiss entry is there twice, merge the two"
    )]
    Ambiguous(String),
    #[error("needs one `<!-- nearmiss:start -->` line and then one `<!-- nearmiss:end -->`, or neither")]
    Markers,
    #[error("not UTF-8 text; save it as UTF-8 and run this again")]
    Encoding,
    #[error("not a regular file; move it away and run this again")]
    NotAFile,
    #[error("{} is a file, but should be a folder; move it away and run this again", .0.display())]
    NotAFolder(PathBuf),
    #[error("read-only; make it writable, or make the change where the file is generated")]
    ReadOnly,
    #[error("the link {} leads nowhere; mend or delete it", .0.display())]
    BrokenLink(PathBuf),
    #[error("leads out of the repository's files, to {}; replace the link with a file", .0.display())]
    OutsideProject(PathBuf),
    #[error("changed by another program just now; run this again")]
    Changed,
    #[error("{0}; check the owner and permissions of the file and its folder")]
    Denied(io::Error),
    #[error(transparent)]
    Io(io::Error),
    #[error("cannot use the record of the set-up, {}: {cause}", path.display())]
    Record { path: PathBuf, cause: Box<Error> },
    #[error("{0}; delete it, and give --force to replace or remove what it listed")]
    DamagedRecord(serde_json::Error),
    #[error(
        "an agent would not take {0:?} literally; use a UTF-8 name without variables or control characters"
    )]
    NotLiteral(String),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::PermissionDenied => Self::Denied(error),
            io::ErrorKind::ReadOnlyFilesystem => Self::ReadOnly,
            _ => Self::Io(error),
        }
    }
}

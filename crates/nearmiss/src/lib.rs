//! Code search that forgives typos, as a library.
//!
//! An [`Index`] is a folder, the same one that `nearmiss --index DIR` uses. Add folders and git
//! repositories to it, then [`search`](Index::search) for what you half remember,
//! [`grep`](Index::grep) for every match of a regex, or look up a name's [`definitions`](Index::definitions)
//! and [`references`](Index::references). [`Index::of_folder`] searches one folder with no set-up.
//!
//! ```
//! # let scratch = tempfile::tempdir()?;
//! # let (index_folder, project) = (scratch.path().join("index"), scratch.path().join("app"));
//! # std::fs::create_dir(&project)?;
//! std::fs::write(project.join("pods.go"), "package pods\n\nfunc addPod() {}\n")?;
//!
//! let index = nearmiss::Index::open(index_folder)?;
//! index.add(&project)?;
//!
//! let found = index.search("adPod", 0..10)?;
//! let best = &found.hits[0];
//! assert_eq!((&*best.source, &*best.path, best.line), ("app", "pods.go", 3));
//! assert!(best.is_definition && best.is_near_miss);
//! assert_eq!(found.corrections, ["addPod"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod library {
    pub mod answers;
    pub mod error;
    pub mod history;
    pub mod index;
    pub mod pattern;
}

pub use library::answers::{
    Definition, Definitions, GrepFile, GrepSummary, Hit, Line, ReferenceFile, ReferenceGroup, ReferenceRole,
    References, SearchResults, Use,
};
pub use library::error::{Error, ErrorKind, Result};
pub use library::history::{Blame, Change, Commit, CommitHit, FileLog};
pub use library::index::Index;
pub use library::pattern::Pattern;

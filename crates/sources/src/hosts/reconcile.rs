//! What a new listing means for the repositories already indexed.

use std::collections::BTreeMap;

use super::{Error, Repository, Result};

/// Apply removals, then all renames together, then additions: a name can pass from one repository to another.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Reconciliation {
    pub added: Vec<Repository>,
    pub renamed: Vec<Rename>,
    /// Ids.
    pub removed: Vec<u64>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Rename {
    pub old_name: String,
    pub repository: Repository,
}

/// Compares the ids and names of known repositories with a complete listing.
///
/// A host that has lost its data, or a token that has lost its rights, lists nothing. That is refused.
pub fn reconcile<'a>(
    known: impl IntoIterator<Item = (u64, &'a str)>,
    listed: &[Repository],
) -> Result<Reconciliation> {
    let mut unlisted: BTreeMap<_, _> = known.into_iter().collect();
    if listed.is_empty() && !unlisted.is_empty() {
        return Err(Error::SuddenlyEmpty { known: unlisted.len() });
    }
    let (mut added, mut renamed) = (Vec::new(), Vec::new());
    for repository in listed {
        match unlisted.remove(&repository.id) {
            None => added.push(repository.clone()),
            Some(name) if name == repository.name => {}
            Some(name) => renamed.push(Rename { old_name: name.to_owned(), repository: repository.clone() }),
        }
    }
    Ok(Reconciliation { added, renamed, removed: unlisted.into_keys().collect() })
}

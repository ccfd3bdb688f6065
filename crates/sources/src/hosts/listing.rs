//! Lists an owner's repositories.

use super::client::{Client, RetryPolicy};
use super::error::Result;
use super::repository::Repository;
use super::selector::HostSelector;

/// The repositories that the selector wants, sorted by name: all of them, or an error.
pub fn list(selector: &HostSelector) -> Result<Vec<Repository>> {
    list_with(selector, RetryPolicy::default())
}

/// Like [`list`], with the given timeout and retry settings.
pub fn list_with(selector: &HostSelector, retry_policy: RetryPolicy) -> Result<Vec<Repository>> {
    let is_wanted = selector.filter()?;
    Ok(list_all(selector, retry_policy)?.into_iter().filter(is_wanted).collect())
}

/// All the owner's repositories, including those that the selector's patterns and switches leave out.
pub(super) fn list_all(selector: &HostSelector, retry_policy: RetryPolicy) -> Result<Vec<Repository>> {
    let mut repositories = selector.kind.host().list(&Client::new(selector, retry_policy)?)?;
    repositories.sort_by(|left, right| left.name.cmp(&right.name));
    Ok(repositories)
}

//! An owner on a code host as a source. It has no files: each of its repositories is a source.

use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::client::RetryPolicy;
use super::error::{Error, Result};
use super::listing::list_all;
use super::repository::Repository;
use super::selector::HostSelector;
use crate::clock::now;
use crate::git::{GitSource, Membership};

/// A code host's entry in a catalog.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostSource {
    pub selector: HostSelector,
    pub branches: Vec<String>,
    /// Its repositories' commits are indexed too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub history: bool,
    pub(crate) memory: Memory,
}

/// What is remembered from earlier listings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Memory {
    /// Seconds since 1970 before which the host must not be asked.
    retry_at: u64,
    /// The last listing used a token. One without would lack the private repositories, and so remove them.
    needs_token: bool,
}

impl HostSource {
    pub fn new(selector: HostSelector, branches: Vec<String>) -> Self {
        Self { selector, branches, history: false, memory: Memory::default() }
    }

    /// Every repository that the host shows, wanted or not.
    pub(crate) fn discover(&mut self) -> Result<Vec<Repository>> {
        if now() < self.memory.retry_at {
            let retry_at = UNIX_EPOCH + Duration::from_secs(self.memory.retry_at);
            return Err(Error::RateLimited { url: self.selector.address.clone(), retry_at });
        }
        if self.memory.needs_token {
            self.selector.token_source().read()?;
        }
        let listed = list_all(&self.selector, RetryPolicy::default());
        match &listed {
            Ok(_) => self.memory.needs_token = self.selector.read_token()?.is_some(),
            Err(Error::RateLimited { retry_at, .. }) => {
                self.memory.retry_at = retry_at.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() + 1;
            }
            Err(_) => {}
        }
        listed
    }

    /// The git source for one of the host's repositories. `id` is the host source's own id.
    pub(crate) fn member(&self, id: u64, repository: &Repository) -> GitSource {
        let token = self.memory.needs_token.then(|| self.selector.token_source());
        let mut source = GitSource::new(&repository.clone_url, self.branches.clone(), token);
        source.allow_http = self.selector.allow_http;
        source.history = self.history;
        source.found_on = Some(Membership {
            host: id,
            kind: self.selector.kind,
            repository: repository.id,
            is_archived: repository.is_archived,
            is_fork: repository.is_fork,
            is_public: !repository.is_private,
        });
        source
    }
}

//! One repository of a listing.

use ring::digest;
use url::Url;

use super::error::{Error, Result};
use super::selector::HostSelector;
use crate::git::is_loopback;

/// A repository on a code host, in the same form for every kind of host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    /// Unique on its host, and the same after a rename.
    pub id: u64,
    /// The path below the selector's owner: `tool`, or `subgroup/tool`.
    pub name: String,
    /// The path with the owner: `acme/tool`.
    pub full_name: String,
    pub clone_url: String,
    pub is_fork: bool,
    pub is_archived: bool,
    pub is_private: bool,
    /// Why the repository is left out although the host lists it.
    pub unavailable: Option<&'static str>,
}

impl Repository {
    /// A private repository that is cloned from `clone_path` below the address that the user gave. The
    /// address that the host reports is not used, so that a listing cannot send git anywhere else.
    pub(super) fn new(selector: &HostSelector, id: u64, full_name: &str, clone_path: &str) -> Result<Self> {
        let parts: Vec<_> = full_name.split('/').collect();
        let is_impossible = |part: &str| matches!(part, "" | "." | "..") || part.contains(char::is_control);
        if full_name.split('/').chain(clone_path.split('/')).any(is_impossible) {
            let message = format!("it listed a repository with the impossible name {full_name:?}");
            return Err(Error::Failed { url: selector.address.clone(), message });
        }
        let mut url = Url::parse(&selector.address).map_err(|_| Error::BadAddress)?;
        url.path_segments_mut().map_err(|()| Error::BadAddress)?.pop_if_empty().extend(clone_path.split('/'));
        let owner_depth = selector.owner.split_terminator('/').count().min(parts.len() - 1);
        Ok(Self {
            id,
            name: parts[owner_depth..].join("/"),
            full_name: full_name.to_owned(),
            clone_url: url.into(),
            is_fork: false,
            is_archived: false,
            is_private: true,
            unavailable: None,
        })
    }

    /// Like [`new`](Self::new), for the common layout `ADDRESS/FULL_NAME.git`. A host on this machine, and no
    /// other, may report a `file://` URL to use instead.
    pub(super) fn at_full_name(
        selector: &HostSelector,
        id: u64,
        full_name: &str,
        reported_url: Option<String>,
    ) -> Result<Self> {
        let repository = Self::new(selector, id, full_name, &format!("{full_name}.git"))?;
        let is_local = Url::parse(&selector.address).is_ok_and(|address| is_loopback(&address));
        Ok(match reported_url {
            Some(clone_url) if is_local && clone_url.starts_with("file://") => {
                Self { clone_url, ..repository }
            }
            _ => repository,
        })
    }
}

/// A number for an id that a host gives as text. Catalogs store the result, so this must never change.
pub(super) fn numeric_id(text: &str) -> u64 {
    let hash = digest::digest(&digest::SHA256, text.as_bytes());
    u64::from_be_bytes(*hash.as_ref().first_chunk().expect("the hash has 32 bytes"))
}

//! The kinds of code host.

use std::fmt;

use serde::{Deserialize, Serialize};
use url::Url;

use super::host::Host;
use super::{azure_devops, bitbucket_cloud, bitbucket_dc, gerrit, gitea, github, gitlab};

/// Which API a code host speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HostKind {
    GitHub,
    GitLab,
    Gitea,
    #[serde(rename = "bitbucket")]
    BitbucketCloud,
    #[serde(rename = "bitbucket-dc")]
    BitbucketDataCenter,
    #[serde(rename = "azure-devops")]
    AzureDevOps,
    Gerrit,
}

impl HostKind {
    /// The first kind that recognises a URL or a webhook wins. Gitea sends GitHub's headers beside its own.
    pub(super) const ALL: [Self; 7] = [
        Self::Gitea,
        Self::GitHub,
        Self::GitLab,
        Self::BitbucketCloud,
        Self::BitbucketDataCenter,
        Self::AzureDevOps,
        Self::Gerrit,
    ];

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| name.eq_ignore_ascii_case(kind.name()))
    }

    /// The kind that a git URL's host name and path suggest.
    pub(crate) fn of_remote(remote: &Url) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.host().serves(remote))
    }

    /// Whether the host can be asked who may read each repository.
    pub fn has_permission_mirror(self) -> bool {
        self.host().permissions().is_some()
    }

    fn name(self) -> &'static str {
        match self {
            Self::GitHub => "github",
            Self::GitLab => "gitlab",
            Self::Gitea => "gitea",
            Self::BitbucketCloud => "bitbucket",
            Self::BitbucketDataCenter => "bitbucket-dc",
            Self::AzureDevOps => "azure-devops",
            Self::Gerrit => "gerrit",
        }
    }

    pub(crate) fn host(self) -> &'static dyn Host {
        match self {
            Self::GitHub => &github::GitHub,
            Self::GitLab => &gitlab::GitLab,
            Self::Gitea => &gitea::Gitea,
            Self::BitbucketCloud => &bitbucket_cloud::BitbucketCloud,
            Self::BitbucketDataCenter => &bitbucket_dc::BitbucketDataCenter,
            Self::AzureDevOps => &azure_devops::AzureDevOps,
            Self::Gerrit => &gerrit::Gerrit,
        }
    }
}

impl fmt::Display for HostKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

//! Bitbucket Data Center. The owner is a project's key, or `~USER`.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use url::Url;

use super::client::Client;
use super::error::Result;
use super::host::{GitLogin, Host, basic, bearer};
use super::link::{FileLink, is_named, repository_path, site};
use super::pages::{self, Page, incomplete};
use super::repository::Repository;
use super::webhook::{Headers, Proof, Push, WebhookError};
use crate::secret::Secret;

pub(super) struct BitbucketDataCenter;

impl Host for BitbucketDataCenter {
    fn public_address(&self) -> Option<&'static str> {
        None
    }

    fn forms(&self) -> &'static [&'static str] {
        &["https://HOST/PROJECT_KEY"]
    }

    fn api_address(&self, address: &str) -> String {
        format!("{address}/rest/api/1.0")
    }

    fn token_variable(&self, _: &str) -> &'static str {
        "BITBUCKET_DC_TOKEN"
    }

    fn authorization(&self, user: Option<&str>, token: &Secret) -> Secret {
        user.map_or_else(|| bearer(token), |user| basic(user, token))
    }

    /// A project's token has no user, so it cannot be a password.
    fn git_login<'a>(&self, user: Option<&'a str>) -> GitLogin<'a> {
        user.map_or(GitLogin::Bearer, |user| GitLogin::Password { user })
    }

    fn list(&self, client: &Client) -> Result<Vec<Repository>> {
        let selector = client.selector;
        let first = client.get(&format!("/projects/{}/repos?limit=1000", selector.owner))?;
        let repository = |Described { id, slug, project, public, archived, origin }| {
            let clone_path = format!("scm/{}/{slug}.git", project.key.to_lowercase());
            Ok(Repository {
                is_fork: origin.is_some(),
                is_archived: archived,
                is_private: !(public || project.public),
                ..Repository::new(selector, id, &format!("{}/{slug}", project.key), &clone_path)?
            })
        };
        pages::read_all(client, first, |reply| {
            let Listing { values, is_last_page, next_page_start } = reply.json()?;
            let next = match next_page_start {
                _ if is_last_page => None,
                Some(start) => Some(format!("limit=1000&start={start}")),
                None => return Err(incomplete("it does not say where its next page starts")),
            };
            Ok(Page {
                repositories: values.into_iter().map(repository).collect::<Result<_>>()?,
                total: None,
                next,
            })
        })
    }

    fn serves(&self, remote: &Url) -> bool {
        is_named(remote, &["bitbucket"])
    }

    fn file_link(&self, remote: &Url, file: &FileLink) -> Option<String> {
        Some(format!("{}/browse/{}?at={}{}", home_page(remote)?, file.path, file.commit, file.anchor("#")))
    }

    fn commit_link(&self, remote: &Url, commit: &str) -> Option<String> {
        Some(format!("{}/commits/{commit}", home_page(remote)?))
    }

    fn proof<'a>(&self, headers: Headers<'a>, _: &Secret) -> Option<Proof<'a>> {
        headers.get("x-hub-signature").map(Proof::BodySignature)
    }

    fn push(&self, headers: Headers, event: &Value) -> Result<Option<Push>, WebhookError> {
        let (repository, changes_listing) = match headers.get("x-event-key") {
            Some("repo:refs_changed") => (&event["repository"], false),
            Some("repo:modified") => (&event["new"], true),
            _ => return Ok(None),
        };
        let parts = repository["project"]["key"].as_str().zip(repository["slug"].as_str());
        let full_name = parts.map(|(key, slug)| format!("{key}/{slug}"));
        let urls = repository["links"]["clone"].as_array().into_iter().flatten().map(|link| &link["href"]);
        Push::new(repository["id"].as_u64(), full_name.as_deref(), urls, changes_listing).map(Some)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listing {
    values: Vec<Described>,
    is_last_page: bool,
    next_page_start: Option<u64>,
}

#[derive(Deserialize)]
struct Described {
    id: u64,
    slug: String,
    project: Project,
    #[serde(default)]
    public: bool,
    #[serde(default)]
    archived: bool,
    /// The repository that this one is a fork of.
    origin: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Project {
    key: String,
    #[serde(default)]
    public: bool,
}

/// The repository's page. A git URL's path is `[CONTEXT/]scm/KEY/SLUG`, or `KEY/SLUG` over SSH.
fn home_page(remote: &Url) -> Option<String> {
    let path = format!("/{}", repository_path(remote));
    let (rest, slug) = path.rsplit_once('/')?;
    let (context, key) = rest.rsplit_once('/')?;
    let owner = match key.strip_prefix('~') {
        Some(user) => format!("users/{user}"),
        None => format!("projects/{}", key.to_uppercase()),
    };
    Some(format!("{}{}/{owner}/repos/{slug}", site(remote)?, context.strip_suffix("/scm").unwrap_or(context)))
}

//! Bitbucket Cloud. The owner is a workspace.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use url::Url;

use super::client::Client;
use super::error::{Error, Result};
use super::host::{GitLogin, Host, basic, bearer};
use super::link::{FileLink, home_page};
use super::pages::{self, Page, query_of};
use super::repository::{Repository, numeric_id};
use super::webhook::{Headers, Proof, Push, WebhookError};
use crate::secret::Secret;

const PUBLIC_ADDRESS: &str = "https://bitbucket.org";

pub(super) struct BitbucketCloud;

impl Host for BitbucketCloud {
    fn public_address(&self) -> Option<&'static str> {
        Some(PUBLIC_ADDRESS)
    }

    fn forms(&self) -> &'static [&'static str] {
        &["WORKSPACE"]
    }

    fn api_address(&self, address: &str) -> String {
        // Any other address is a proxy of the site, which also serves the API below this path.
        if address == PUBLIC_ADDRESS {
            "https://api.bitbucket.org/2.0".into()
        } else {
            format!("{address}/!api/2.0")
        }
    }

    fn token_variable(&self, _: &str) -> &'static str {
        "BITBUCKET_TOKEN"
    }

    /// A person's API token goes with their e-mail address, and a workspace's access token alone.
    fn authorization(&self, user: Option<&str>, token: &Secret) -> Secret {
        user.map_or_else(|| bearer(token), |user| basic(user, token))
    }

    /// Git takes no e-mail address, but has a fixed name for each kind of token.
    fn git_login<'a>(&self, user: Option<&'a str>) -> GitLogin<'a> {
        let user = match user {
            None => "x-token-auth",
            Some(email) if email.contains('@') => "x-bitbucket-api-token-auth",
            Some(user) => user,
        };
        GitLogin::Password { user }
    }

    fn list(&self, client: &Client) -> Result<Vec<Repository>> {
        let selector = client.selector;
        let first = match client.get(&format!("/repositories/{}?pagelen=100&sort=created_on", selector.owner))
        {
            Err(Error::NotFound { .. }) if selector.address != PUBLIC_ADDRESS => {
                let advice =
                    "it is not Bitbucket Cloud; for your own server, write bitbucket-dc:https://HOST/PROJECT";
                return Err(client.failed(advice));
            }
            first => first?,
        };
        let repository = |it: Described| {
            Ok(Repository {
                is_fork: it.parent.is_some(),
                is_private: it.is_private,
                ..Repository::at_full_name(selector, numeric_id(&it.uuid), &it.full_name, None)?
            })
        };
        pages::read_all(client, first, |reply| {
            let Listing { values, size, next } = reply.json()?;
            Ok(Page {
                repositories: values.into_iter().map(repository).collect::<Result<_>>()?,
                total: size,
                next: next.as_deref().map(query_of).transpose()?,
            })
        })
    }

    fn serves(&self, remote: &Url) -> bool {
        remote.host_str() == Some("bitbucket.org")
    }

    fn file_link(&self, remote: &Url, file: &FileLink) -> Option<String> {
        Some(format!("{}/src/{}/{}{}", home_page(remote)?, file.commit, file.path, file.anchor("#lines-")))
    }

    fn commit_link(&self, remote: &Url, commit: &str) -> Option<String> {
        Some(format!("{}/commits/{commit}", home_page(remote)?))
    }

    fn proof<'a>(&self, headers: Headers<'a>, _: &Secret) -> Option<Proof<'a>> {
        headers.get("x-hub-signature").map(Proof::BodySignature)
    }

    fn push(&self, headers: Headers, event: &Value) -> Result<Option<Push>, WebhookError> {
        let changes_listing = match headers.get("x-event-key") {
            Some("repo:push") => false,
            Some("repo:created" | "repo:updated" | "repo:deleted" | "repo:transfer") => true,
            _ => return Ok(None),
        };
        let repository = &event["repository"];
        let id = repository["uuid"].as_str().map(numeric_id);
        // The event has no clone URL, but the repository's page has the same path.
        let page = &repository["links"]["html"]["href"];
        Push::new(id, repository["full_name"].as_str(), [page], changes_listing).map(Some)
    }
}

#[derive(Deserialize)]
struct Listing {
    values: Vec<Described>,
    size: Option<usize>,
    next: Option<String>,
}

#[derive(Deserialize)]
struct Described {
    uuid: String,
    full_name: String,
    is_private: bool,
    parent: Option<IgnoredAny>,
}

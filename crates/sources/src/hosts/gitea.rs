//! Gitea and Forgejo.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::client::{Client, or_if_missing};
use super::error::{Error, Result};
use super::github;
use super::host::{Host, Permissions};
use super::link::{FileLink, home_page, is_named};
use super::pages::{self, Page, incomplete};
use super::repository::Repository;
use super::webhook::{Headers, Proof, Push, WebhookError};
use crate::secret::Secret;

pub(super) struct Gitea;

impl Host for Gitea {
    fn public_address(&self) -> Option<&'static str> {
        Some("https://gitea.com")
    }

    fn api_address(&self, address: &str) -> String {
        format!("{address}/api/v1")
    }

    fn token_variable(&self, _: &str) -> &'static str {
        "GITEA_TOKEN"
    }

    fn list(&self, client: &Client) -> Result<Vec<Repository>> {
        #[derive(Deserialize)]
        struct Owner {
            id: u64,
        }
        let owner = &client.selector.owner;
        let as_user = || client.get(&format!("/users/{owner}"));
        let Owner { id } = or_if_missing(client.get(&format!("/orgs/{owner}")), as_user)?.json()?;
        // Unlike the owner's own list, the search can be put in a fixed order.
        let first =
            client.get(&format!("/repos/search?uid={id}&exclusive=true&sort=id&order=asc&limit=100"))?;
        let repository = |it: Described| {
            Ok(Repository {
                is_fork: it.fork,
                is_archived: it.archived,
                is_private: it.private != Some(false) || it.internal,
                ..Repository::at_full_name(client.selector, it.id, &it.full_name, it.clone_url)?
            })
        };
        pages::read_all(client, first, |reply| match reply.json()? {
            Search { ok: true, data } => Page::linked(reply, data.into_iter().map(repository)),
            Search { ok: false, .. } => Err(incomplete("the host's search failed")),
        })
    }

    fn permissions(&self) -> Option<Box<dyn Permissions>> {
        Some(Box::new(Teams::default()))
    }

    fn serves(&self, remote: &Url) -> bool {
        is_named(remote, &["gitea", "forgejo", "codeberg"])
    }

    fn file_link(&self, remote: &Url, file: &FileLink) -> Option<String> {
        file.below(remote, "src/commit", "?display=source")
    }

    fn commit_link(&self, remote: &Url, commit: &str) -> Option<String> {
        Some(format!("{}/commit/{commit}", home_page(remote)?))
    }

    fn proof<'a>(&self, headers: Headers<'a>, _: &Secret) -> Option<Proof<'a>> {
        // Without a secret the header is sent empty.
        headers.get("x-gitea-signature").filter(|hex| !hex.is_empty()).map(Proof::JsonSignature)
    }

    fn push(&self, headers: Headers, event: &Value) -> Result<Option<Push>, WebhookError> {
        github::push_of(headers.get("x-gitea-event"), event)
    }
}

#[derive(Deserialize)]
struct Search {
    ok: bool,
    data: Vec<Described>,
}

#[derive(Deserialize)]
struct Described {
    id: u64,
    full_name: String,
    clone_url: Option<String>,
    #[serde(default)]
    fork: bool,
    #[serde(default)]
    archived: bool,
    private: Option<bool>,
    #[serde(default)]
    internal: bool,
}

#[derive(Default)]
struct Teams {
    /// The logins of each team that has been asked about, by its id.
    members: HashMap<u64, Vec<String>>,
}

#[derive(Deserialize)]
struct Account {
    login: String,
    #[serde(default)]
    prohibit_login: bool,
    visibility: Option<String>,
}

#[derive(Deserialize)]
struct Team {
    id: u64,
    permission: String,
    units_map: Option<HashMap<String, String>>,
}

impl Permissions for Teams {
    fn is_public(&mut self, client: &Client, repository: &Repository) -> Result<bool> {
        Ok(owner_of(client, repository)?.visibility.as_deref() == Some("public"))
    }

    fn readers(
        &mut self,
        client: &Client,
        repository: &Repository,
        _: &[Repository],
    ) -> Result<BTreeSet<String>> {
        let name = &repository.full_name;
        let mut readers =
            BTreeSet::from_iter(logins(client, &format!("/repos/{name}/collaborators?limit=100"))?);
        let teams: Vec<Team> = match pages::read_numbered(client, &format!("/repos/{name}/teams?limit=100")) {
            // A user's own repository has no teams.
            Err(Error::Failed { message, .. }) if message.starts_with("405") => {
                readers.extend(owner_of(client, repository)?.into_reader());
                Vec::new()
            }
            teams => teams?,
        };
        for Team { id, .. } in teams.into_iter().filter(Team::may_read_code) {
            if let Entry::Vacant(entry) = self.members.entry(id) {
                entry.insert(logins(client, &format!("/teams/{id}/members?limit=100"))?);
            }
            readers.extend(self.members[&id].iter().cloned());
        }
        Ok(readers)
    }
}

fn owner_of(client: &Client, repository: &Repository) -> Result<Account> {
    #[derive(Deserialize)]
    struct Owned {
        owner: Account,
    }
    Ok(client.get(&format!("/repositories/{}", repository.id))?.json::<Owned>()?.owner)
}

fn logins(client: &Client, route: &str) -> Result<Vec<String>> {
    Ok(pages::read_numbered(client, route)?.into_iter().filter_map(Account::into_reader).collect())
}

impl Account {
    fn into_reader(self) -> Option<String> {
        (!self.prohibit_login).then_some(self.login)
    }
}

impl Team {
    fn may_read_code(&self) -> bool {
        let code = self.units_map.as_ref().and_then(|units| units.get("repo.code"));
        matches!(&*self.permission, "owner" | "admin") || code.is_some_and(|access| access != "none")
    }
}

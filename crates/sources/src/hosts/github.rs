//! GitHub and GitHub Enterprise.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::client::{Client, or_if_missing};
use super::error::{Error, Result, shown};
use super::host::{GitLogin, Host, Permissions};
use super::link::{FileLink, home_page, is_named};
use super::pages::{self, MAX_PAGES, Page, incomplete};
use super::reply::Reply;
use super::repository::Repository;
use super::webhook::{Headers, Proof, Push, WebhookError};
use crate::secret::Secret;

const PUBLIC_ADDRESS: &str = "https://github.com";
/// A query for a page of collaborators of this many repositories costs one point of the hourly limit.
const LARGEST_BATCH: usize = 100;
/// A query this small that fails has not failed for its size.
const SMALLEST_BATCH: usize = 12;

pub(super) struct GitHub;

impl Host for GitHub {
    fn public_address(&self) -> Option<&'static str> {
        Some(PUBLIC_ADDRESS)
    }

    fn api_address(&self, address: &str) -> String {
        if address == PUBLIC_ADDRESS || address.ends_with(".ghe.com") {
            address.replacen("://", "://api.", 1)
        } else {
            format!("{address}/api/v3")
        }
    }

    fn token_variable(&self, address: &str) -> &'static str {
        // GITHUB_TOKEN is often set unasked, and is for github.com alone.
        if address == PUBLIC_ADDRESS { "GITHUB_TOKEN" } else { "GITHUB_ENTERPRISE_TOKEN" }
    }

    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[("accept", "application/vnd.github+json")]
    }

    fn git_login<'a>(&self, user: Option<&'a str>) -> GitLogin<'a> {
        GitLogin::Password { user: user.unwrap_or("x-access-token") }
    }

    fn list(&self, client: &Client) -> Result<Vec<Repository>> {
        const QUERY: &str = "per_page=100&sort=created&direction=asc";
        let owner = &client.selector.owner;
        let first = or_if_missing(client.get(&format!("/orgs/{owner}/repos?type=all&{QUERY}")), || {
            // A user's private repositories are listed only under the token's own installation or account.
            if client.selector.app.is_some() {
                client.get("/installation/repositories?per_page=100")
            } else if is_own_account(client)? {
                client.get(&format!("/user/repos?affiliation=owner&{QUERY}"))
            } else {
                client.get(&format!("/users/{owner}/repos?type=owner&{QUERY}"))
            }
        })?;
        pages::read_all(client, first, |reply| page(client, reply))
    }

    fn permissions(&self) -> Option<Box<dyn Permissions>> {
        Some(Box::new(Collaborators { batch_size: LARGEST_BATCH, has_graphql: true, read: HashMap::new() }))
    }

    fn serves(&self, remote: &Url) -> bool {
        is_named(remote, &["github", "ghe"])
    }

    fn file_link(&self, remote: &Url, file: &FileLink) -> Option<String> {
        file.below(remote, "blob", "?plain=1")
    }

    fn commit_link(&self, remote: &Url, commit: &str) -> Option<String> {
        Some(format!("{}/commit/{commit}", home_page(remote)?))
    }

    fn proof<'a>(&self, headers: Headers<'a>, _: &Secret) -> Option<Proof<'a>> {
        headers.get("x-hub-signature-256").map(Proof::BodySignature)
    }

    fn push(&self, headers: Headers, event: &Value) -> Result<Option<Push>, WebhookError> {
        push_of(headers.get("x-github-event"), event)
    }
}

/// Reads the event with this name. Gitea's events have the same form.
pub(super) fn push_of(name: Option<&str>, event: &Value) -> Result<Option<Push>, WebhookError> {
    let changes_listing = match name {
        Some("push" | "create" | "delete") => false,
        Some("repository") => true,
        _ => return Ok(None),
    };
    let repository = &event["repository"];
    let urls = [&repository["clone_url"], &repository["ssh_url"]];
    Push::new(repository["id"].as_u64(), repository["full_name"].as_str(), urls, changes_listing).map(Some)
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Listing {
    Owner(Vec<Described>),
    Installation { repositories: Vec<Described> },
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
    #[serde(default)]
    disabled: bool,
    private: Option<bool>,
    visibility: Option<String>,
}

#[derive(Deserialize)]
struct Account {
    login: String,
    permissions: Option<HashMap<String, bool>>,
}

fn is_own_account(client: &Client) -> Result<bool> {
    if client.is_anonymous() {
        return Ok(false);
    }
    match client.get("/user") {
        // An app's token has no account.
        Err(Error::Refused { .. }) => Ok(false),
        reply => Ok(reply?.json::<Account>()?.login.eq_ignore_ascii_case(&client.selector.owner)),
    }
}

fn page(client: &Client, reply: &Reply) -> Result<Page> {
    if reply.header("x-github-sso").is_some_and(|value| value.starts_with("partial-results")) {
        return Err(incomplete("the token is not authorised for single sign-on"));
    }
    let (Listing::Owner(listed) | Listing::Installation { repositories: listed }) = reply.json()?;
    let repository = |it: Described| {
        Ok(Repository {
            is_fork: it.fork,
            is_archived: it.archived,
            is_private: it.private != Some(false) || it.visibility.is_some_and(|seen| seen != "public"),
            unavailable: it.disabled.then_some("GitHub has disabled it"),
            ..Repository::at_full_name(client.selector, it.id, &it.full_name, it.clone_url)?
        })
    };
    Page::linked(reply, listed.into_iter().map(repository))
}

/// Reads collaborators through GraphQL, many repositories at once. REST takes a request for each, which is
/// more than a large organisation's hourly limit. Its ETags do not help a first round, and lapse with each
/// new token of an app.
struct Collaborators {
    batch_size: usize,
    /// False once GraphQL has turned out to be missing or closed, as behind a proxy that passes on only REST.
    has_graphql: bool,
    /// The last batch's answers, by the repository's id.
    read: HashMap<u64, Result<BTreeSet<String>>>,
}

/// A repository whose collaborators have not all been read.
struct Unfinished<'a> {
    repository: &'a Repository,
    logins: BTreeSet<String>,
    cursor: Value,
}

impl Permissions for Collaborators {
    fn is_public(&mut self, _: &Client, _: &Repository) -> Result<bool> {
        Ok(true)
    }

    fn readers(
        &mut self,
        client: &Client,
        repository: &Repository,
        upcoming: &[Repository],
    ) -> Result<BTreeSet<String>> {
        while self.has_graphql {
            if let Some(readers) = self.read.remove(&repository.id) {
                return readers;
            }
            let batch: Vec<_> = [repository].into_iter().chain(upcoming).take(self.batch_size).collect();
            match read_batch(client, &batch) {
                Ok(read) => self.read = read,
                Err(Error::NotFound { .. } | Error::Refused { .. }) => self.has_graphql = false,
                // GitHub ends a query after ten seconds.
                Err(Error::Failed { .. }) if batch.len() > SMALLEST_BATCH => {
                    self.batch_size = (batch.len() / 2).max(SMALLEST_BATCH);
                }
                Err(Error::Failed { url, message }) => {
                    let failure = || Err(Error::Failed { url: url.clone(), message: message.clone() });
                    self.read = batch.iter().map(|repository| (repository.id, failure())).collect();
                }
                Err(error) => return Err(error),
            }
        }
        let route = format!("/repos/{}/collaborators?affiliation=all&per_page=100", repository.full_name);
        let may_pull =
            |it: &Account| it.permissions.as_ref().is_none_or(|may| may.get("pull") == Some(&true));
        Ok(pages::read_numbered(client, &route)?.into_iter().filter(may_pull).map(|it| it.login).collect())
    }
}

/// Gives an answer for every repository of `batch`, by its id.
fn read_batch(client: &Client, batch: &[&Repository]) -> Result<HashMap<u64, Result<BTreeSet<String>>>> {
    let url = format!("{}/graphql", client.selector.api_address().trim_end_matches("/v3"));
    let start = |repository| Unfinished { repository, logins: BTreeSet::new(), cursor: Value::Null };
    let (mut unfinished, mut read): (Vec<_>, _) =
        (batch.iter().copied().map(start).collect(), HashMap::new());
    for _ in 0..MAX_PAGES {
        let reply = client.post(&url, &json!({"query": query(&unfinished)}))?;
        let answer: Value = reply.json()?;
        let refuses = |error: &Value| {
            matches!(error["type"].as_str(), Some("FORBIDDEN" | "NOT_FOUND" | "INSUFFICIENT_SCOPES"))
        };
        let errors = answer["errors"].as_array().map_or(&[][..], Vec::as_slice);
        if !errors.iter().all(refuses) || errors.is_empty() && !answer["data"].is_object() {
            return Err(Error::failed(&reply.url, "it could not finish a query for collaborators"));
        }
        for mut entry in std::mem::take(&mut unfinished) {
            let Repository { id, full_name, .. } = entry.repository;
            let found = &answer["data"][format!("r{id}")];
            let page = &found["collaborators"];
            // The name may have passed to another repository since the listing.
            let Some(accounts) = page["nodes"].as_array().filter(|_| found["databaseId"] == *id) else {
                let message = format!("it does not name the collaborators of {full_name}");
                let advice = client.selector.credentials_advice();
                read.insert(*id, Err(Error::Refused { url: shown(&reply.url), message, advice }));
                continue;
            };
            entry.logins.extend(accounts.iter().filter_map(|it| Some(it["login"].as_str()?.to_owned())));
            let next = &page["pageInfo"]["endCursor"];
            if page["pageInfo"]["hasNextPage"] == true && next.is_string() && *next != entry.cursor {
                unfinished.push(Unfinished { cursor: next.clone(), ..entry });
            } else {
                read.insert(*id, Ok(entry.logins));
            }
        }
        if unfinished.is_empty() {
            return Ok(read);
        }
    }
    Err(client.failed("its pages do not end"))
}

/// Asks for each repository's next page of collaborators. GraphQL quotes strings as JSON does.
fn query(unfinished: &[Unfinished]) -> String {
    let field = |Unfinished { repository, cursor, .. }: &Unfinished| {
        let (owner, name) = repository.full_name.split_once('/').unwrap_or_default();
        let (id, owner, name) = (repository.id, json!(owner), json!(name));
        format!(
            "r{id}: repository(owner: {owner}, name: {name}) {{ databaseId \
             collaborators(affiliation: ALL, first: 100, after: {cursor}) \
             {{ nodes {{ login }} pageInfo {{ hasNextPage endCursor }} }} }}\n"
        )
    };
    format!("query {{\n{}}}", unfinished.iter().map(field).collect::<String>())
}

//! Gerrit. It has no owners, so a source is a whole server. Its webhooks plugin sends no secret, so it is only
//! polled.

use std::collections::BTreeMap;

use serde::Deserialize;
use url::Url;

use super::client::Client;
use super::error::{Error, Result};
use super::host::{Host, basic};
use super::link::{FileLink, is_named, repository_path, site};
use super::pages::{self, Page};
use super::repository::{Repository, numeric_id};
use crate::secret::Secret;

/// `CODE` leaves out the projects that only hold permissions.
const QUERY: &str = "type=CODE&n=500";
/// The paths below which Gerrit is usually served.
const USUAL_CONTEXTS: [&str; 2] = ["r/", "gerrit/"];

pub(super) struct Gerrit;

impl Host for Gerrit {
    fn public_address(&self) -> Option<&'static str> {
        None
    }

    fn forms(&self) -> &'static [&'static str] {
        &["https://HOST"]
    }

    fn split<'a>(&self, text: &'a str) -> Option<(&'a str, &'a str)> {
        text.contains("://").then_some((text, ""))
    }

    fn api_address(&self, address: &str) -> String {
        address.to_owned()
    }

    fn token_variable(&self, _: &str) -> &'static str {
        "GERRIT_TOKEN"
    }

    fn authorization(&self, user: Option<&str>, token: &Secret) -> Secret {
        basic(user.unwrap_or_default(), token)
    }

    fn list(&self, client: &Client) -> Result<Vec<Repository>> {
        let selector = client.selector;
        if !client.is_anonymous() && selector.token_user.is_none() {
            return Err(Error::NeedsUser(selector.kind));
        }
        // Gerrit looks at a login only below this path.
        let prefix = if client.is_anonymous() { "" } else { "a/" };
        // A project's name is its only id.
        let repository = |(name, project): (String, Project)| {
            Ok(Repository {
                is_archived: project.state.as_deref() == Some("READ_ONLY"),
                is_private: !client.is_anonymous(),
                ..Repository::new(selector, numeric_id(&name), &name, &format!("{prefix}{name}"))?
            })
        };
        pages::read_all(client, client.get(&format!("/{prefix}projects/?{QUERY}"))?, |reply| {
            let projects: BTreeMap<String, Project> = reply.json()?;
            let skipped = reply.url.query_pairs().find(|(key, _)| key == "S");
            let skipped: usize = skipped.and_then(|(_, count)| count.parse().ok()).unwrap_or(0);
            // A server may have a lower limit than was asked for, so only an empty page is the last.
            let next = (!projects.is_empty()).then(|| format!("{QUERY}&S={}", skipped + projects.len()));
            Ok(Page {
                repositories: projects.into_iter().map(repository).collect::<Result<_>>()?,
                total: None,
                next,
            })
        })
    }

    fn serves(&self, remote: &Url) -> bool {
        is_named(remote, &["gerrit"])
    }

    fn file_link(&self, remote: &Url, file: &FileLink) -> Option<String> {
        let view = if file.needs_source_view() { "+show" } else { "+" };
        Some(format!("{}/{view}/{}/{}{}", gitiles_page(remote)?, file.commit, file.path, file.anchor("#")))
    }

    fn commit_link(&self, remote: &Url, commit: &str) -> Option<String> {
        Some(format!("{}/+/{commit}", gitiles_page(remote)?))
    }
}

#[derive(Deserialize)]
struct Project {
    state: Option<String>,
}

/// The project's page in the Gitiles plugin, as Gerrit itself shows only changes. A git URL's path is
/// `[CONTEXT/][a/]PROJECT`, so without the `a/` only a usual context can be told from the project.
fn gitiles_page(remote: &Url) -> Option<String> {
    let path = repository_path(remote);
    let (context, project) = if let Some(project) = path.strip_prefix("a/") {
        ("", project)
    } else if let Some(slash) = path.find("/a/") {
        (&path[..=slash], &path[slash + 3..])
    } else {
        let split = |context: &&'static str| Some((*context, path.strip_prefix(context)?));
        USUAL_CONTEXTS.iter().find_map(split).unwrap_or(("", path))
    };
    Some(format!("{}/{context}plugins/gitiles/{project}", site(remote)?))
}

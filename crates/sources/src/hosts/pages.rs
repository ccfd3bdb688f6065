//! Reads every page of a list.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use url::Url;

use super::client::Client;
use super::error::{Error, Result};
use super::reply::Reply;
use super::repository::Repository;

pub(super) const MAX_PAGES: usize = 20_000;

/// One page of a list of repositories.
pub(super) struct Page {
    pub repositories: Vec<Repository>,
    /// The number of repositories on all pages, if the host states it.
    pub total: Option<usize>,
    /// The next page's query. The rest of a link is not used: a host behind a proxy may link to another
    /// origin, where the token must not go.
    pub next: Option<String>,
}

impl Page {
    /// A page whose total and successor are in the reply's headers. GitHub states no total, nor does GitLab
    /// past 10,000.
    pub fn linked(reply: &Reply, repositories: impl Iterator<Item = Result<Repository>>) -> Result<Self> {
        let total = reply.header("x-total").or(reply.header("x-total-count"));
        Ok(Self {
            repositories: repositories.collect::<Result<_>>()?,
            total: total.and_then(|total| total.parse().ok()),
            next: next_link(reply).map(query_of).transpose()?,
        })
    }
}

/// Reads a listing from its `first` page on, and makes sure that nothing fell between two pages.
pub(super) fn read_all(
    client: &Client,
    first: Reply,
    parse: impl Fn(&Reply) -> Result<Page>,
) -> Result<Vec<Repository>> {
    let by_id = |repositories: Vec<Repository>| repositories.into_iter().map(|found| (found.id, found));
    let (mut page, mut url) = (parse(&first)?, first.url);
    let (mut found, mut earlier_pages, total) = (BTreeMap::new(), Vec::<Url>::new(), page.total);
    loop {
        found.extend(by_id(page.repositories));
        if page.total != total {
            return Err(incomplete("it changed while it was being read"));
        }
        let Some(next) = page.next else { break };
        earlier_pages.push(url.clone());
        url.set_query(Some(&next));
        if earlier_pages.contains(&url) || earlier_pages.len() >= MAX_PAGES {
            return Err(incomplete("its pages do not end"));
        }
        page = parse(&client.get_url(url.clone())?)?;
    }
    match total {
        Some(total) if found.len() < total => {
            return Err(incomplete(&format!("the host counts {total} but listed {}", found.len())));
        }
        Some(_) => {}
        // A deletion between two requests moves a repository back onto a page already read. With no total
        // to show that, those pages are read again.
        None => {
            for url in earlier_pages.into_iter().rev() {
                found.extend(by_id(parse(&client.get_url(url)?)?.repositories));
            }
        }
    }
    Ok(found.into_values().collect())
}

/// Reads a list of accounts or teams by page number, as Gitea gives these lists a total and no links. An
/// entry that slips between two pages is only denied access.
pub(super) fn read_numbered<T: DeserializeOwned>(client: &Client, route: &str) -> Result<Vec<T>> {
    let mut all = Vec::new();
    for number in 1..=MAX_PAGES {
        let page = client.get(&format!("{route}&page={number}"))?;
        let before = all.len();
        all.extend(page.json::<Option<Vec<T>>>()?.unwrap_or_default());
        let total = page.header("x-total-count").and_then(|total| total.parse().ok());
        let has_more = next_link(&page).is_some() || total.is_some_and(|total| all.len() < total);
        if all.len() == before || !has_more {
            return Ok(all);
        }
    }
    Err(client.failed("its pages do not end"))
}

fn next_link(reply: &Reply) -> Option<&str> {
    let mut links = reply.header("link")?.split('<').filter_map(|link| link.split_once('>'));
    links.find(|(_, attributes)| attributes.replace('"', "").contains("rel=next")).map(|(target, _)| target)
}

/// The query of a link to the next page.
pub(super) fn query_of(link: &str) -> Result<String> {
    let (_, query) =
        link.split_once('?').ok_or_else(|| incomplete("its link to the next page is unusable"))?;
    Ok(query.to_owned())
}

pub(super) fn incomplete(reason: &str) -> Error {
    Error::Incomplete(reason.to_owned())
}

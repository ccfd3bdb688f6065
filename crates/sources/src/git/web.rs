//! Links to a line on a code host.

use nearmiss_index::table::SourceDetails;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::address::network_url;
use super::object::ObjectId;
use crate::hosts::HostKind;

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// The page for a line of an indexed file, in the revision at this place of its source's details.
pub fn link_to(details: &SourceDetails, revision: usize, path: &[u8], line: Option<u64>) -> Option<String> {
    let (url, commit) =
        (details.url.as_ref()?, ObjectId::from_hex(&details.revisions.get(revision)?.commit)?);
    match details.host_kind.as_deref().and_then(HostKind::from_name) {
        Some(kind) => web_url_on(kind, url, commit, path, line),
        None => web_url(url, commit, path, line),
    }
}

/// The page for a commit of an indexed source.
pub fn link_to_commit(details: &SourceDetails, commit: &str) -> Option<String> {
    let url = details.url.as_ref()?;
    let kind = details.host_kind.as_deref().and_then(HostKind::from_name).or_else(|| kind_by_name(url))?;
    let route = if kind == HostKind::GitLab { "-/commit" } else { "commit" };
    Some(format!("{}/{route}/{commit}", home_page(url)?))
}

/// The page for a line of a file, if the remote's host name tells what kind of host it is.
pub fn web_url(remote_url: &str, commit: ObjectId, path: &[u8], line: Option<u64>) -> Option<String> {
    web_url_on(kind_by_name(remote_url)?, remote_url, commit, path, line)
}

fn kind_by_name(remote_url: &str) -> Option<HostKind> {
    network_url(remote_url)?.host_str()?.split(['.', '-']).find_map(|label| match label {
        "codeberg" | "forgejo" => Some(HostKind::Gitea),
        "ghe" => Some(HostKind::GitHub),
        other => HostKind::from_name(other),
    })
}

fn home_page(remote_url: &str) -> Option<String> {
    let url = network_url(remote_url)?;
    let site = if url.scheme().starts_with("http") {
        url.origin().ascii_serialization()
    } else {
        format!("https://{}", url.host_str()?)
    };
    let repository = url.path().trim_matches('/');
    Some(format!("{site}/{}", repository.strip_suffix(".git").unwrap_or(repository)))
}

/// Like [`web_url`], for a host of known kind under any name.
pub fn web_url_on(
    kind: HostKind,
    remote_url: &str,
    commit: ObjectId,
    path: &[u8],
    line: Option<u64>,
) -> Option<String> {
    let home = home_page(remote_url)?;
    let (route, source_view) = match kind {
        HostKind::GitHub => ("blob", "?plain=1"),
        HostKind::GitLab => ("-/blob", "?plain=1"),
        HostKind::Gitea => ("src/commit", "?display=source"),
    };
    let mut link = format!("{home}/{route}/{commit}/{}", percent_encode(path, ESCAPED_IN_PATHS));
    if let Some(line) = line {
        link += &format!("{}#L{line}", if is_rendered(path) { source_view } else { "" });
    }
    Some(link)
}

/// Hosts show these as documents, which have no lines to link to.
fn is_rendered(path: &[u8]) -> bool {
    const EXTENSIONS: [&str; 9] = ["md", "markdown", "mdx", "rst", "adoc", "asciidoc", "org", "csv", "tsv"];
    let extension = path.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known.as_bytes()))
}

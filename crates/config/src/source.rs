//! A `[[source]]` table.

use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use crate::problem::Problem;
use crate::value::{Optional, secret_source};
use nearmiss_sources::catalog::Origin;
use nearmiss_sources::folder::Folder;
use nearmiss_sources::git::{BranchFilter, GitSource};
use nearmiss_sources::hosts::HostSource;
use nearmiss_sources::secret::SecretSource;
use nearmiss_sources::spec::SourceSpec;

/// A source with its name and options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceConfig {
    pub name: String,
    /// A host selector already holds its patterns, switches and token.
    pub spec: SourceSpec,
    pub branches: Vec<String>,
    /// A repository's commits are indexed too.
    pub history: bool,
    pub no_ignore: bool,
    pub hidden: bool,
    /// A git URL's token.
    pub token: Option<SecretSource>,
    /// A git URL's token may travel unencrypted.
    pub allow_http: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[source]] table")]
pub(crate) struct SourceTable {
    location: Spanned<String>,
    name: Optional<String>,
    branches: Optional<Vec<String>>,
    history: Optional<bool>,
    no_ignore: Optional<bool>,
    hidden: Optional<bool>,
    address: Optional<String>,
    include: Optional<Vec<String>>,
    exclude: Optional<Vec<String>>,
    forks: Optional<bool>,
    archived: Optional<bool>,
    token_env: Optional<String>,
    token_file: Optional<String>,
    allow_http: Optional<bool>,
}

impl SourceConfig {
    /// A source without options.
    pub fn new(name: String, spec: SourceSpec) -> Self {
        Self {
            name,
            spec,
            branches: Vec::new(),
            history: false,
            no_ignore: false,
            hidden: false,
            token: None,
            allow_http: false,
        }
    }

    /// The name and the origin, as a sync takes them.
    pub fn into_source(self) -> (String, Origin) {
        let Self { name, spec, branches, history, no_ignore, hidden, token, allow_http } = self;
        let origin = match spec {
            SourceSpec::Folder(path) => Origin::Folder(Folder { path, no_ignore, hidden }),
            SourceSpec::Git(url) => {
                let mut git = GitSource::new(&url, branches, token);
                (git.history, git.allow_http) = (history, allow_http);
                Origin::Git(git)
            }
            SourceSpec::Host(selector) => {
                let mut host = HostSource::new(selector, branches);
                host.history = history;
                Origin::Host(host)
            }
        };
        (name, origin)
    }

    pub(crate) fn from_table(table: SourceTable, folder: &Path) -> Result<Self, Problem> {
        let location = table.location.span();
        let mut spec = SourceSpec::parse_in(table.location.get_ref(), folder)
            .map_err(|error| Problem::new(location.clone(), error))?;
        refuse_keys_without_effect(&table, &spec)?;
        if let Some(branches) = &table.branches {
            BranchFilter::new(branches.get_ref()).map_err(|error| Problem::new(branches.span(), error))?;
        }
        let mut token = secret_source("token", table.token_env, table.token_file, folder)?;
        let allow_http = value_or(table.allow_http, false);
        if let SourceSpec::Host(selector) = &mut spec {
            if let Some(address) = table.address {
                selector
                    .set_address(address.get_ref())
                    .map_err(|error| Problem::new(address.span(), error))?;
            }
            for (patterns, is_include) in [(table.include, true), (table.exclude, false)] {
                let Some(patterns) = patterns else { continue };
                let span = patterns.span();
                *(if is_include { &mut selector.include } else { &mut selector.exclude }) =
                    patterns.into_inner();
                selector.filter().map(drop).map_err(|error| Problem::new(span, error))?;
            }
            selector.forks = value_or(table.forks, selector.forks);
            selector.archived = value_or(table.archived, selector.archived);
            (selector.token, selector.allow_http) = (token.take(), allow_http);
        }
        let name_span = span(&table.name).unwrap_or(location);
        let name = table.name.map(Spanned::into_inner).or_else(|| spec.default_name());
        Ok(Self {
            name: name
                .filter(|name| !name.trim().is_empty())
                .ok_or_else(|| Problem::new(name_span, "this source needs a `name`"))?,
            spec,
            branches: value_or(table.branches, Vec::new()),
            history: value_or(table.history, false),
            no_ignore: value_or(table.no_ignore, false),
            hidden: value_or(table.hidden, false),
            token,
            allow_http,
        })
    }
}

fn refuse_keys_without_effect(table: &SourceTable, spec: &SourceSpec) -> Result<(), Problem> {
    let is_folder = matches!(spec, SourceSpec::Folder(_));
    let is_host = matches!(spec, SourceSpec::Host(_));
    let folders = (is_folder, "folders; a repository's committed files are all indexed");
    let repositories =
        (!is_folder, "git URLs and code hosts; a working folder's branches need a file:// URL");
    let histories = (!is_folder, "git URLs and code hosts; a working folder's history needs a file:// URL");
    let hosts = (is_host, "code hosts, such as github:ORG");
    let logins = (spec.takes_token(), "code hosts and HTTP or HTTPS URLs");
    let keys = [
        ("no_ignore", span(&table.no_ignore), folders),
        ("hidden", span(&table.hidden), folders),
        ("branches", span(&table.branches), repositories),
        ("history", span(&table.history), histories),
        ("address", span(&table.address), hosts),
        ("include", span(&table.include), hosts),
        ("exclude", span(&table.exclude), hosts),
        ("forks", span(&table.forks), hosts),
        ("archived", span(&table.archived), hosts),
        ("token_env", span(&table.token_env), logins),
        ("token_file", span(&table.token_file), logins),
        ("allow_http", span(&table.allow_http), logins),
    ];
    for (key, span, (applies, kinds)) in keys {
        if let (Some(span), false) = (span, applies) {
            return Err(Problem::new(span, format!("`{key}` is only for {kinds}")));
        }
    }
    Ok(())
}

fn span<T>(value: &Option<Spanned<T>>) -> Option<Range<usize>> {
    value.as_ref().map(Spanned::span)
}

fn value_or<T>(value: Option<Spanned<T>>, default: T) -> T {
    value.map_or(default, Spanned::into_inner)
}

//! `nearmiss add`: from what was typed to sources.

use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use nearmiss_index::Directory;
use nearmiss_sources::catalog::Origin;
use nearmiss_sources::config::SourceConfig;
use nearmiss_sources::secret::SecretSource;
use nearmiss_sources::spec::SourceSpec;

use super::update::{SymbolArguments, update};
use crate::terminal::messages::complain;

#[derive(Args, Default)]
pub struct AddArguments {
    /// Folders, git URLs, bare repositories, or owners on a code host: github:ORG, gitlab:GROUP, gitea:https://HOST/ORG
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<OsString>,
    /// What results call the source; by default the last part of its path
    #[arg(long)]
    name: Option<String>,
    /// Also index files that .gitignore and its kin exclude
    #[arg(long)]
    no_ignore: bool,
    /// Also index hidden files
    #[arg(long)]
    hidden: bool,
    /// Also index the branches and tags that match; '*' for all
    #[arg(long = "branch", value_name = "GLOB")]
    branches: Vec<String>,
    /// Take only the host's repositories that match
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Leave out the host's repositories that match
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Leave out the host's forks
    #[arg(long)]
    no_forks: bool,
    /// Leave out the host's archived repositories
    #[arg(long)]
    no_archived: bool,
    /// The environment variable that holds the access token
    #[arg(long, value_name = "NAME")]
    token_env: Option<String>,
    /// The file that holds the access token
    #[arg(long, value_name = "FILE", conflicts_with = "token_env")]
    token_file: Option<PathBuf>,
    #[command(flatten)]
    symbols: SymbolArguments,
}

pub fn run(directory: &Directory, arguments: AddArguments) -> Result<ExitCode> {
    ensure!(
        arguments.name.is_none() || arguments.sources.len() == 1,
        "--name names one source; add the others separately"
    );
    let described = arguments.sources.iter().map(|typed| describe(typed, &arguments));
    let described = described.collect::<Result<Vec<_>>>()?;
    refuse_options_without_effect(&arguments, &described)?;
    let sources: Vec<_> = described.into_iter().map(SourceConfig::into_source).collect();
    if sources.iter().any(|(_, origin)| matches!(origin, Origin::Git(git) if git.has_typed_login())) {
        complain(
            "a login in a URL is not stored; for later syncs, give --token-env or --token-file, or set up a git credential helper",
        );
    }
    update(directory, arguments.symbols, |syncer| syncer.add(sources.clone()))
}

pub fn describe(typed: &OsStr, arguments: &AddArguments) -> Result<SourceConfig> {
    let token = match (&arguments.token_env, &arguments.token_file) {
        (Some(name), _) => Some(SecretSource::variable(name).context(
            "--token-env takes the name of an environment variable, without `$`, and not the token",
        )?),
        (None, file) => file.as_ref().map(path::absolute).transpose()?.map(SecretSource::File),
    };
    let mut spec = typed.to_str().map_or_else(|| Ok(SourceSpec::Folder(typed.into())), SourceSpec::parse)?;
    let mut name = spec.default_name();
    match &mut spec {
        SourceSpec::Folder(path) => {
            let typed = Path::new(typed);
            *path = path.canonicalize().with_context(|| format!("cannot add {}", typed.display()))?;
            ensure!(
                path.is_dir(),
                "cannot add {}: it is not a folder; add the folder that holds it",
                typed.display()
            );
            // A link's own name is the one that the user knows.
            if typed.is_symlink() {
                name = SourceSpec::Folder(typed.to_owned()).default_name();
            }
        }
        SourceSpec::Git(_) => {}
        SourceSpec::Host(selector) => {
            (selector.include, selector.exclude) = (arguments.include.clone(), arguments.exclude.clone());
            (selector.forks, selector.archived) = (!arguments.no_forks, !arguments.no_archived);
            selector.token = token.clone();
        }
    }
    Ok(SourceConfig {
        name: arguments.name.clone().or(name).context("this source has no name of its own; give --name")?,
        token: token.filter(|_| spec.takes_token()),
        spec,
        branches: arguments.branches.clone(),
        no_ignore: arguments.no_ignore,
        hidden: arguments.hidden,
    })
}

fn refuse_options_without_effect(arguments: &AddArguments, sources: &[SourceConfig]) -> Result<()> {
    let any = |applies: fn(&SourceSpec) -> bool| sources.iter().any(|source| applies(&source.spec));
    let selects = !(arguments.include.is_empty() && arguments.exclude.is_empty());
    ensure!(
        !(arguments.no_ignore || arguments.hidden) || any(|spec| matches!(spec, SourceSpec::Folder(_))),
        "--no-ignore and --hidden are only for folders; a repository's committed files are all indexed"
    );
    ensure!(
        arguments.branches.is_empty() || any(|spec| !matches!(spec, SourceSpec::Folder(_))),
        "--branch is only for git URLs and code hosts; for a working folder's branches, add file:///ITS/PATH"
    );
    ensure!(
        !(selects || arguments.no_forks || arguments.no_archived)
            || any(|spec| matches!(spec, SourceSpec::Host(_))),
        "--include, --exclude, --no-forks and --no-archived are only for code hosts, such as github:ORG"
    );
    ensure!(
        arguments.token_env.is_none() && arguments.token_file.is_none() || any(SourceSpec::takes_token),
        "--token-env and --token-file are only for code hosts and HTTP or HTTPS URLs"
    );
    Ok(())
}

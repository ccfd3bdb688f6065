//! From `repo`, `path` and `rev` as an agent writes them to a file or folder in the index.

use std::path::Path;

use nearmiss_api::{File, Source, Tree};
use nearmiss_engine::{Error, ErrorKind, Reader, question};
use nearmiss_lang::identifier::similar;
use nearmiss_search::TypedPath;

use crate::error::ApiError;

const SUGGESTIONS: usize = 3;

/// One thing that a typed path may mean.
pub struct Meaning {
    pub repo: String,
    pub path: String,
    pub line: Option<u32>,
}

/// What lies at a path.
pub enum Content {
    File(File),
    Folder(Tree),
}

impl Meaning {
    /// The file's lines from `start` to `end`, or the folder's entries; `None` if the path is neither.
    pub fn read(&self, reader: &Reader, rev: &str, start: u32, end: u32) -> Result<Option<Content>, Error> {
        let tree = question::Tree { repo: self.repo.clone(), path: self.path.clone(), rev: rev.to_owned() };
        let question::Tree { repo, path, rev } = tree.clone();
        if !path.is_empty() {
            match reader.ask(&question::File { repo, path, rev, start: Some(start), end: Some(end) }) {
                Err(error) if error.kind == ErrorKind::NoPath => {}
                file => return Ok(Some(Content::File(file?))),
            }
        }
        match reader.ask(&tree) {
            Err(error) if error.kind == ErrorKind::NoPath => Ok(None),
            tree => Ok(Some(Content::Folder(tree?))),
        }
    }
}

/// What the path may mean among the visible sources, the likeliest first.
pub fn meanings(reader: &Reader, repo: &str, typed: &str) -> Result<Vec<Meaning>, ApiError> {
    let mut sources = reader.ask(&question::Sources {})?.sources;
    if !repo.is_empty() {
        sources.retain(|source| source.name == repo);
        if sources.is_empty() {
            let error = nearmiss_search::Error::NoRepository(repo.to_owned());
            return Err(advised(reader, repo, "", error.into()));
        }
    }
    let path = TypedPath::new(typed);
    let on_disk = path.on_disk(reader.coordinator().is_ok_and(|local| local.access.sees_everything()));
    let meaning = |source: &Source, within: &str, line| Meaning {
        repo: source.name.clone(),
        path: within.to_owned(),
        line,
    };
    let mut meanings = Vec::new();
    // A name may hold a backslash, or end as a position does.
    let verbatim = typed.trim().trim_start_matches("./");
    if verbatim.contains(['\\', ':', '#']) {
        for source in sources.iter().rev() {
            let within = verbatim.strip_prefix(&source.name).and_then(|rest| rest.strip_prefix('/'));
            let within = within.into_iter().chain((sources.len() == 1).then_some(verbatim));
            meanings.extend(within.map(|within| meaning(source, within, None)));
        }
    }
    let first_tidy = meanings.len();
    // A repository's name can hold slashes, and one folder can lie in another, so the longest goes first.
    for source in sources.iter().rev() {
        let on_disk = on_disk.as_ref().filter(|_| source.kind == "folder");
        let below = on_disk.map_or_else(Vec::new, |path| path.below(Path::new(&source.location)));
        let within = below.iter().map(String::as_str).chain(path.after_name(&source.name));
        meanings.extend(within.map(|within| meaning(source, within, path.line)));
    }
    if let [only] = &sources[..] {
        let is_from_root = !repo.is_empty() || typed.trim().starts_with('.');
        let place = if is_from_root { first_tidy } else { meanings.len() };
        meanings.insert(place, meaning(only, path.parts(), path.line));
    }
    Ok(meanings)
}

/// Says that a path means nothing, and what it may have been meant for.
pub fn describe_missing(reader: &Reader, typed: &str) -> String {
    let path = TypedPath::new(typed);
    let name = path.parts().rsplit('/').next().unwrap_or_default();
    let nearest = [path.parts(), name].into_iter().find_map(|query| {
        let found =
            reader.ask(&question::Paths { q: query.to_owned(), limit: SUGGESTIONS, ..Default::default() });
        let files = found.ok()?.files.into_iter();
        let names: Vec<_> = files.map(|file| format!("{}/{}", file.repo, file.path)).collect();
        (!names.is_empty()).then(|| format!("did you mean {}?", names.join(" or ")))
    });
    let advice = nearest.unwrap_or_else(|| "give repo/path as search prints it".to_owned());
    format!("there is no file {typed:?} in the index; {advice}")
}

/// Adds the way out to an error that says that `repo` or `rev` does not exist.
pub fn advised(reader: &Reader, repo: &str, rev: &str, error: Error) -> ApiError {
    let (typed, known, otherwise): (_, Vec<String>, _) = match error.kind {
        ErrorKind::NoRepository => {
            let all = reader.ask(&question::Sources {}).unwrap_or_default().sources;
            (repo, all.into_iter().map(|source| source.name).collect(), "list_repos names them")
        }
        ErrorKind::NoRevision => {
            let all = reader
                .ask(&question::Revisions { repo: repo.to_owned() })
                .map_or(Vec::new(), |it| it.revisions);
            (rev, all.into_iter().map(|it| it.name).collect(), "leave out rev for the default one")
        }
        _ => return error.into(),
    };
    let last_part = |name: &'_ str| name.rsplit('/').next().unwrap_or_default().to_owned();
    let by_last_part =
        || known.iter().find(|name| !similar(&last_part(typed), [&*last_part(name)]).is_empty());
    let nearest = similar(typed, known.iter().map(String::as_str)).first().copied();
    match nearest.or_else(|| by_last_part().map(String::as_str)) {
        Some(nearest) => {
            ApiError::not_found(format_args!("{error}; did you mean {nearest}? If not, {otherwise}"))
        }
        None => ApiError::not_found(format_args!("{error}; {otherwise}")),
    }
}

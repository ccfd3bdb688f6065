//! Questions about one repository, which the partition that holds it answers.

use std::ops::RangeInclusive;

use nearmiss_index::Snapshot;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::repository::Repository;
use super::{Error, File, LeftOut, Outline, Place, Result, Revisions, Tree};
use crate::partitions::{Question, Role, together};
use crate::ranked::Request;
use crate::ranked::context::Context;

pub fn file(
    snapshot: &Snapshot,
    request: &Request,
    place: Place,
    lines: RangeInclusive<u32>,
) -> Result<File> {
    let question = Question::File(place, lines.clone());
    ask(snapshot, request, question, place, |home| super::file::file(home, place.path, &lines))
}

/// The bytes that the file had.
pub fn raw(snapshot: &Snapshot, request: &Request, place: Place) -> Result<Vec<u8>> {
    ask(snapshot, request, Question::Raw(place), place, |home| super::file::raw(home, place.path))
}

pub fn outline(snapshot: &Snapshot, request: &Request, place: Place) -> Result<Outline> {
    ask(snapshot, request, Question::Outline(place), place, |home| super::file::outline(home, place.path))
}

pub fn tree(snapshot: &Snapshot, request: &Request, place: Place) -> Result<Tree> {
    ask(snapshot, request, Question::Tree(place), place, |home| super::tree::tree(home, place.path))
}

pub fn revisions(snapshot: &Snapshot, request: &Request, repo: &str) -> Result<Revisions> {
    let place = Place { repo, ..Place::default() };
    ask(snapshot, request, Question::Revisions(place), place, |home| Ok(super::sources::revisions(home)))
}

/// The request's page of the files, of any revision, whose text is not in the index.
pub fn left_out(snapshot: &Snapshot, request: &Request, repo: &str) -> Result<LeftOut> {
    let place = Place { repo, ..Place::default() };
    ask(snapshot, request, Question::LeftOut(place), place, |home| super::sources::left_out(home, request))
}

/// Runs `work` on the place's repository, wherever that is.
pub(super) fn ask<T: Serialize + DeserializeOwned>(
    snapshot: &Snapshot,
    request: &Request,
    question: Question,
    place: Place,
    work: impl Fn(&Repository) -> Result<T>,
) -> Result<T> {
    together(request, question, || {
        let context = Context::new(snapshot, request);
        let own = Repository::of(&context, place).and_then(|home| work(&home));
        if request.role.is_alone() {
            return own;
        }
        let mut answers = request.role.gather(own.map_err(portable)).into_iter();
        answers.find(is_from_home).unwrap_or_else(|| Err(absent(&context, place.repo)))
    })
}

/// The place's repository if it is in this partition, and what `describe` says of it wherever it is.
/// Of one whose partition does not answer nothing is said.
pub(super) fn find<'a, T: Serialize + DeserializeOwned>(
    context: &Context<'a>,
    place: Place,
    describe: impl Fn(&Repository) -> T,
) -> Result<(Option<Repository<'a>>, Option<T>)> {
    let told = context
        .request
        .role
        .exchange(|| Repository::of(context, place).map(|it| describe(&it)).map_err(portable));
    match (told.into_iter().find(is_from_home), Repository::of(context, place)) {
        (Some(described), _) => Ok((None, Some(described?))),
        // Only the gatherer can tell a wrong name from a missing partition, so partitions go on.
        (None, Err(Error::NoRepository(_))) if matches!(context.request.role, Role::Partition { .. }) => {
            Ok((None, None))
        }
        (None, Err(Error::NoRepository(name))) if context.request.missing().contains(&name) => {
            Ok((None, None))
        }
        (None, home) => {
            home.map(|home| (describe(&home), home)).map(|(described, home)| (Some(home), Some(described)))
        }
    }
}

fn is_from_home<T>(answer: &Result<T>) -> bool {
    !matches!(answer, Err(Error::NoRepository(_)))
}

fn absent(context: &Context, repo: &str) -> Error {
    let repo = repo.to_owned();
    if context.request.missing().contains(&repo) {
        Error::Unanswered(repo)
    } else {
        Error::NoRepository(repo)
    }
}

fn portable(error: Error) -> Error {
    match error {
        Error::Query(_) | Error::Index(_) => Error::Unreadable(error.to_string()),
        error => error,
    }
}

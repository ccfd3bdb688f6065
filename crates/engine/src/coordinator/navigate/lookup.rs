//! What definitions and references share: where a name is looked for, and what a mistyped one meant.

use nearmiss_lang::Language;
use nearmiss_search::navigate::{CurrentFile, FileRanker};
use nearmiss_search::query::{Filter, FilterText, Test};
use nearmiss_search::scope::Scope;
use nearmiss_search::spell::{self, NameStats};
use nearmiss_search::{Place, Result, VisibleSnapshot};
use serde::{Deserialize, Serialize};

use super::place::PlaceBuf;
use crate::fanout::Fanout;
use crate::partition::Request;

/// The files in which a name is looked for, and the one that the user is reading.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LookupScope {
    filters: Vec<FilterText>,
    current: PlaceBuf,
    /// The id of the current file's language.
    language: Option<u16>,
}

impl LookupScope {
    /// Finds the file that `near` means. Warns of the selected sources that fail to sync.
    pub fn new(fanout: &Fanout, filters: &[Filter], near: Place) -> Result<Self> {
        fanout.warn_of_unsynced(filters);
        Self::without_warnings(fanout, filters, near)
    }

    /// The same for a step on the way to an answer.
    pub fn without_warnings(fanout: &Fanout, filters: &[Filter], near: Place) -> Result<Self> {
        let mut scope = Self { filters: FilterText::of(filters), ..Self::default() };
        for place in meanings(fanout, near) {
            scope.language = fanout.try_ask_holder(&place.repo, &FindLanguage(place.clone()))?.flatten();
            scope.current = place;
            if scope.language.is_some() {
                break;
            }
        }
        Ok(scope)
    }

    /// A partition's files within this scope.
    pub fn ranker<'a>(&'a self, visible: &'a VisibleSnapshot) -> Result<FileRanker<'a>> {
        self.ranker_with(visible, FilterText::compile(&self.filters)?)
    }

    /// All of a partition's files in the revisions that this scope chooses.
    pub fn ranker_of_revisions<'a>(&'a self, visible: &'a VisibleSnapshot) -> Result<FileRanker<'a>> {
        let mut filters = FilterText::compile(&self.filters)?;
        filters.retain(|filter| matches!(filter.test, Test::Revision(_)));
        self.ranker_with(visible, filters)
    }

    fn ranker_with<'a>(
        &'a self,
        visible: &'a VisibleSnapshot,
        filters: Vec<Filter>,
    ) -> Result<FileRanker<'a>> {
        let current =
            CurrentFile { place: self.current.as_place(), language: self.language.map(Language::from_id) };
        FileRanker::new(visible, &filters, current)
    }

    /// The likeliest name in this scope for one that is not there.
    pub fn correct(&self, fanout: &Fanout, typed: &str, must_be_defined: bool) -> Result<Option<String>> {
        let names = did_you_mean(fanout, self.filters.clone(), typed, must_be_defined)?;
        Ok(names.first().map(NameStats::spelling))
    }
}

/// The other spellings of `typed`, or else the names that are fewest edits away, the likeliest first. Unless
/// the product's own code has one of these, names with other words compete with them.
pub fn did_you_mean(
    fanout: &Fanout,
    filters: Vec<FilterText>,
    typed: &str,
    must_be_defined: bool,
) -> Result<Vec<NameStats>> {
    let mut request =
        FindNearestNames { typed: typed.to_owned(), filters, must_be_defined, stage: Stage::ByLetters };
    let nearest = spell::did_you_mean(fanout.collect(&request)?, must_be_defined);
    if nearest.iter().any(NameStats::is_in_own_code) {
        return Ok(nearest);
    }
    request.stage = Stage::ByWords;
    let reworded = fanout.collect(&request)?;
    if reworded.is_empty() {
        return Ok(nearest);
    }
    request.stage = Stage::Count(reworded);
    Ok(spell::with_reworded(nearest, fanout.collect(&request)?))
}

/// The places that a typed one may mean, the likeliest first. Without `repo`, a path may begin with a
/// repository's name, or be in the only repository that the caller sees.
fn meanings(fanout: &Fanout, typed: Place) -> Vec<PlaceBuf> {
    if !typed.repo.is_empty() {
        return vec![typed.into()];
    }
    if typed.path.is_empty() && typed.revision.is_empty() {
        return Vec::new();
    }
    let (names, mut places) = (fanout.source_names(), Vec::new());
    for repo in names.iter().rev() {
        if let Some(path) = typed.path.strip_prefix(repo).and_then(|rest| rest.strip_prefix('/')) {
            places.push(Place { repo, path, ..typed }.into());
        }
    }
    if let [repo] = &names[..] {
        places.push(Place { repo, ..typed }.into());
    }
    places
}

/// Asks for the id of a file's language, if there is such a file. Its repository and revision must exist.
#[derive(Serialize, Deserialize)]
pub struct FindLanguage(PlaceBuf);

impl Request for FindLanguage {
    const KIND: &'static str = "find_language";
    type Reply = Option<u16>;

    fn run(&self, visible: &VisibleSnapshot) -> Result<Option<u16>> {
        let repository = self.0.repository(visible)?;
        let row = repository.find(&self.0.path).ok().and_then(|number| repository.row(number).ok());
        Ok(row.map(|row| row.language().id()))
    }
}

/// Asks for a partition's names that are nearest to a typed one.
#[derive(Serialize, Deserialize)]
pub struct FindNearestNames {
    typed: String,
    filters: Vec<FilterText>,
    must_be_defined: bool,
    stage: Stage,
}

#[derive(Serialize, Deserialize)]
enum Stage {
    ByLetters,
    ByWords,
    /// Counts the files of the names that all partitions found by their words.
    Count(Vec<NameStats>),
}

impl Request for FindNearestNames {
    const KIND: &'static str = "find_nearest_names";
    type Reply = Vec<NameStats>;

    fn run(&self, visible: &VisibleSnapshot) -> Result<Self::Reply> {
        let scope = Scope::new(visible, &FilterText::compile(&self.filters)?);
        Ok(match &self.stage {
            Stage::ByWords => spell::reworded_names(visible, &scope, &self.typed),
            Stage::Count(names) => spell::count_reworded(visible, &scope, names),
            Stage::ByLetters => spell::nearest(visible, &scope, &self.typed, self.must_be_defined),
        })
    }
}

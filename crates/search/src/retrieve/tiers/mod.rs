//! The list of retrievers, in the order in which they are tried.
//!
//! The hits of one tier compete by score, and come before those of the next. A retriever that does not
//! apply to a query gives `None`.

mod pasted;

use nearmiss_lang::identifier;

pub use self::pasted::of_pasted;
use super::retriever::Strategy;
use super::{all_words, message, name, path, qualified, text};
use crate::query::{AnalysedQuery, Atom, QueryError};

/// From this many words on, a hit is not followed by files that merely hold the words.
const MESSAGE_WORDS: usize = 5;

/// When a tier is opened. None is once the page is full.
#[derive(Clone, Copy, PartialEq)]
pub enum When {
    /// Whatever has been found.
    Always,
    /// Only if an earlier tier found something.
    AfterHits,
    /// Only if nothing has been found.
    WithoutHits,
}

/// Retrievers whose hits compete.
pub type Tier = (When, Vec<Option<Strategy>>);

/// The tiers of one clause, best first.
pub fn of_clause(query: &AnalysedQuery) -> Result<Vec<Tier>, QueryError> {
    Ok(match (&query.atom, &query.name) {
        (None, _) => vec![(When::Always, vec![path::every_file()])],
        (Some(atom @ (Atom::Exact(_) | Atom::Regex(_))), _) => {
            vec![(When::Always, vec![text::marked(query, atom)?])]
        }
        (_, Some(name)) => of_name(query, &name::Expansions::new(query, name))?,
        (_, None) => of_text(query),
    })
}

fn of_name(query: &AnalysedQuery, names: &name::Expansions) -> Result<Vec<Tier>, QueryError> {
    // Text that begins no word anywhere is likelier a typo than the middle of a word:
    // `adPod` means `addPod` before it means `loadPod`. So this has two places, and runs in the first that opens.
    let mid_word = names.mid_word();
    let has_hyphens = query.words.len() > 1 && names.typed == query.text;
    let mut tiers = vec![
        (When::Always, vec![names.as_typed(), path::exact(query)]),
        (When::Always, vec![names.other_case()]),
        (When::Always, vec![names.other_style()]),
        (When::Always, vec![names.inside_longer(), path::by_stem(query, names.typed)]),
        (When::AfterHits, vec![mid_word.clone()]),
        (When::Always, vec![names.near_misses(1)]),
        (When::Always, vec![mid_word]),
        (When::Always, vec![names.near_misses(2)]),
        (When::WithoutHits, vec![path::loose(query), all_words::inside(query).filter(|_| has_hyphens)]),
    ];
    if query.text.starts_with("--") {
        tiers.insert(0, (When::Always, vec![text::flag(names.typed)?]));
    }
    Ok(tiers)
}

fn of_text(query: &AnalysedQuery) -> Vec<Tier> {
    let is_few_words = query.words.len() < MESSAGE_WORDS && query.text.split_whitespace().eq(&query.words);
    let loosely = if is_few_words && !pasted::is_place(query) { When::Always } else { When::WithoutHits };
    let mut tiers = vec![
        (
            When::Always,
            vec![qualified::as_typed(query), name::of_words(query), text::phrase(query), path::module(query)],
        ),
        (
            When::WithoutHits,
            vec![path::loose(query), qualified::mistyped(query), name::of_mistyped_words(query)],
        ),
        (loosely, vec![name::with_words(query)]),
        (loosely, vec![all_words::whole(query)]),
        (loosely, vec![all_words::inside(query)]),
        (When::WithoutHits, vec![all_words::corrected(query)]),
    ];
    // A few plain words are a name or a phrase far more often than a message with a value in it.
    let is_name_like = is_few_words && !query.words.iter().any(|word| identifier::is_number(word.as_bytes()));
    tiers[usize::from(is_name_like)].1.push(message::printed(query));
    pasted::add_places_and_code(query, &mut tiers);
    tiers
}

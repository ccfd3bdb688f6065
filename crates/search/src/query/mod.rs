//! The query language. Any text is a query: what is not plainly an operator or a filter is text.
//!
//! Tokens are parsed into a [`Query`] of [`Clause`]s, and each clause's text becomes an [`AnalysedQuery`].
//! Other tools' syntax is first translated (`foreign`), and a text may stand for a name or a place (`reading`).
//! Nothing here reads the index.

mod analysed;
mod clause;
mod date;
mod error;
pub mod filter;
mod filter_name;
mod filter_text;
mod foreign;
mod history;
mod input;
mod location;
mod lookup;
mod parse;
mod pasted;
mod path_filter;
mod qualified;
mod reading;
mod regex;
pub(crate) mod regex_cost;
mod text_mark;
mod token;
pub(crate) mod typed_path;
pub(crate) mod unicode;

pub(crate) use self::analysed::default_edits;
pub use self::analysed::{AnalysedQuery, TypedName};
pub use self::clause::{Atom, Clause};
pub use self::date::{Moment, Now};
pub use self::error::{MAX_QUERY_BYTES, QueryError, within_limit};
pub use self::filter::{Filter, Test};
pub use self::filter_text::FilterText;
pub use self::history::{CommitFilter, CommitTest, HistoryQuery, Target, is_history_query};
pub use self::input::{Input, Mode, Selection};
pub use self::location::Location;
pub(crate) use self::location::{function_of_frame, without_places};
pub use self::lookup::Lookup;
pub use self::parse::Query;
pub use self::pasted::Pasted;
pub use self::path_filter::PathFilter;
pub use self::qualified::QualifiedName;
pub(crate) use self::reading::{Reading, Route, is_code_name, is_name, message_of_record, without_markup};
pub use self::regex::compile_regex;
pub use self::regex_cost::RegexBudget;
pub use self::text_mark::TextMark;
pub use self::typed_path::{OnDisk, TypedPath};

/// Whether a ranked query has a `/regex/`, for which all the text may have to be read, or a filter with a
/// repeat count, which may take long to compile.
pub fn has_regex(query: &str) -> bool {
    let is_regex = |token: &token::Token| match &token.kind {
        token::Kind::Filter { value, .. } => value.contains('{'),
        kind => matches!(kind, token::Kind::Regex(_)),
    };
    if query.len() > MAX_QUERY_BYTES {
        return false;
    }
    let has_any = |query: &str| query.contains(['/', '{']) && token::tokenise(query).iter().any(is_regex);
    has_any(query) || foreign::translate(query).is_some_and(|query| has_any(&query))
}

/// The paths that a ranked query's `path:`, `file:` and `filename:` filters name, apart from negated ones.
pub fn paths_named_in(query: &str) -> Vec<TypedPath> {
    if query.len() > MAX_QUERY_BYTES {
        return Vec::new();
    }
    let query = query.trim_start_matches('\u{feff}');
    let tokens = token::tokenise(foreign::translate(query).as_deref().unwrap_or(query));
    let named = tokens.iter().enumerate().filter_map(|(at, token)| match &token.kind {
        _ if at > 0 && tokens[at - 1].kind == token::Kind::Not => None,
        token::Kind::Filter { name, value } => PathFilter::named_by(*name, value),
        _ => None,
    });
    named.collect()
}

/// The file that a text points at, as a stack frame, a link or a path on another machine does.
pub fn place_in(text: &str) -> Option<Location> {
    match Reading::of(text) {
        Some(Reading::File(location)) => Some(location),
        _ => location::locations(text).into_iter().find(|it| it.line.is_some() || text.starts_with('/')),
    }
}

/// The rest of a query, as it was typed.
pub(crate) fn without_filters(query: &str) -> String {
    let tokens = token::tokenise(query);
    let rest = tokens.iter().filter(|token| !matches!(token.kind, token::Kind::Filter { .. }));
    rest.map(|token| &query[token.span.clone()]).collect::<Vec<_>>().join(" ")
}

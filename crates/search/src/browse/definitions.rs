//! Where a name is defined.

use bstr::ByteSlice;
use nearmiss_index::Snapshot;
use nearmiss_index::symbols::pending_bytes;
use nearmiss_lang::symbols::Extractor;
use serde::{Deserialize, Serialize};

use super::file::OutlineSymbol;
use super::line::{Line, Mark};
use super::names::Names;
use super::reader::{Location, Reader, Sighting};
use super::{Coverage, Place, Result, typed};
use crate::ranked::context::{Context, Piece};
use crate::ranked::passage::Passage;
use crate::ranked::{Request, score};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Definitions {
    pub typed: String,
    /// What was looked up: `typed` without its qualifiers, or the nearest name that is defined.
    pub name: String,
    pub has_more: bool,
    #[serde(flatten)]
    pub coverage: Coverage,
    pub definitions: Vec<Definition>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Definition {
    #[serde(flatten)]
    pub location: Location,
    #[serde(flatten)]
    pub symbol: OutlineSymbol,
    /// The line of the name.
    pub text: String,
    pub matches: Vec<Mark>,
}

/// Up to the request's limit of the definitions of its query, in every repository, those near
/// `reader` first. In `Type.name` and `path::name` the qualifiers only order the answer.
pub fn definitions(snapshot: &Snapshot, request: &Request, reader: Place) -> Result<Definitions> {
    let (typed, context) = (typed(request.query)?, Context::new(snapshot, request));
    let reader = Reader::new(&context, reader)?;
    let (mut name, mut found) = (typed.to_owned(), look_up(&reader, typed, &[]));
    let (qualifiers, last) = split_qualified(typed);
    if found.is_empty() && last != typed {
        (name, found) = (last.to_owned(), look_up(&reader, last, &qualifiers));
    }
    let names = Names { context: &context, scope: &reader.scope, must_be_defined: true, limit: 1 };
    if found.is_empty()
        && let Some(nearest) = names.nearest(last).pop()
    {
        found = look_up(&reader, &nearest.spelling, &qualifiers);
        name = nearest.spelling;
    }

    let mut coverage = Coverage::of(&context);
    let is_unread = |piece: &Piece| {
        piece.part.symbols.is_none()
            && pending_bytes(piece.part, Extractor::Lines).is_ok_and(|bytes| bytes > 0)
    };
    if context.pieces.iter().any(|piece| reader.scope.covers(piece.shard) && is_unread(piece)) {
        coverage.warn("some files have not been searched for definitions yet");
    }
    let has_more = found.len() > request.limit;
    found.truncate(request.limit);
    Ok(Definitions { typed: typed.to_owned(), name, has_more, coverage, definitions: found })
}

/// `a.b::c()` is `c` within `a` and `b`.
pub(super) fn split_qualified(typed: &str) -> (Vec<&str>, &str) {
    let parts = typed.trim_end_matches("()").split(['.', ':', '#']).flat_map(|part| part.split("->"));
    let mut parts: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
    let last = parts.pop().unwrap_or(typed);
    (parts, last)
}

/// Best first, and more than the limit if there are more.
fn look_up(reader: &Reader, name: &str, qualifiers: &[&str]) -> Vec<Definition> {
    let context = reader.context;
    let hints = context.on_each_piece(&reader.scope, |piece| {
        let mut hints = Vec::new();
        for hint in piece.part.definitions_of(name.as_bytes())? {
            reader.sightings(piece, piece.part.segment.block(hint.block())?.blob, 1.0, |mut file| {
                let in_path = qualifiers.iter().filter(|part| file.path.contains_str(part)).count();
                file.points += score::definition(hint.kind(), hint.is_declaration()) + 2.0 * in_path as f32;
                hints.push((file, hint));
            })?;
        }
        Ok(hints)
    });
    let mut hints: Vec<_> = hints.into_iter().flatten().collect();
    hints.sort_by(|a, b| a.0.order(&b.0).then(a.1.block().cmp(&b.1.block())));
    hints.dedup_by(|a, b| a.0.order(&b.0).is_eq() && a.1 == b.1);

    let is_in_scope = |found: &Definition| {
        qualifiers.last().is_none_or(|wanted| {
            found.symbol.scope.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(wanted))
        })
    };
    let (mut in_scope, mut others) = (Vec::new(), Vec::new());
    for (file, hint) in hints {
        if in_scope.len() > context.request.limit || context.must_stop() {
            break;
        }
        for found in context.tolerate(confirm(reader, &file, hint, name)).unwrap_or_default() {
            if is_in_scope(&found) { &mut in_scope } else { &mut others }.push(found);
        }
    }
    in_scope.append(&mut others);
    in_scope
}

fn confirm(
    reader: &Reader,
    file: &Sighting,
    hint: nearmiss_index::symbols::Definition,
    name: &str,
) -> nearmiss_index::Result<Vec<Definition>> {
    let part = file.piece.part;
    let (passage, mut found) = (Passage::of_block(part, hint.block())?, Vec::new());
    for symbol in part.symbols_in(hint.block())? {
        let is_hinted = symbol.kind == hint.kind() && symbol.is_declaration == hint.is_declaration();
        if is_hinted
            && passage.name_of(&symbol) == name.as_bytes()
            && let Some((number, line)) = passage.lines(symbol.line..=symbol.line).next()
        {
            let within = |offset: u32| offset.saturating_sub(line.start) as usize;
            let mark = within(symbol.name.start)..within(symbol.name.end);
            let Line { text, matches, .. } =
                Line::short(number, passage.get(&line).unwrap_or_default(), &[mark]);
            let symbol = OutlineSymbol::of(part, file.blob, &passage, &symbol)?;
            found.push(Definition { location: reader.locate(file), symbol, text, matches });
        }
    }
    Ok(found)
}

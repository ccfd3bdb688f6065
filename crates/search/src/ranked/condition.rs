//! What a file must hold, or must not, besides what it is ranked by.

use nearmiss_index::{BitSet, Result};
use nearmiss_lang::identifier::key_bytes;

use super::context::{Context, Piece};
use super::needle::Needle;
use super::passage::{Passage, Span};
use super::scope::Scope;
use crate::query::{Atom, QueryError};

/// How many blocks are unpacked at a time.
const RUN: u32 = 8;

/// A needle with its candidate blocks in each part.
pub struct Located {
    pub needle: Needle,
    pub blocks: Vec<Option<BitSet>>,
}

impl Located {
    pub fn new(context: &Context, scope: &Scope, needle: Needle) -> Self {
        let blocks =
            context.on_each_piece(scope, |piece| needle.plan.candidates(&piece.part.segment).map(Some));
        Self { needle, blocks }
    }

    /// The passages of a blob that hold matches, with those, read as they are asked for.
    pub fn matches<'s>(
        &'s self,
        piece: &'s Piece,
        blob: u32,
    ) -> Result<impl Iterator<Item = Result<(Passage, Vec<Span>)>> + 's> {
        let mut rest = piece.part.segment.blob(blob)?.blocks;
        let is_candidate =
            |block: &u32| self.blocks[piece.number].as_ref().is_some_and(|blocks| blocks.contains(*block));
        let runs = std::iter::from_fn(move || {
            let start = rest.find(is_candidate)?;
            let most = if self.needle.spans_lines { usize::MAX } else { RUN as usize - 1 };
            rest.start += rest.clone().take(most).take_while(is_candidate).count() as u32;
            Some(start..rest.start)
        });
        Ok(runs.filter_map(|run| {
            Passage::read(piece.part, run).map(|passage| self.in_passage(passage)).transpose()
        }))
    }

    pub fn in_passage(&self, passage: Passage) -> Option<(Passage, Vec<Span>)> {
        let spans: Vec<Span> =
            self.needle.find(&passage.text).into_iter().map(|found| passage.span(found)).collect();
        (!spans.is_empty()).then_some((passage, spans))
    }
}

pub enum Condition {
    Text(Located),
    Defines(Vec<u8>),
}

impl Condition {
    pub fn new(
        context: &Context,
        scope: &Scope,
        atom: &Atom,
        is_case_sensitive: Option<bool>,
    ) -> Result<Self, QueryError> {
        Ok(match atom {
            Atom::Definition(name) => Self::Defines(name.clone().into_bytes()),
            _ => Self::Text(Located::new(context, scope, needle_of(atom, is_case_sensitive)?)),
        })
    }

    /// The first places at which the blob meets this, each with its line; none if it does not.
    pub fn places(&self, piece: &Piece, blob: u32) -> Result<Vec<(u32, Span)>> {
        match self {
            Self::Text(located) => {
                let first = located.matches(piece, blob)?.next().transpose()?;
                Ok(first.iter().flat_map(|(passage, spans)| passage.with_lines(spans)).collect())
            }
            Self::Defines(name) => {
                let blocks = piece.part.segment.blob(blob)?.blocks;
                let mut places = Vec::new();
                for definition in
                    piece.part.definitions_like(name)?.iter().filter(|found| blocks.contains(&found.block()))
                {
                    let passage = Passage::of_block(piece.part, definition.block())?;
                    let symbols = passage.symbols(piece.part)?;
                    let named = symbols
                        .iter()
                        .filter(|symbol| key_bytes(passage.name_of(symbol)).eq(key_bytes(name)));
                    places.extend(named.map(|symbol| (symbol.line, symbol.name.clone())));
                }
                Ok(places)
            }
        }
    }
}

/// Marked text minds case unless told not to, and bare text does not unless told to.
pub fn needle_of(atom: &Atom, is_case_sensitive: Option<bool>) -> Result<Needle, QueryError> {
    let ignores_case = is_case_sensitive == Some(false);
    match atom {
        Atom::Regex(pattern) => Needle::regex(pattern, ignores_case, &format!("/{pattern}/")),
        Atom::Exact(text) => Needle::literal(text, ignores_case),
        Atom::Text(text) | Atom::Definition(text) if is_case_sensitive == Some(true) => {
            Needle::literal(text, false)
        }
        Atom::Text(text) | Atom::Definition(text) => Needle::loose(text),
    }
}

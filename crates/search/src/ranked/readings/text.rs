//! Files that hold a phrase, a flag, an exact string or a regex.

use foldhash::HashMap;
use nearmiss_index::Result;
use nearmiss_index::text::words::for_each_word;

use super::{Candidate, Finding, Ground, Offer, Reading};
use crate::query::{Atom, QueryError};
use crate::ranked::condition::Located;
use crate::ranked::context::Piece;
use crate::ranked::needle::Needle;
use crate::ranked::passage::{Passage, Span};
use crate::ranked::results::MatchClass;
use crate::ranked::score::{self, Score};

/// Level with a message that matches in full, so that the two compete on their other signals.
const PHRASE: f32 = 21.0;
/// Blocks that define one of this many of the longest words are examined first.
const HINT_WORDS: usize = 4;

struct Text {
    located: Located,
    class: MatchClass,
    base: Score,
    /// Without its white space, if a match may differ from it in case.
    typed: Option<Vec<u8>>,
    favours_strings: bool,
}

pub fn marked<'a>(ground: Ground<'a>, needle: Needle, atom: &Atom, class: MatchClass) -> Offer<'a> {
    let (Atom::Exact(text) | Atom::Regex(text) | Atom::Text(text) | Atom::Definition(text)) = atom;
    let mut words = Vec::new();
    for_each_word(text.as_bytes(), |word| words.push(&text[word]));
    let located = Located::new(ground.context, ground.scope, needle);
    offer(
        ground,
        Text { located, class, base: Score::default(), typed: None, favours_strings: false },
        &words,
    )
}

pub fn phrase<'a>(ground: Ground<'a>, needle: Needle, typed: &str, words: &[&str]) -> Offer<'a> {
    let base = Score::of("the phrase", PHRASE + 0.3 * words.len().min(10) as f32);
    let located = Located::new(ground.context, ground.scope, needle);
    let favours_strings = words.len() >= 3 && typed.contains(' ');
    offer(
        ground,
        Text {
            located,
            class: MatchClass::Exact,
            base,
            typed: Some(squeeze(typed.as_bytes())),
            favours_strings,
        },
        words,
    )
}

/// Where `--name` is written, or `name` is a whole string, as flag libraries have it declared.
pub fn flag<'a>(ground: Ground<'a>, name: &str) -> Result<Offer<'a>, QueryError> {
    let escaped = regex_syntax::escape(name);
    let needle = Needle::regex(&format!(r#"["']-?-?{escaped}=?["']|--{escaped}(?-u:\b)"#), false, name)?;
    let located = Located::new(ground.context, ground.scope, needle);
    Ok(offer(
        ground,
        Text {
            located,
            class: MatchClass::Exact,
            base: Score::default(),
            typed: None,
            favours_strings: true,
        },
        &[],
    ))
}

fn offer<'a>(ground: Ground<'a>, text: Text, words: &[&str]) -> Offer<'a> {
    let mut words = words.to_vec();
    words.sort_by_key(|word| (std::cmp::Reverse(word.len()), *word));
    words.dedup();
    words.truncate(HINT_WORDS);
    let candidates = ground.on_each_piece(|piece| {
        let Some(blocks) = text.located.blocks[piece.number].as_ref().filter(|blocks| !blocks.is_empty())
        else {
            return Ok(Vec::new());
        };
        let mut hints = HashMap::<u32, f32>::default();
        for word in &words {
            let defining = piece
                .part
                .definitions_of(word.as_bytes())?
                .into_iter()
                .filter(|found| blocks.contains(found.block()));
            let mut best = HashMap::<u32, f32>::default();
            for found in defining {
                let points = best.entry(found.block()).or_default();
                *points = points.max(score::definition(found.kind(), found.is_declaration()));
            }
            best.into_iter()
                .for_each(|(block, points)| *hints.entry(block).or_default() += points / words.len() as f32);
        }
        ground.candidates_among(piece, blocks, |block| hints.get(&block).copied().unwrap_or_default())
    });
    Offer::new(text, candidates, false)
}

impl Reading for Text {
    fn examine(&self, piece: &Piece, candidate: &Candidate) -> Result<Option<Finding>> {
        let is_first = piece.part.segment.blob(candidate.blob)?.blocks.start == candidate.block;
        let is_hinted = !is_first
            && !self.located.needle.spans_lines
            && candidate.prior > score::file(piece.part.table.row(candidate.row)?);
        let mut found = if is_hinted {
            self.located.in_passage(Passage::of_block(piece.part, candidate.block)?)
        } else {
            None
        };
        if found.is_none() {
            found = self.located.matches(piece, candidate.blob)?.next().transpose()?;
        }
        let Some((passage, spans)) = found else { return Ok(None) };

        let symbols = passage.symbols(piece.part)?.into_iter();
        let symbol = score::best_symbol(symbols.filter(|symbol| {
            spans.iter().any(|span| span.start <= symbol.name.start && symbol.name.end <= span.end)
        }));
        let is_as_typed = |span: &Span| {
            self.typed.as_ref().is_none_or(|typed| *typed == squeeze(passage.get(span).unwrap_or_default()))
        };
        let is_quoted = |span: &Span| self.favours_strings && passage.is_in_string(span.start + 1);
        let best = spans
            .iter()
            .rev()
            .max_by_key(|span| (is_quoted(span), is_as_typed(span)))
            .expect("a passage with matches");
        // A flag's bare name in quotes is what declares it; with its hyphens it is mostly being passed.
        let declares_flag = self.typed.is_none()
            && is_quoted(best)
            && passage.get(best).is_some_and(|text| !text.starts_with(b"--"));

        let score = self.base.clone().and_symbol(symbol.as_ref()).and_if(
            is_as_typed(best) && self.typed.is_some(),
            "same case",
            1.0,
        );
        let score = score.and_if(is_quoted(best), "in a string", score::IN_STRING).and_if(
            declares_flag,
            "the whole string",
            2.0,
        );
        Ok(Some(Finding {
            class: if is_as_typed(best) { self.class } else { MatchClass::Case },
            score: score.and("repeated in the file", 0.1 * score::doublings(spans.len() as u32).min(3.0)),
            line: symbol.as_ref().map_or_else(|| passage.line_of(best.start), |symbol| symbol.line),
            places: passage.with_lines(&spans).collect(),
            symbol,
        }))
    }
}

fn squeeze(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect()
}

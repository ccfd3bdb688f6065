//! A printed message: the format string that made it.
//!
//! Nothing says which words of a message are its values, so no word is required. Blocks are voted
//! for by the words they hold and the pairs of words that may stand together in them, and the best
//! are aligned with the message on their text.

mod align;
mod tally;

use foldhash::HashMap;
use nearmiss_index::text::grams;
use nearmiss_index::text::words::for_each_word;
use nearmiss_index::{BitSet, Result};
use nearmiss_lang::identifier::is_number;

use self::align::Message;
use self::tally::Tally;
use super::{Candidate, Finding, Ground, Offer, Reading, expand};
use crate::ranked::context::Piece;
use crate::ranked::passage::Passage;
use crate::ranked::results::MatchClass;

/// Only this many words vote, from the start of the message.
const MOST_VOTERS: usize = 40;
/// How many blocks of each part are considered, and with filters, which may turn most of them away.
const BLOCKS_A_PART: [u32; 2] = [64, 4096];
/// How many of them, from all parts, are aligned.
const MOST_ALIGNED: usize = 64;
const BLOCKS_A_FILE: usize = 6;
/// A rare word is as likely a value as the message's own, so rarity counts only so far.
const MOST_VOTES: u32 = 7;
const PAIR_VOTES: u32 = 5;

pub fn offer<'a>(ground: Ground<'a>, text: &str) -> Offer<'a> {
    let text = text.as_bytes();
    let mut words = Vec::new();
    for_each_word(text, |word| {
        words.extend((word.len() > 1 && !is_number(&text[word.clone()])).then_some(word))
    });
    words.truncate(MOST_VOTERS);

    let holding: Vec<Vec<BitSet>> = ground.on_each_piece(|piece| {
        words.iter().map(|word| expand::blocks_with(piece, &text[word.clone()])).collect()
    });
    let all_blocks: u32 = ground
        .context
        .pieces
        .iter()
        .filter(|piece| ground.scope.covers(piece.shard))
        .map(|piece| piece.part.segment.block_count())
        .sum();
    let votes: Vec<u32> = (0..words.len())
        .map(|at| {
            let is_repeat = words[..at]
                .iter()
                .any(|word| text[word.clone()].eq_ignore_ascii_case(&text[words[at].clone()]));
            let blocks: u32 = holding.iter().filter_map(|sets| sets.get(at)).map(BitSet::count).sum();
            if is_repeat { 0 } else { (all_blocks / blocks.max(1)).max(2).ilog2().min(MOST_VOTES) }
        })
        .collect();

    let candidates = ground.on_each_piece(|piece| {
        let (sets, mut tally) = (&holding[piece.number], Tally::new(piece.part.segment.block_count()));
        sets.iter().zip(&votes).for_each(|(blocks, &votes)| tally.add(blocks, votes));
        for (pair, sets) in
            words.windows(2).zip(sets.windows(2)).filter(|(pair, _)| pair[1].start - pair[0].end <= 2)
        {
            let mut together = sets[0].clone();
            together.intersect(&sets[1]);
            if !together.is_empty() {
                narrow_by_gram(piece, &text[pair[0].end - 2..pair[1].start + 2], &mut together)?;
                tally.add(&together, PAIR_VOTES);
            }
        }
        let mut candidates = Vec::new();
        for (block, votes) in tally.best(BLOCKS_A_PART[usize::from(ground.scope.is_narrow())]) {
            candidates.extend(
                ground
                    .candidate_at(piece, block)?
                    .map(|found| Candidate { prior: found.prior + votes as f32, ..found }),
            );
        }
        Ok(candidates)
    });
    let mut candidates: Vec<Candidate> = candidates.concat();
    candidates.sort_by(|a, b| b.cmp(a).then(a.block.cmp(&b.block)));
    // Blocks of one file often tie, since they share its words, so it gets a few tries.
    let mut tries = HashMap::<(u32, u32), usize>::default();
    candidates.retain(|candidate| {
        *tries.entry((candidate.piece, candidate.blob)).and_modify(|count| *count += 1).or_insert(1)
            <= BLOCKS_A_FILE
    });
    let most = candidates.first().map_or(0.0, |best| best.prior);
    candidates.retain(|candidate| candidate.prior >= most / 2.0 - PAIR_VOTES as f32);
    let is_complete = candidates.len() <= MOST_ALIGNED;
    candidates.truncate(MOST_ALIGNED);
    Offer::new(Printed { message: Message::new(text), is_complete }, vec![candidates], false)
}

/// Keeps the blocks that have the rarest of the grams around the gap between two words.
fn narrow_by_gram(piece: &Piece, joint: &[u8], blocks: &mut BitSet) -> Result<()> {
    let table = piece.part.segment.grams();
    let counted = grams::within(joint).map(|gram| Ok((table.count(&(gram..=gram))?, gram)));
    let Some((_, gram)) = counted.collect::<Result<Vec<_>>>()?.into_iter().min() else { return Ok(()) };
    let mut holding = BitSet::empty(piece.part.segment.block_count());
    table.add_to(&(gram..=gram), &mut holding)?;
    blocks.intersect(&holding);
    Ok(())
}

struct Printed {
    message: Message,
    is_complete: bool,
}

impl Reading for Printed {
    fn examine(&self, piece: &Piece, candidate: &Candidate) -> Result<Option<Finding>> {
        /// A literal this close to a block's edge may go on in the next.
        const MARGIN: u32 = 200;
        let mut passage = Passage::of_block(piece.part, candidate.block)?;
        let Some(mut alignment) = self.message.align(&passage) else { return Ok(None) };
        let blocks = piece.part.segment.blob(candidate.blob)?.blocks;
        let (first, last) = (&alignment.spans[0], &alignment.spans[alignment.spans.len() - 1]);
        let start = candidate.block
            - u32::from(first.start < passage.offset + MARGIN && candidate.block > blocks.start);
        let end = blocks.end.min(
            candidate.block + 1 + u32::from(last.end + MARGIN > passage.offset + passage.text.len() as u32),
        );
        if end - start > 1 {
            passage = Passage::read(piece.part, start..end)?;
            alignment = self.message.align(&passage).unwrap_or(alignment);
        }
        Ok(alignment.score.map(|score| Finding {
            class: MatchClass::Message,
            score,
            line: passage.line_of(alignment.spans[0].start),
            places: passage.with_lines(&alignment.spans).collect(),
            symbol: None,
        }))
    }

    fn is_complete(&self) -> bool {
        self.is_complete
    }

    fn round_size(&self) -> Option<usize> {
        Some(MOST_ALIGNED)
    }
}

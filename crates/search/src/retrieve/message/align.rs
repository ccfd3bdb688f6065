//! Lines a message up with the source text that may have printed it: the best chain of shared
//! words, in order, where the message's other words fall on placeholders or concatenations.

use std::ops::Range;

use bstr::ByteSlice;
use foldhash::HashMap;
use nearmiss_lang::identifier::is_number;

use super::pieces::for_each_piece;
use crate::passage::{MAX_WEIGHED_BYTES, Passage, Span};
use crate::rank::{Feature, Features, IN_STRING};

const MESSAGE: Feature = Feature::named("message");
const COVERAGE: Feature = Feature::named("share of the message explained");
const PRECISION: Feature = Feature::named("share of the literal in the message");
const WHOLE: Feature = Feature::named("the whole message explained");
const WORDS_MATCHED: Feature = Feature::named("words matched");

const MAX_WORDS: usize = 256;
/// How far apart, in bytes, two words of one literal may lie: room for an expression and a line break.
const FURTHEST: usize = 200;
/// How many earlier matches a match may follow on, and how often one word may recur in a message.
const LOOK_BACK: usize = 12;
const MAX_RECURRENCES: usize = 4;

/// A message's words, ready to be looked for.
pub struct Message {
    /// What each word is worth.
    weights: Vec<f32>,
    /// For each word in lower case, its places in the message.
    places: HashMap<Vec<u8>, Vec<usize>>,
    /// For each first byte within ASCII, the lengths of the words that begin with it; turns most words away at once.
    lengths: [u64; 128],
}

/// The words that a passage shares with a message.
pub struct Alignment {
    /// In order.
    pub spans: Vec<Span>,
    /// `None` if too little agrees.
    pub features: Option<Features>,
}

/// A word of the source that is a word of the message, as the end of the best chain to it.
struct Link {
    word: Range<usize>,
    place: usize,
    points: f32,
    previous: Option<usize>,
}

/// What lies between two matched words of the source.
#[derive(Default)]
struct Gap {
    /// Words of the literal that the message lacks.
    missed: u32,
    /// A placeholder or a concatenation, which may have printed anything.
    has_hole: bool,
    /// The literal ends and the next word begins another.
    breaks: bool,
}

impl Message {
    /// Splits a message into words.
    pub fn new(text: &[u8]) -> Self {
        let mut message = Self { weights: Vec::new(), places: HashMap::default(), lengths: [0; 128] };
        for_each_piece(text, |word| {
            let word = text[word].to_lowercase();
            if message.weights.len() < MAX_WORDS {
                if let Some(lengths) = message.lengths.get_mut(usize::from(word[0])) {
                    *lengths |= 1 << word.len().min(63);
                }
                let weight = if is_number(&word) { 0.25 } else { 1.0 + word.len().min(8) as f32 / 4.0 };
                let places = message.places.entry(word).or_default();
                places.extend((places.len() < MAX_RECURRENCES).then_some(message.weights.len()));
                message.weights.push(weight);
            }
        });
        message
    }

    /// The best chain of at least two shared words in a passage.
    pub fn align(&self, passage: &Passage) -> Option<Alignment> {
        let text = &passage.text[..passage.text.len().min(MAX_WEIGHED_BYTES)];
        let links = self.links(text);
        let chain_to = |end: usize| {
            let mut chain: Vec<&Link> =
                std::iter::successors(Some(&links[end]), |link| link.previous.map(|at| &links[at])).collect();
            chain.reverse();
            chain
        };
        // Chains as good as the best differ in what surrounds them, so a few are judged.
        let most = links.iter().map(|link| link.points).reduce(f32::max)?;
        let ends = (0..links.len())
            .filter(|&at| links[at].points >= most * 0.9 && links[at].previous.is_some())
            .take(16);
        let total = |alignment: &Alignment| alignment.features.as_ref().map_or(0.0, Features::score);
        ends.map(|end| self.judge(passage, &chain_to(end)))
            .reduce(|best, other| if total(&other) > total(&best) { other } else { best })
    }

    fn links(&self, text: &[u8]) -> Vec<Link> {
        let (mut links, mut lower) = (Vec::<Link>::new(), Vec::new());
        for_each_piece(text, |word| {
            let Some(word) = literal_word(text, word) else { return };
            let lengths = self.lengths.get(usize::from(text[word.start].to_ascii_lowercase()));
            if lengths.is_some_and(|lengths| lengths >> word.len().min(63) & 1 == 0) {
                return;
            }
            lower.clear();
            text[word.clone()].to_lowercase_into(&mut lower);
            let earlier = links.len();
            for &place in self.places.get(&lower).into_iter().flatten() {
                let mut best = (0.0, None);
                let near = links[..earlier]
                    .iter()
                    .enumerate()
                    .rev()
                    .take(LOOK_BACK)
                    .take_while(|(_, link)| word.start - link.word.end <= FURTHEST);
                for (at, link) in near.filter(|(_, link)| link.place < place) {
                    let points = link.points
                        + step_points(&gap(text, link.word.end..word.start), place - link.place - 1);
                    if points > best.0 {
                        best = (points, Some(at));
                    }
                }
                links.push(Link {
                    word: word.clone(),
                    place,
                    points: best.0 + self.weights[place],
                    previous: best.1,
                });
            }
        });
        links
    }

    fn judge(&self, passage: &Passage, chain: &[&Link]) -> Alignment {
        let text = &passage.text[..];
        let (first, last) = (chain[0], chain[chain.len() - 1]);
        let is_quoted = passage.is_in_string(passage.span(chain[chain.len() / 2].word.clone()).start);
        let weight_of = |places: Range<usize>| self.weights[places].iter().sum::<f32>();
        let matched: f32 = chain.iter().map(|link| self.weights[link.place]).sum();

        let (mut missed, mut in_holes, mut adjacent) = (0.0, 0.0, 0);
        let mut spans = vec![first.word.clone()];
        for pair in chain.windows(2) {
            let (between, skipped) =
                (gap(text, pair[0].word.end..pair[1].word.start), pair[0].place + 1..pair[1].place);
            missed += between.missed as f32;
            in_holes += if between.has_hole { weight_of(skipped.clone()) } else { 0.0 };
            let is_adjacent = skipped.is_empty() && between.missed == 0;
            adjacent += usize::from(
                is_adjacent
                    || skipped.len() == 1 && between.has_hole && between.missed == 0 && !between.breaks,
            );
            match spans.last_mut() {
                Some(span) if is_adjacent && !between.breaks && pair[1].word.start - span.end <= 3 => {
                    span.end = pair[1].word.end
                }
                _ => spans.push(pair[1].word.clone()),
            }
        }
        // People paste part of a message, so what the literal has beyond the chain counts for less.
        let [before, after] = rest_of_literal(text, first.word.start..last.word.end);
        missed += 0.5 * (before.missed + after.missed).min(8) as f32;
        in_holes += if before.has_hole { 0.8 * weight_of(0..first.place) } else { 0.0 };
        in_holes += if after.has_hole { 0.8 * weight_of(last.place + 1..self.weights.len()) } else { 0.0 };

        let all = weight_of(0..self.weights.len());
        // A format that is mostly holes fits any message.
        let coverage = (matched + 0.8 * in_holes.min(matched)) / all;
        let precision = chain.len() as f32 / (chain.len() as f32 + missed);
        let is_enough = match chain.len() {
            0..=1 => false,
            2 if in_holes > 0.0 => is_quoted && precision > 0.9 && coverage >= 0.6 && matched >= 4.25,
            2 => is_quoted && precision > 0.9 && coverage >= 0.3 && adjacent == 1 && matched >= 5.5,
            3..=4 => {
                adjacent >= 1
                    && (is_quoted && precision >= 0.7 && coverage >= 0.3
                        || precision >= 0.5 && coverage >= 0.9 && adjacent >= 2)
            }
            _ => adjacent >= 2 && precision >= 0.5,
        };
        let features = Features::default()
            .with(MESSAGE, true)
            .with(COVERAGE, coverage)
            .with(PRECISION, precision)
            .with(WHOLE, is_quoted && coverage >= 0.8 && precision >= 0.9)
            .with(WORDS_MATCHED, matched.min(48.0).sqrt())
            .with(IN_STRING, is_quoted);
        Alignment {
            spans: spans.into_iter().map(|span| passage.span(span)).collect(),
            features: is_enough.then_some(features),
        }
    }
}

fn step_points(gap: &Gap, skipped: usize) -> f32 {
    let unexplained = if gap.has_hole { 0.05 * skipped as f32 } else { 1.2 * skipped as f32 };
    let adjacency = if skipped == 0 && gap.missed == 0 { 1.0 } else { 0.0 };
    adjacency - unexplained - 1.5 * gap.missed as f32 - if gap.breaks { 0.5 } else { 0.0 }
}

/// The part of a word that would be printed: not a placeholder, nor the letter of an escape.
#[inline]
fn literal_word(text: &[u8], word: Range<usize>) -> Option<Range<usize>> {
    let before = &text[..word.start];
    match before.last() {
        Some(b'\\') if text[word.start].is_ascii() => {
            Some(word.start + 1..word.end).filter(|rest| !rest.is_empty())
        }
        Some(b'%' | b'$' | b'{') => None,
        Some(b'-' | b'+' | b'#' | b'.' | b'*' | b'(' | b':' | b'!' | b')') => {
            let lead = before
                .iter()
                .rev()
                .take(24)
                .take_while(|byte| !byte.is_ascii_whitespace() && !b"}\"".contains(byte));
            let is_in_braces = lead.clone().any(|&byte| byte == b'{');
            let is_specifier = lead.clone().find(|byte| !b"-+#.*(0123456789".contains(byte)) == Some(&b'%')
                || before.ends_with(b")") && word.len() == 1;
            (!is_in_braces && !is_specifier).then_some(word)
        }
        _ => Some(word),
    }
}

fn is_quote(text: &[u8], at: usize) -> bool {
    let is_letter = |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(u8::is_ascii_alphabetic);
    let is_escaped = at > 0 && text[at - 1] == b'\\';
    !is_escaped
        && (matches!(text[at], b'"' | b'`')
            || text[at] == b'\'' && !(is_letter(at.checked_sub(1)) && is_letter(Some(at + 1))))
}

fn gap(text: &[u8], range: Range<usize>) -> Gap {
    if range.len() == 1 && text[range.start] == b' ' {
        return Gap::default();
    }
    let mut quotes = range.clone().filter(|&at| is_quote(text, at));
    let (first, last) = (quotes.next(), quotes.next_back());
    let Some((first, last)) = first.zip(last) else { return plain_gap(text, range) };
    let (head, tail, middle) =
        (plain_gap(text, range.start..first), plain_gap(text, last + 1..range.end), &text[first + 1..last]);
    // Past the end of a statement, the next literal is another message, unless both feed one stream.
    let is_apart = middle.contains(&b';') && !middle.windows(2).any(|pair| pair == b"<<");
    let literals_between = middle.iter().filter(|&&byte| byte == b'"').count() as u32 / 2;
    Gap {
        missed: head.missed + tail.missed + literals_between + if is_apart { 2 } else { 0 },
        has_hole: head.has_hole
            || tail.has_hole
            || middle.iter().any(|byte| byte.is_ascii_alphanumeric() || b"%{".contains(byte)),
        breaks: true,
    }
}

fn plain_gap(text: &[u8], range: Range<usize>) -> Gap {
    let mut gap =
        Gap { has_hole: text[range.clone()].iter().any(|byte| b"%{$".contains(byte)), ..Gap::default() };
    for_each_piece(&text[range.clone()], |word| {
        gap.missed +=
            u32::from(literal_word(text, range.start + word.start..range.start + word.end).is_some())
    });
    gap
}

/// What the literal holds before and after the chain, up to its quotes or the ends of its lines.
fn rest_of_literal(text: &[u8], chain: Range<usize>) -> [Gap; 2] {
    let ends = |at: &usize| text[*at] == b'\n' || matches!(text[*at], b'"' | b'`') && is_quote(text, *at);
    let (lowest, highest) = (chain.start.saturating_sub(FURTHEST), text.len().min(chain.end + FURTHEST));
    let start = (lowest..chain.start).rfind(ends).map_or(lowest, |at| at + 1);
    let end = (chain.end..highest).find(ends).unwrap_or(highest);
    let (mut before, mut after) = (plain_gap(text, start..chain.start), plain_gap(text, chain.end..end));
    let (outside_before, outside_after) = (
        text[..start.saturating_sub(1)].trim_ascii_end(),
        text[text.len().min(end + 1)..].trim_ascii_start(),
    );
    before.has_hole |= outside_before.ends_with(b"+") || outside_before.ends_with(b"<<");
    // A literal that ends in a space is followed by a value, however that is passed.
    after.has_hole |=
        outside_after.starts_with(b"+") || outside_after.starts_with(b"<<") || text[..end].ends_with(b" ");
    [before, after]
}

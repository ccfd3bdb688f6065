//! How a block of text is packed: `checksum | length of the text | frames`.
//!
//! A frame holds up to 8 KiB as LZ77 steps: `step count | literal count | steps | literals`. A step
//! is three bytes and says to copy up to 31 literals, then up to 63 bytes from earlier in the frame.
//! Unlike LZ4's, steps have one size and their copies never overlap, so unpacking has no branch to
//! mispredict. On source code that packs as tightly as LZ4 and unpacks over twice as fast, and
//! unpacking is the largest cost of most searches.

const FRAME: usize = 1 << 13;
const MOST_LITERALS: usize = 31;
const LONGEST_COPY: usize = 63;
const SHORTEST_COPY: usize = 4;
/// Steps always move whole chunks, and run this far past a frame at most.
const SLACK: usize = 128;
const HASH_BITS: u32 = 12;

type Window = [u8; FRAME + SLACK];

pub struct Packer {
    text: Box<Window>,
    /// For each hash of five bytes, where they were last seen.
    last_seen: Box<[u16; 1 << HASH_BITS]>,
    steps: Steps,
}

/// A frame's steps and literals. No step covers fewer bytes than it takes, so they fit.
struct Steps {
    steps: Box<Window>,
    step_bytes: usize,
    literals: Box<Window>,
    literal_count: usize,
}

impl Default for Packer {
    fn default() -> Self {
        let steps =
            Steps { steps: Box::new([0; _]), step_bytes: 0, literals: Box::new([0; _]), literal_count: 0 };
        Self { text: Box::new([0; _]), last_seen: Box::new([0; _]), steps }
    }
}

impl Packer {
    pub fn pack(&mut self, text: &[u8], out: &mut Vec<u8>) {
        let start = out.len();
        out.extend([0; 4].into_iter().chain((text.len() as u32).to_le_bytes()));
        for frame in text.chunks(FRAME) {
            self.text[..frame.len()].copy_from_slice(frame);
            self.find_steps(frame.len());
            self.steps.move_to(out);
        }
        let checksum = crc32fast::hash(&out[start + 4..]);
        out[start..start + 4].copy_from_slice(&checksum.to_le_bytes());
    }

    /// Greedy: takes the last place that began with the same five bytes.
    fn find_steps(&mut self, length: usize) {
        let Self { text, last_seen, steps } = self;
        let load =
            |at: usize| u64::from_le_bytes(*text[at % FRAME..].first_chunk().expect("the window has slack"));
        let hash =
            |bytes: u64| ((bytes << 24).wrapping_mul(0x9e37_79b1_85eb_ca87) >> (64 - HASH_BITS)) as usize;
        last_seen.fill(0);
        let (mut at, mut done) = (1, 0);
        while at + SHORTEST_COPY <= length {
            let bytes = load(at);
            let mut from = usize::from(std::mem::replace(&mut last_seen[hash(bytes)], at as u16));
            if (bytes ^ load(from)) as u32 != 0 || from + SHORTEST_COPY > at {
                // The longer nothing has matched, the less it pays to try every place.
                at += 1 + (at - done) / 32;
                continue;
            }
            let mut count = 0;
            loop {
                let difference = load(at + count) ^ load(from + count);
                count += difference.trailing_zeros() as usize / 8;
                if difference != 0 || count >= LONGEST_COPY || at + count >= length {
                    break;
                }
            }
            while at > done && from > 0 && text[(at - 1) % FRAME] == text[(from - 1) % FRAME] {
                (at, from, count) = (at - 1, from - 1, count + 1);
            }
            let count = count.min(LONGEST_COPY).min(length - at).min(at - from);
            steps.push(text, done..at, from, count);
            at += count;
            done = at;
            last_seen[hash(load(at - 2))] = (at - 2) as u16;
        }
        if done < length {
            steps.push(text, done..length, 0, 0);
        }
    }
}

impl Steps {
    #[inline(always)]
    fn push(&mut self, text: &Window, mut literals: std::ops::Range<usize>, from: usize, count: usize) {
        while literals.len() > MOST_LITERALS {
            self.push_one(text, literals.start, MOST_LITERALS, 0, 0);
            literals.start += MOST_LITERALS;
        }
        self.push_one(text, literals.start, literals.len(), from, count);
    }

    #[inline(always)]
    fn push_one(&mut self, text: &Window, start: usize, literals: usize, from: usize, count: usize) {
        self.literals[self.literal_count % FRAME..][..32].copy_from_slice(&text[start % FRAME..][..32]);
        self.literal_count += literals;
        let step = (from | literals << 13 | count << 18) as u32;
        self.steps[self.step_bytes % FRAME..][..4].copy_from_slice(&step.to_le_bytes());
        self.step_bytes += 3;
    }

    fn move_to(&mut self, out: &mut Vec<u8>) {
        let (step_bytes, literal_count) =
            (std::mem::take(&mut self.step_bytes), std::mem::take(&mut self.literal_count));
        out.extend(
            [step_bytes / 3, literal_count].into_iter().flat_map(|count| (count as u16).to_le_bytes()),
        );
        out.extend_from_slice(&self.steps[..step_bytes]);
        out.extend_from_slice(&self.literals[..literal_count]);
    }
}

/// Appends the block's text; `None` if it is damaged.
pub fn unpack(packed: &[u8], text: &mut Vec<u8>) -> Option<()> {
    let (checksum, rest) = packed.split_first_chunk()?;
    let (length, mut frames) =
        rest.split_first_chunk().filter(|_| crc32fast::hash(rest) == u32::from_le_bytes(*checksum))?;
    let end = text.len() + u32::from_le_bytes(*length) as usize;
    let mut literals: Window = [0; _];
    while let Some((&[a, b, c, d], rest)) = frames.split_first_chunk() {
        frames = rest;
        let steps = frames.split_off(..3 * usize::from(u16::from_le_bytes([a, b])))?;
        let stored = frames.split_off(..usize::from(u16::from_le_bytes([c, d])))?;
        literals.get_mut(..stored.len())?.copy_from_slice(stored);
        let start = text.len();
        text.resize(start + size_of::<Window>(), 0);
        let length = run_steps(steps, &literals, text[start..].first_chunk_mut()?);
        text.truncate(start + length.min(FRAME));
    }
    (text.len() == end).then_some(())
}

/// Positions are taken modulo the frame, so no step can reach outside the windows and the compiler
/// needs no bounds check. Returns the length of the text.
#[inline(never)]
fn run_steps(steps: &[u8], literals: &Window, text: &mut Window) -> usize {
    let (mut length, mut used) = (0, 0);
    for &[a, b, c] in steps.as_chunks().0 {
        let step = usize::from(u16::from_le_bytes([a, b])) | usize::from(c) << 16;
        let (from, literal_count, count) = (step % FRAME, step >> 13 & MOST_LITERALS, step >> 18);
        let at = length % FRAME;
        text[at..at + 32].copy_from_slice(&literals[used % FRAME..][..32]);
        text.copy_within(from..from + 64, at + literal_count);
        used += literal_count;
        length += literal_count + count;
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_back_and_repeats_shrink() {
        let (mut random, mut packer) = (fastrand::Rng::with_seed(4), Packer::default());
        for round in 0..1500 {
            let length =
                [random.usize(0..40), random.usize(FRAME - 9..FRAME + 9), random.usize(0..3 * FRAME)]
                    [round % 3];
            let (letters, mut text) = (random.u8(1..=255), Vec::new());
            while text.len() < length {
                let from = random.usize(..=text.len());
                text.extend_from_within(from..text.len().min(from + random.usize(0..=round % 100)));
                text.extend((0..random.usize(0..6)).map(|_| random.u8(..letters)));
            }
            text.truncate(length);
            let (mut packed, mut unpacked) = (Vec::new(), b"before".to_vec());
            packer.pack(&text, &mut packed);
            assert!(unpack(&packed, &mut unpacked).is_some() && unpacked[6..] == text, "round {round}");
            assert!(round % 100 < 50 || length < FRAME || packed.len() < length / 2, "round {round}");
            *packed.last_mut().unwrap() ^= 1;
            assert!(unpack(&packed, &mut unpacked).is_none(), "round {round}");
        }
    }
}

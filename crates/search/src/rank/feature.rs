//! Named features, and their weights. `priors.txt` describes them all, and `weights.txt` is fitted.

/// One thing that is known of a file and bears on its rank.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feature {
    name: &'static str,
    weight: f32,
}

/// A sparse feature vector: the features of one file whose value is not zero.
#[derive(Clone, Debug, Default)]
pub struct Features(Vec<(Feature, f32)>);

impl Feature {
    /// The feature of this name in `weights.txt`, or until that is fitted again, in `priors.txt`. As a
    /// constant it costs nothing at run time, and a missing weight fails the build.
    pub const fn named(name: &'static str) -> Self {
        let fitted = after_name(include_bytes!("weights.txt"), name.as_bytes());
        let prior = after_name(include_bytes!("priors.txt"), name.as_bytes());
        match (fitted, prior) {
            (Some(text), _) | (None, Some(text)) => Self { name, weight: parse_number(text) },
            (None, None) => panic!("priors.txt has no line for this feature"),
        }
    }

    /// What this feature adds to a score.
    #[inline]
    pub fn score(self, value: impl Into<f32>) -> f32 {
        self.weight * value.into()
    }
}

impl Features {
    /// Adds to a feature's value. A `bool` counts as 0 or 1.
    pub fn with(mut self, feature: Feature, value: impl Into<f32>) -> Self {
        let value = value.into();
        match self.0.iter_mut().find(|(known, _)| *known == feature) {
            Some((_, sum)) => *sum += value,
            None if value != 0.0 => self.0.push((feature, value)),
            None => {}
        }
        self
    }

    /// Adds several values.
    pub fn with_all(self, values: impl IntoIterator<Item = (Feature, f32)>) -> Self {
        values.into_iter().fold(self, |features, (feature, value)| features.with(feature, value))
    }

    /// The weighted sum.
    pub fn score(&self) -> f32 {
        score(self.0.iter().copied())
    }

    /// Each feature's name and value, with what it adds to the score.
    pub fn explain(&self) -> impl Iterator<Item = (&'static str, f32, f32)> {
        self.0.iter().map(|&(feature, value)| (feature.name, value, feature.score(value)))
    }
}

impl IntoIterator for Features {
    type Item = (Feature, f32);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

/// The weighted sum of some values, for loops over candidates that cannot afford a vector.
#[inline]
pub fn score(values: impl IntoIterator<Item = (Feature, f32)>) -> f32 {
    // `sum` may give -0.0, which would rank below an equal 0.0.
    values.into_iter().fold(0.0, |sum, (feature, value)| sum + feature.score(value))
}

/// Grows with the logarithm of a count, from 0 for one.
#[inline]
pub fn doublings(count: u32) -> f32 {
    // Exact at powers of two and linear between them, which is all that ranking needs.
    (count.max(1) as f32).to_bits() as f32 / (1 << 23) as f32 - 127.0
}

/// What follows `NAME = ` on the line of `text` that begins so.
const fn after_name<'a>(mut text: &'a [u8], name: &[u8]) -> Option<&'a [u8]> {
    while let [byte, line @ ..] = text {
        text = line;
        if *byte != b'\n' {
            continue;
        }
        let mut same = 0;
        while same < name.len() && same < line.len() && line[same] == name[same] {
            same += 1;
        }
        if same == name.len()
            && let [b' ', b'=', b' ', value @ ..] = line.split_at(same).1
        {
            return Some(value);
        }
    }
    None
}

/// The decimal number that `text` has up to a space or the end of its line.
const fn parse_number(mut text: &[u8]) -> f32 {
    let (mut digits, mut divisor, mut is_fraction) = (0.0, 1.0, false);
    while let [byte, rest @ ..] = text {
        match *byte {
            b'-' => divisor = -1.0,
            b'.' => is_fraction = true,
            b'0'..=b'9' => {
                digits = digits * 10.0 + (*byte - b'0') as f32;
                divisor *= if is_fraction { 10.0 } else { 1.0 };
            }
            b' ' | b'\r' | b'\n' => break,
            _ => panic!("a weight in weights.txt is not a decimal number"),
        }
        text = rest;
    }
    digits / divisor
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_weight_is_read_from_the_line_with_the_whole_name() {
        let text = b"# depth = 9\r\npath within = 12\r\npath = 36\r\ndepth = -0.04";
        let weight = |name: &str| parse_number(after_name(text, name.as_bytes()).unwrap());
        assert_eq!([weight("path"), weight("path within"), weight("depth")], [36.0, 12.0, -0.04]);
    }
}

//! Comparing what the tools printed, in any order of lines.

use bstr::ByteSlice;

const SHOWN_BYTES: usize = 160;

pub fn count_lines(output: &[u8]) -> usize {
    output.lines().count()
}

/// Says how `actual` departs from `expected`, if it does.
pub fn difference(expected: &[u8], actual: &[u8]) -> Option<String> {
    let (expected, actual) =
        (sorted(expected.lines_with_terminator()), sorted(actual.lines_with_terminator()));
    let sides = [("missing", surplus(&expected, &actual)), ("extra", surplus(&actual, &expected))];
    let parts: Vec<_> = sides
        .iter()
        .filter_map(|(side, lines)| {
            let first = lines.first()?;
            Some(format!(
                "{} {side}, such as {:?}",
                lines.len(),
                first[..first.len().min(SHOWN_BYTES)].as_bstr()
            ))
        })
        .collect();
    (!parts.is_empty()).then(|| parts.join("; "))
}

/// How many of the expected places are absent from `actual`, whose paths begin with `prefix`.
pub fn missed(expected: &[u8], actual: &[u8], prefix: &[u8]) -> usize {
    let actual = actual.lines().map(|line| place(line.strip_prefix(prefix).unwrap_or(line)));
    surplus(&sorted(expected.lines().map(place)), &sorted(actual)).len()
}

/// Each result cut down to its place.
pub fn places(output: &[u8]) -> Vec<u8> {
    output.lines().flat_map(|line| [place(line), b"\n"]).flatten().copied().collect()
}

/// The `path:line` that begins a result. The text after it may be decoded differently by each tool.
fn place(line: &[u8]) -> &[u8] {
    let end = line.find_iter(":").find_map(|colon| {
        let end = colon + 1 + line[colon + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        (end > colon + 1 && line.get(end) == Some(&b':')).then_some(end)
    });
    &line[..end.unwrap_or(line.len())]
}

fn sorted<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Vec<&'a [u8]> {
    let mut lines: Vec<_> = lines.collect();
    lines.sort_unstable();
    lines
}

/// The lines of one sorted list that are left when each line of another has cancelled one.
fn surplus<'a>(lines: &[&'a [u8]], others: &[&[u8]]) -> Vec<&'a [u8]> {
    let mut others = others.iter().copied().peekable();
    let is_left = |line: &&[u8]| {
        while others.next_if(|other| other < line).is_some() {}
        others.next_if_eq(line).is_none()
    };
    lines.iter().copied().filter(is_left).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_order_of_lines_may_differ() {
        assert_eq!(difference(b"a\nb\n", b"b\na\n"), None);
        assert_eq!(difference(b"a\n", b"a\na\n").unwrap(), r#"1 extra, such as "a\n""#);
        assert_eq!(
            difference(b"a\r\n", b"a\n").unwrap(),
            r#"1 missing, such as "a\r\n"; 1 extra, such as "a\n""#
        );
    }

    #[test]
    fn misses_are_counted_by_path_and_line() {
        let expected = b"r/a:b.c:1:x\nr/a:b.c:12:y\nr/d:1:z\n";
        assert_eq!(missed(expected, b"/top/r/a:b.c:1:other text\n/top/r/e:3:extra\n", b"/top/"), 2);
    }
}

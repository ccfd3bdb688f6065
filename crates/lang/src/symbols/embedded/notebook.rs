//! The code cells of a Jupyter notebook. A JSON parser would not say where in the file their text stands.

use bstr::ByteSlice;

use crate::Language;
use crate::symbols::definition::{Span, slice};
use crate::symbols::lines::lexer::{END, Lexer, Lexicon, STRING, Token};

/// A cell's code, without JSON's escapes.
#[derive(Default)]
pub(super) struct Cell {
    pub code: Vec<u8>,
    /// The place in the file of each byte of the code, and of its end.
    pub offsets: Vec<u32>,
}

pub(super) fn for_each_cell(text: &[u8], mut visit: impl FnMut(Language, &Cell)) {
    let json = Lexer::new(text, Lexicon::PLAIN);
    let Some(notebook) =
        values(json.over(text.find("{").unwrap_or(0) as u32..text.len() as u32)).into_iter().next()
    else {
        return;
    };
    let member = |object: Token, key: &str| {
        let members = values(json.inside(object));
        members
            .chunks_exact(2)
            .find(|pair| slice(text, &pair[0].inner()) == key.as_bytes())
            .map(|pair| pair[1])
    };
    let string_at =
        |path: [&str; 3]| slice(text, &path.into_iter().try_fold(notebook, member)?.inner()).to_str().ok();
    let name = string_at(["metadata", "kernelspec", "language"])
        .or_else(|| string_at(["metadata", "language_info", "name"]));
    let Some(language) = Language::from_name(name.unwrap_or("python")) else { return };
    let cells = member(notebook, "cells").map(|cells| values(json.inside(cells))).unwrap_or_default();
    for cell in cells {
        let is_code = member(cell, "cell_type").is_some_and(|kind| slice(text, &kind.inner()) == b"code");
        let Some(source) = member(cell, "source").filter(|_| is_code) else { continue };
        let lines = if source.kind == STRING { vec![source] } else { values(json.inside(source)) };
        let mut cell = Cell::default();
        for line in &lines {
            cell.append(text, line.inner());
        }
        cell.offsets.extend(lines.last().map(|line| line.inner().end));
        if !cell.code.is_empty() && !is_foreign(&cell.code) {
            visit(language, &cell);
        }
    }
}

/// The strings, numbers, arrays and objects in an array, or the keys and values of an object in turn.
fn values(mut lexer: Lexer) -> Vec<Token> {
    let mut values = Vec::new();
    let mut is_expected = true;
    loop {
        let token = lexer.take();
        if token.kind == b'{' {
            lexer.skip_block();
        }
        match token.kind {
            END => return values,
            b',' | b':' => is_expected = true,
            _ if std::mem::take(&mut is_expected) => values.push(Token { end: lexer.last_end, ..token }),
            _ => {}
        }
    }
}

/// Whether a cell's first line, such as `%%bash`, hands it to another program.
fn is_foreign(code: &[u8]) -> bool {
    let runs_it =
        |magic: &[u8]| ["time", "capture", "prun", "writefile"].iter().any(|it| magic.starts_with_str(it));
    code.strip_prefix(b"%%").is_some_and(|magic| !runs_it(magic))
}

impl Cell {
    /// Adds the content of a JSON string.
    fn append(&mut self, text: &[u8], string: Span) {
        let mut at = string.start;
        while at < string.end {
            let (mut buffer, rest) = ([0; 4], slice(text, &(at..string.end)));
            let (bytes, length): (&[u8], u32) = match rest {
                [b'\\', b'u', digits @ ..] if let Some(digits) = digits.get(..4) => {
                    let number = digits.to_str().ok().and_then(|it| u32::from_str_radix(it, 16).ok());
                    let character = number.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER);
                    (character.encode_utf8(&mut buffer).as_bytes(), 6)
                }
                [b'\\', b'n', ..] => (b"\n", 2),
                [b'\\', b't', ..] => (b"\t", 2),
                [b'\\', b'r' | b'b' | b'f', ..] => (b" ", 2),
                [b'\\', _, ..] => (&rest[1..2], 2),
                _ => (&rest[..1], 1),
            };
            self.code.extend_from_slice(bytes);
            self.offsets.resize(self.code.len(), at);
            at += length;
        }
    }
}

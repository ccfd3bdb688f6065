//! Skipping comments and strings, whose brackets must not count.

use memchr::{memchr, memchr_iter, memchr3, memmem};

use super::{IN_WORD, Lexer, STRING};
use crate::symbols::definition::MAX_NESTING;
use crate::symbols::lines::quoting::heredoc_terminator;

impl Lexer<'_> {
    /// Skips whatever the byte just passed opens. Returns its token kind, or `None` for a comment or
    /// directive.
    pub(super) fn skip_literal(&mut self, byte: u8) -> Option<u8> {
        let lexicon = self.lexicon;
        let next = self.text.get(self.at).copied();
        match byte {
            b'/' if lexicon.slash_comments && next == Some(b'/') => self.at = self.end_of_line(self.at),
            b'/' if lexicon.slash_comments && next == Some(b'*') => self.skip_block_comment(),
            b'#' if lexicon.preprocessor && self.starts_line(self.at - 1) => self.directive(),
            b'#' if lexicon.hash_comments && !(lexicon.slash_comments && next == Some(b'[')) => {
                self.at = self.end_of_line(self.at);
            }
            b'?' if lexicon.php && next == Some(b'>') => {
                self.skip_markup();
                return Some(b';');
            }
            _ => return Some(if self.skip_string(byte) { STRING } else { byte }),
        }
        None
    }

    /// Skips to where PHP code starts.
    pub fn skip_markup(&mut self) {
        self.skip_past(b"<?");
        self.at = self.end_of_word(self.at);
    }

    /// Returns false if the `<` just passed opens no here-document.
    fn skip_heredoc(&mut self) -> bool {
        let Some((terminator, length)) =
            self.text[self.at..].strip_prefix(b"<<").and_then(heredoc_terminator)
        else {
            return false;
        };
        self.at += 2 + length;
        self.at = self.at.min(self.text.len());
        while self.at < self.text.len() {
            self.skip_past(b"\n");
            while self.eat(b' ') || self.eat(b'\t') {}
            let start = self.at;
            self.at = self.end_of_word(start);
            if self.text[start..self.at] == *terminator {
                break;
            }
        }
        true
    }

    fn skip_string(&mut self, quote: u8) -> bool {
        let lexicon = self.lexicon;
        let before = &self.text[..self.at - 1];
        match quote {
            b'/' if lexicon.script && expects_operand(before) => self.skip_regex(),
            b'/' if lexicon.dollar_slashes && before.ends_with(b" $") => self.skip_past(b"/$"),
            b'<' if lexicon.php => return self.skip_heredoc(),
            b'\\' if lexicon.line_strings && self.eat(b'\\') => self.at = self.end_of_line(self.at),
            b'"' if lexicon.hashed_strings && before.ends_with(b"#") => {
                let hashes = &before[before.iter().rposition(|&byte| byte != b'#').map_or(0, |at| at + 1)..];
                let quotes: &[u8] = if self.text[self.at..].starts_with(b"\"\"")
                    && !self.text[self.at + 2..].starts_with(b"#")
                {
                    b"\"\"\""
                } else {
                    b"\""
                };
                self.skip_past(&[quotes, hashes].concat());
            }
            b'"' | b'\''
                if lexicon.r_strings
                    && before.ends_with(b"r")
                    && !self.text[self.at..].starts_with(&[quote; 2]) =>
            {
                self.skip_past(&[quote]);
            }
            b'"' if lexicon.raw_triples
                && !before.ends_with(b"@")
                && self.text[self.at..].starts_with(b"\"\"") =>
            {
                self.skip_raw_triple();
            }
            b'`' if lexicon.script => self.skip_template(),
            b'`' if lexicon.slash_comments && !lexicon.preprocessor => self.skip_past(b"`"),
            b'\'' if !lexicon.single_quoted => return self.skip_character(),
            b'\'' if lexicon.script && before.last().is_some_and(u8::is_ascii_alphabetic) => return false,
            b'"' if lexicon.raw_prefixes && self.skip_raw_string() => {}
            b'"' | b'\'' if lexicon.triple_quoted && self.text[self.at..].starts_with(&[quote; 2]) => {
                self.at += 2;
                while self.skip_quoted(quote, true) && !(self.eat(quote) && self.eat(quote)) {}
                while self.eat(quote) && !lexicon.single_quoted {}
            }
            b'"' | b'\'' => _ = self.skip_quoted(quote, lexicon.multiline),
            _ => return false,
        }
        true
    }

    /// Returns whether the closing quote was found.
    pub(super) fn skip_quoted(&mut self, quote: u8, is_multiline: bool) -> bool {
        let line_end = if is_multiline { quote } else { b'\n' };
        while let Some(offset) = memchr3(quote, b'\\', line_end, &self.text[self.at..]) {
            self.at += offset;
            if self.text[self.at] != b'\\' {
                return self.eat(quote);
            }
            self.at = self.after_escape(self.at + 1);
        }
        self.at = self.text.len();
        false
    }

    /// Skips the character at `at`, which follows a backslash.
    pub(super) fn after_escape(&self, at: usize) -> usize {
        (at + if self.text[at..].starts_with(b"\r\n") { 2 } else { 1 }).min(self.text.len())
    }

    /// Returns false for a lifetime or a digit separator.
    pub(super) fn skip_character(&mut self) -> bool {
        let rest = &self.text[self.at..];
        let length = match rest {
            [b'\\', _, tail @ ..] => {
                tail.iter().take(10).position(|&byte| byte == b'\'').map_or(0, |at| at + 2)
            }
            [first, ..] => first.leading_ones().max(1) as usize,
            [] => 0,
        };
        let is_closed = rest.get(length) == Some(&b'\'');
        self.at += if is_closed { length + 1 } else { 0 };
        is_closed
    }

    fn skip_raw_triple(&mut self) {
        let start = self.at - 1;
        self.at += 2;
        // In C# more quotes may open it, and then as many close it.
        while self.lexicon.preprocessor && self.eat(b'"') {}
        self.skip_past(&self.text[start..self.at]);
        while self.eat(b'"') {}
    }

    fn skip_raw_string(&mut self) -> bool {
        let before = &self.text[..self.at - 1];
        let hashes = before.iter().rev().take_while(|&&byte| byte == b'#').count();
        let before = &before[..before.len() - hashes];
        let prefix = before.iter().rev().take(4).take_while(|&&byte| IN_WORD[usize::from(byte)]).count();
        match &before[before.len() - prefix..] {
            b"R" | b"LR" | b"uR" | b"UR" | b"u8R" => {
                let rest = &self.text[self.at..];
                let Some(length) = rest.iter().take(17).position(|&byte| byte == b'(') else { return false };
                self.skip_past(&[b")", &rest[..length], b"\""].concat());
            }
            b"r" | b"br" | b"cr" => self.skip_past(&[b"\"", &b"#".repeat(hashes)[..]].concat()),
            b"" | b"$" if before[..before.len() - prefix].ends_with(b"@") && self.lexicon.triple_quoted => {
                self.skip_past(b"\"");
                while self.eat(b'"') {
                    self.skip_past(b"\"");
                }
            }
            _ => return false,
        }
        true
    }

    fn skip_template(&mut self) {
        self.templates += 1;
        while let Some(&byte) = self.text.get(self.at) {
            self.at += 1;
            match byte {
                b'`' => break,
                b'\\' => self.at = self.after_escape(self.at),
                b'$' if self.templates < MAX_NESTING && self.eat(b'{') => {
                    self.depth += 1;
                    self.skip_to_closing(b'{', b'}');
                }
                _ => {}
            }
        }
        self.templates -= 1;
    }

    fn skip_regex(&mut self) {
        let mut in_class = false;
        while let Some(&byte) = self.text.get(self.at).filter(|&&byte| byte != b'\n') {
            self.at += 1;
            match byte {
                b'/' if !in_class => break,
                b'[' | b']' => in_class = byte == b'[',
                b'\\' => self.at = self.after_escape(self.at),
                _ => {}
            }
        }
    }

    /// The position is at the `*` of the opening `/*`.
    pub(super) fn skip_block_comment(&mut self) {
        let body = &self.text[self.at + 1..];
        let mut depth = 1;
        let closes = |&slash: &usize| {
            if slash > 0 && body[slash - 1] == b'*' {
                depth -= 1;
            } else if self.lexicon.nested_comments && body.get(slash + 1) == Some(&b'*') {
                depth += 1;
            }
            depth == 0
        };
        self.at += 1 + memchr_iter(b'/', body).find(closes).map_or(body.len(), |slash| slash + 1);
    }

    pub(super) fn skip_past(&mut self, closing: &[u8]) {
        let rest = &self.text[self.at..];
        self.at += memmem::find(rest, closing).map_or(rest.len(), |offset| offset + closing.len());
    }

    pub(super) fn end_of_line(&self, from: usize) -> usize {
        memchr(b'\n', &self.text[from..]).map_or(self.text.len(), |offset| from + offset)
    }

    pub(super) fn starts_line(&self, at: usize) -> bool {
        // 0xBF ends a byte order mark.
        matches!(
            self.text[..at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t')),
            None | Some(b'\n' | 0xBF)
        )
    }
}

/// Whether a slash after this text starts a regex rather than a division.
fn expects_operand(before: &[u8]) -> bool {
    let before = before.trim_ascii_end();
    before.last().is_none_or(|last| b"(,=:[!&|?{;".contains(last))
        || before.ends_with(b"return")
        || before.ends_with(b"=>")
}

//! Finding the declared name among a head's types, specifiers and attribute macros.

use std::cmp::Reverse;

use super::words::{is_attribute, is_builtin_type, is_specifier_suffix, looks_like_macro};
use super::words::{is_specifier, is_statement_keyword};
use super::{Declarator, Scanner, keyword_kind};
use crate::symbols::Kind;
use crate::symbols::definition::{Scope, Span, is_upper_case, slice};
use crate::symbols::lines::lexer::{END, NUMBER, PATH, STRING, Token, WORD};

/// What stands between a pair of parentheses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Contents {
    Values,
    /// Bare words, which may be types or values.
    Unclear,
    Parameters,
}

impl Scanner<'_> {
    pub(super) fn declarator(&self, tokens: &[Token], terminator: u8, scope: &Scope) -> Declarator {
        let end = tokens.iter().position(|token| matches!(token.kind, b',' | b':' | super::ARROW));
        let tokens = &tokens[..end.unwrap_or(tokens.len())];
        let word = |index: usize| tokens.get(index).map_or(&b""[..], |token| self.lexer.word(*token));
        let Some(&last) = tokens.last() else { return Declarator::None };
        if let Some(using) = (0..tokens.len()).find(|&index| word(index) == b"using")
            && self.dialect.lexicon.preprocessor
        {
            let name = tokens.get(using + 1).filter(|name| name.kind == WORD && terminator == b'=');
            return name.map_or(Declarator::None, |name| Declarator::Alias(*name));
        }
        let is_directive = !self.dialect.is_c && matches!(word(0), b"export" | b"library" | b"part");
        if is_statement_keyword(word(0)) || is_directive {
            return Declarator::None;
        }
        if let Some(declarator) = self.parenthesised(tokens).or_else(|| self.call(tokens, terminator, scope))
        {
            return declarator;
        }
        if tokens.len() > 1
            && last.kind == WORD
            && let Some(kind) = keyword_kind(word(tokens.len() - 2), self.dialect.is_c)
        {
            let is_declaration = word(0) != b"friend" && kind != Kind::Module;
            return if is_declaration { Declarator::Forward(last, kind) } else { Declarator::None };
        }
        if let [.., keyword, attribute, Token { kind: WORD, .. }] = *tokens
            && looks_like_macro(self.lexer.word(attribute))
            && (self.lexer.word(keyword) == b"class"
                || self.lexer.word(keyword) == b"struct" && word(0) == b"template")
        {
            return if word(0) == b"friend" {
                Declarator::None
            } else {
                Declarator::Forward(last, Kind::Class)
            };
        }
        // Without semicolons, `println total` has the shape of a declaration.
        if self.dialect.newline_ends && terminator != b'=' && (!scope.is_type() || terminator == b'{') {
            return Declarator::None;
        }
        self.variable(tokens).unwrap_or(Declarator::None)
    }

    /// `int (*handler)(int)` and `typedef void (callback)(void)`.
    fn parenthesised(&self, tokens: &[Token]) -> Option<Declarator> {
        let is_pair = |pair: &[Token]| pair[0].kind == b'(' && matches!(pair[1].kind, b'(' | b'[');
        let index = tokens.windows(2).position(is_pair).filter(|&index| index > 0 && self.dialect.is_c)?;
        let mut inside = self.lexer.inside(tokens[index]);
        let mut name = None;
        loop {
            let token = inside.take();
            match token.kind {
                WORD => name = Some(token),
                b'*' | b'&' | b'^' | PATH => {}
                END | b'(' | b'[' => return Some(Declarator::Variable { name: name?, index: 0 }),
                _ => return None,
            }
        }
    }

    /// Picks the likeliest `name(…)`, since attribute macros have the same shape.
    fn call(&self, tokens: &[Token], terminator: u8, scope: &Scope) -> Option<Declarator> {
        let word = |index: usize| self.lexer.word(tokens[index]);
        let is_candidate = |&index: &usize| {
            let is_name =
                tokens[index].kind == WORD || tokens[index].kind == STRING && self.dialect.newline_ends;
            tokens[index + 1].kind == b'('
                && is_name
                && !is_attribute(word(index))
                && !is_builtin_type(word(index))
        };
        let mut candidates = (0..tokens.len() - 1).filter(is_candidate);
        let mut index = candidates.next()?;
        if candidates.clone().next().is_some() {
            let likelihood = |&index: &usize| {
                let contents = self.contents(tokens[index + 1]);
                (contents != Contents::Values, !is_upper_case(word(index)), contents, Reverse(index))
            };
            index = candidates.chain([index]).max_by_key(likelihood)?;
        }
        let name = word(index);
        let before = &tokens[..index];
        let is_member = before.last().is_some_and(|token| matches!(token.kind, PATH | b'~'))
            || scope.is_type() && scope.name.as_ref().is_some_and(|own| slice(self.lexer.text, own) == name)
            || name.starts_with(b"operator");
        if before.last().is_some_and(|token| token.kind == b'.') && !scope.is_type() {
            return Some(Declarator::None);
        }
        if !self.dialect.is_c {
            let is_typed =
                !before.is_empty() && (terminator != b';' || scope.is_type() || !self.dialect.newline_ends);
            return Some(if is_member || is_typed {
                Declarator::Function { index }
            } else {
                Declarator::None
            });
        }
        if !is_member && !self.has_type(before) {
            // Old C lets a function leave out `int`.
            let is_function = terminator == b'{' && !is_upper_case(name) && !super::macros::is_defining(name);
            return Some(if is_function {
                Declarator::Function { index }
            } else {
                Declarator::Macro { index }
            });
        }
        if terminator == b'{' {
            return Some(Declarator::Function { index });
        }
        let contents = self.contents(tokens[index + 1]);
        if contents != Contents::Parameters && looks_like_macro(name) {
            // `int count GUARDED_BY(lock);` or `__aligned(8) int count;`
            let is_followed =
                tokens[index + 2..].first().is_some_and(|it| !is_specifier_suffix(self.lexer.word(*it)));
            if !is_member && (is_followed || self.variable(before).is_some()) {
                return None;
            }
        }
        Some(match contents {
            Contents::Values => Declarator::Variable { name: tokens[index], index },
            _ => Declarator::Function { index },
        })
    }

    pub(super) fn contents(&self, group: Token) -> Contents {
        let mut inside = self.lexer.inside(group);
        let first = inside.take();
        match first.kind {
            END | b'.' | b'[' => return Contents::Parameters,
            WORD if is_builtin_type(inside.word(first)) => return Contents::Parameters,
            WORD if matches!(inside.word(first), b"true" | b"false" | b"nullptr" | b"sizeof") => {
                return Contents::Values;
            }
            WORD | PATH => {}
            _ => return Contents::Values,
        }
        let mut last = first;
        loop {
            let token = inside.take();
            match token.kind {
                WORD if last.kind == WORD => return Contents::Parameters,
                b'*' | b'&' | b'<' if last.kind == WORD => return Contents::Parameters,
                NUMBER | STRING | b'.' | super::ARROW if inside.peek().kind != b'.' => {
                    return Contents::Values;
                }
                WORD | PATH | b',' => last = token,
                _ => return Contents::Unclear,
            }
        }
    }

    /// The last word is the name, unless it looks like an attribute and a whole declaration comes before it.
    fn variable(&self, tokens: &[Token]) -> Option<Declarator> {
        let is_name = |&index: &usize| {
            let word = self.lexer.word(tokens[index]);
            let is_called = tokens.get(index + 1).is_some_and(|next| next.kind == b'(');
            !word.is_empty() && !is_called && !is_specifier(word) && !is_builtin_type(word)
        };
        let is_declared = |&index: &usize| {
            let mut start = index;
            // C# names the interface of a property: `object IEnumerator.Current`.
            let separator = if self.dialect.is_c || !self.dialect.lexicon.preprocessor { PATH } else { b'.' };
            while start >= 2 && tokens[start - 1].kind == separator {
                start -= 2;
            }
            start > 0
                && !matches!(tokens[start - 1].kind, b'.' | b'@' | b'#')
                && keyword_kind(self.lexer.word(tokens[start - 1]), self.dialect.is_c).is_none()
                && self.has_type(&tokens[..start])
        };
        let mut names = (0..tokens.len()).rev().filter(is_name).take(4);
        let mut index = names.next().filter(is_declared)?;
        for earlier in names {
            let word = |index: usize| self.lexer.word(tokens[index]);
            let is_adjacent = tokens[earlier + 1..index].iter().all(|token| token.kind == b'[');
            let is_attribute = self.dialect.is_c && looks_like_macro(word(index)) && is_adjacent;
            let has_real_type = || earlier > 0 && !looks_like_macro(word(earlier - 1));
            if !is_attribute || looks_like_macro(word(earlier)) || !has_real_type() || !is_declared(&earlier)
            {
                break;
            }
            index = earlier;
        }
        Some(Declarator::Variable { name: tokens[index], index })
    }

    fn has_type(&self, tokens: &[Token]) -> bool {
        let is_type = |token: &Token| token.kind == WORD && !is_specifier(self.lexer.word(*token));
        // A type's body stands in for the type.
        tokens.iter().any(|token| is_type(token) || token.kind == b'{')
            || !self.dialect.is_c && !tokens.is_empty()
    }

    /// The name at `index` with the `~` of a destructor, and the scope that its qualifier gives it.
    pub(super) fn qualified_name(&self, tokens: &[Token], index: usize, scope: &Scope) -> (Span, Scope) {
        let name = tokens[index];
        let (name, before) = match &tokens[..index] {
            [before @ .., tilde] if tilde.kind == b'~' => (tilde.start..name.end, before),
            before if name.kind == STRING && !name.inner().is_empty() => (name.inner(), before),
            before => (name.span(), before),
        };
        match before {
            [.., qualifier, path] if path.kind == PATH && qualifier.kind == WORD => {
                (name, scope.enter(Some(qualifier.span()), Kind::Class))
            }
            _ => (name, scope.clone()),
        }
    }
}

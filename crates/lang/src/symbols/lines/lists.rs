//! Statements that define several names: lists of them, Python's assignments, and a constructor's parameters.

use super::lexer::{END, Lexer, STRING, Token, WORD};
use crate::symbols::definition::Span;

/// How deep the brackets of `(a, (b, c)) = …` are followed.
const MAX_PATTERN_DEPTH: usize = 4;

/// The items between the commas of a list, each without its type arguments and blocks. The list is in
/// brackets, or else ends with the first line that does not end in a comma.
pub(super) fn items(mut lexer: Lexer) -> Vec<Vec<Token>> {
    let first = lexer.peek();
    let is_bracketed = matches!(first.kind, b'(' | b'[' | b'{');
    if is_bracketed && lexer.take().kind != b'{' {
        lexer = lexer.inside(first);
    }
    let (mut items, mut item) = (Vec::new(), Vec::<Token>::new());
    loop {
        let token = lexer.take();
        let is_over = token.starts_line && !is_bracketed && !item.is_empty();
        match token.kind {
            _ if is_over => break,
            END | b'}' | b';' => break,
            b',' => items.push(std::mem::take(&mut item)),
            b'{' => lexer.skip_block(),
            b'<' if item.last().is_some_and(|last| last.kind == WORD && last.end == token.start) => {
                lexer.skip_angles()
            }
            _ => item.push(token),
        }
    }
    items.push(item);
    items.retain(|item| !item.is_empty());
    items
}

/// The name that each item starts with, after any sign or quote: `:a, $b, "c" => 1`.
pub(super) fn leading_names(lexer: Lexer) -> Vec<Span> {
    let text = lexer.text;
    let name = |item: Vec<Token>| {
        let token = item.into_iter().take(2).find(|token| matches!(token.kind, WORD | STRING))?;
        let span = if token.kind == STRING { token.inner() } else { token.span() };
        let name = span.start + u32::from(text.get(span.start as usize) == Some(&b'$'))..span.end;
        (!name.is_empty() && name.end as usize <= text.len()).then_some(name)
    };
    items(lexer).into_iter().filter_map(name).collect()
}

/// What a Python statement assigns to.
pub(super) struct Target {
    pub name: Span,
    /// It is written `self.name`.
    pub is_attribute: bool,
}

/// The targets of the assignments on a logical line of Python: `a = b = 1`, `c, self.d = e` and `f: int; g = 2`.
pub(super) fn python_targets(mut lexer: Lexer) -> Vec<Target> {
    let (mut targets, mut pending) = (Vec::new(), Vec::new());
    // In an annotation or a lambda, nothing more is assigned.
    let mut is_closed = false;
    loop {
        let token = lexer.take();
        match token.kind {
            END => return targets,
            b';' => (is_closed, pending) = (false, Vec::new()),
            b'{' => lexer.skip_block(),
            _ if is_closed => {}
            b'<' | b'>' | b'!' => is_closed = true,
            b'=' if lexer.peek().kind == b'=' => is_closed = true,
            b'=' => add_targets(&lexer, &std::mem::take(&mut pending), 0, &mut targets),
            b':' => {
                if lexer.peek().kind != END && matches!(pending.len(), 1 | 3) {
                    add_targets(&lexer, &pending, 0, &mut targets);
                }
                is_closed = true;
            }
            WORD if lexer.word(token) == b"lambda"
                || pending.last().is_some_and(|last: &Token| last.kind == WORD) =>
            {
                is_closed = true;
            }
            _ => pending.push(token),
        }
    }
}

fn add_targets(lexer: &Lexer, tokens: &[Token], depth: usize, targets: &mut Vec<Target>) {
    for target in tokens.split(|token| token.kind == b',') {
        match *target {
            [name] | [Token { kind: b'*', .. }, name] if name.kind == WORD && lexer.word(name) != b"_" => {
                targets.push(Target { name: name.span(), is_attribute: false });
            }
            [object, Token { kind: b'.', .. }, name]
                if name.kind == WORD && lexer.word(object) == b"self" =>
            {
                targets.push(Target { name: name.span(), is_attribute: true });
            }
            [group @ Token { kind: b'(' | b'[', .. }] if depth < MAX_PATTERN_DEPTH => {
                for item in items(lexer.over(group.span())) {
                    add_targets(lexer, &item, depth + 1, targets);
                }
            }
            _ => {}
        }
    }
}

/// A parameter's name, which comes before its type's `:` or its default value, and the words before the name.
pub(super) fn parameter(item: &[Token]) -> Option<(Token, &[Token])> {
    // Kotlin's `@field:Json` has a colon of its own.
    let is_end = |&index: &usize| match item[index].kind {
        b':' => index < 2 || item[index - 2].kind != b'@',
        kind => kind == b'=',
    };
    let head = &item[..(0..item.len()).find(is_end).unwrap_or(item.len())];
    let index = head.iter().rposition(|token| token.kind == WORD)?;
    Some((head[index], &head[..index]))
}

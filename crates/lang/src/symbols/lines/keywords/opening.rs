//! The start of a statement: attributes, modifiers, the keyword and the name.

use super::{Members, Scanner, Statement, is_modifier};
use crate::symbols::Kind;
use crate::symbols::definition::Scope;
use crate::symbols::lines::lexer::{NUMBER, PATH, STRING, Token, WORD};
use crate::symbols::lines::lists;

impl Scanner<'_> {
    /// Reads attributes, modifiers, the keyword and the name. Also returns the last token taken.
    pub(super) fn opening(&mut self, scope: &Scope, in_constants: bool) -> (Statement, Token) {
        let mut statement = Statement::default();
        let mut last = Token { kind: b',', ..Token::default() };
        loop {
            let token = self.lexer.peek();
            match token.kind {
                b'@' | b'#' => self.skip_attribute(),
                b'*' | b'&' | b'!' | STRING => _ = self.lexer.take(),
                b'{' if self.lexer.word(last) == b"extern" => {
                    return (Statement { is_extension: true, ..statement }, last);
                }
                b'<' if statement.kind.is_some() => self.skip_type_parameters(),
                // `pub(crate)`, `private(set)` and `private[this]`
                b'(' | b'[' if matches!(self.lexer.word(last), b"pub" | b"private") => _ = self.lexer.take(),
                // Thrift's `1:` and PHP's `?int`.
                NUMBER | b'?' if self.dialect.members == Members::NameLast => {
                    self.lexer.take();
                    self.lexer.take_if(b':');
                }
                WORD => {
                    let is_case = self.lexer.word(last) == b"case";
                    last = self.lexer.take();
                    let next = self.lexer.peek();
                    let word = self.lexer.word(token);
                    let is_followed = matches!(next.kind, WORD | STRING | b'*' | b'&' | b'#' | b'@' | b'!')
                        || next.kind == b'<' && statement.kind.is_none()
                        || matches!((word, next.kind), (b"pub" | b"private", b'(' | b'['));
                    let is_extension = self.is_extension(token) && (is_followed || next.kind == b'{');
                    if self.dialect.has_item_macros
                        && statement.kind.is_none()
                        && self.keyword(token).is_none()
                    {
                        match (word, next.kind) {
                            // `cfg_if::cfg_if! { if #[cfg(a)] { … } else { … } }`
                            (b"if", b'#') | (b"else", _) | (_, b'!') if !is_extension => {
                                return (Statement { is_extension: true, is_macro: true, ..statement }, last);
                            }
                            (_, PATH) if !is_extension => {
                                self.lexer.take();
                                continue;
                            }
                            _ => {}
                        }
                    }
                    // Scala's `extension [T](list: List[T]) def second`
                    if self.dialect.has_indented_bodies
                        && word == b"extension"
                        && matches!(next.kind, b'(' | b'[')
                    {
                        while self.lexer.take_if(b'(').or_else(|| self.lexer.take_if(b'[')).is_some() {}
                        if self.lexer.peek().kind == b'{' {
                            return (Statement { is_extension: true, ..statement }, last);
                        }
                        continue;
                    }
                    if is_extension && statement.kind.is_none() {
                        statement.is_extension = true;
                        return (statement, last);
                    }
                    match self.keyword(token) {
                        // `enum class` and `const val`
                        Some(Kind::Class) if statement.kind == Some(Kind::Enum) => {}
                        Some(Kind::Variable) if statement.kind == Some(Kind::Constant) && is_followed => {}
                        Some(kind) if is_followed => {
                            (statement.kind, statement.is_case_class) = (Some(kind), is_case);
                        }
                        Some(Kind::Variable) if self.dialect.has_name_lists && next.kind == b'(' => {
                            let other_names = lists::leading_names(self.lexer.over(next.span()));
                            return (
                                Statement { other_names, kind: Some(Kind::Variable), ..statement },
                                last,
                            );
                        }
                        // The type in PHP's `const int LIMIT = 1`.
                        None if self.dialect.lexicon.php
                            && statement.kind == Some(Kind::Constant)
                            && next.kind == WORD => {}
                        Some(Kind::Constructor) => {
                            (statement.name, statement.kind) = (Some(token), Some(Kind::Constructor));
                            return (statement, last);
                        }
                        Some(_) if statement.kind.is_none() && !scope.is_type() => return (statement, last),
                        _ if is_followed && next.kind != b'<' && is_modifier(word) => {}
                        _ => {
                            let named = self.named(statement.kind, token, scope, in_constants);
                            return (Statement { is_case_class: statement.is_case_class, ..named }, last);
                        }
                    }
                }
                _ => return (Statement::default(), last),
            }
        }
    }

    /// Reads the name that starts at `first`.
    fn named(&mut self, keyword: Option<Kind>, first: Token, scope: &Scope, in_constants: bool) -> Statement {
        let statement = |name, kind| Statement { name: Some(name), kind: Some(kind), ..Statement::default() };
        let is_directive = matches!(self.lexer.word(first), b"option" | b"reserved" | b"extensions" | b"use");
        if keyword.is_none() && is_directive && self.dialect.members == Members::NameLast {
            return Statement::default();
        }
        if keyword.is_none() && in_constants {
            return statement(first, Kind::EnumMember);
        }
        if keyword.is_some() || !scope.is_type() {
            let (mut qualifier, mut name) = (None, first);
            // A receiver, as in `fun List<T>.second()` and `Queue.prototype.push = …`.
            loop {
                if matches!(keyword, Some(Kind::Function | Kind::Variable)) && self.lexer.peek().kind == b'<'
                {
                    self.skip_type_parameters();
                }
                if keyword.is_some() {
                    self.lexer.take_if(b'?');
                }
                if !matches!(self.lexer.peek().kind, b'.' | b'\\') {
                    break;
                }
                self.lexer.take();
                let Some(next) = self.lexer.take_if(WORD) else { break };
                qualifier = match self.lexer.word(name) {
                    b"prototype" => qualifier,
                    b"exports" => None,
                    _ => Some(name),
                };
                name = next;
            }
            let is_assignment = keyword.is_none();
            if is_assignment && self.lexer.peek().kind != b'=' {
                return Statement::default();
            }
            return Statement {
                qualifier,
                is_assignment,
                ..statement(name, keyword.unwrap_or(Kind::Variable))
            };
        }
        match self.dialect.members {
            Members::NameFirst => {
                self.lexer.take_if(b'?');
                let is_method = matches!(self.lexer.peek().kind, b'(' | b'<');
                statement(first, if is_method { Kind::Method } else { Kind::Field })
            }
            Members::NameLast => {
                // A PHP property needs no type.
                let mut name = Some(first).filter(|it| self.lexer.word(*it).starts_with(b"$"));
                while let next = self.lexer.peek()
                    && matches!(next.kind, WORD | b'.' | b'<' | b'|' | b'?' | b'\\')
                    && !(next.starts_line && self.dialect.newline_ends)
                {
                    match self.lexer.take().kind {
                        b'<' => self.lexer.skip_angles(),
                        kind => name = Some(next).filter(|_| kind == WORD),
                    }
                }
                let kind = if self.lexer.peek().kind == b'(' { Kind::Method } else { Kind::Field };
                name.map(|name| statement(name, kind)).unwrap_or_default()
            }
            Members::None => Statement::default(),
        }
    }

    fn skip_type_parameters(&mut self) {
        self.lexer.take();
        self.lexer.skip_angles();
    }

    /// `@name(…)` and `#[…]`. The `#` of a private name is dropped alone.
    fn skip_attribute(&mut self) {
        if self.lexer.take().kind == b'#' {
            self.lexer.take_if(b'!');
            self.lexer.take_if(b'[');
        } else if let Some(name) = self.lexer.take_if(WORD) {
            self.lexer.take_path(name);
            self.lexer.take_if(b'(');
        }
    }
}

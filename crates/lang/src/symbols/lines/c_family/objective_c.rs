//! The `@interface` sections and `- (type)selector` methods of Objective-C.

use super::Scanner;
use crate::symbols::Kind;
use crate::symbols::definition::Scope;
use crate::symbols::lines::lexer::{END, Token, WORD};

impl Scanner<'_> {
    /// Reads the next statement if it is Objective-C. A section lasts until `@end`, and so changes `scope`.
    pub(super) fn objective_c(&mut self, scope: &mut Scope) -> bool {
        let first = self.lexer.peek();
        match first.kind {
            b'@' => self.section(first, scope),
            b'-' | b'+' if scope.is_type() => self.method(first, scope),
            _ => return false,
        }
        true
    }

    fn section(&mut self, at: Token, scope: &mut Scope) {
        self.lexer.take();
        let Some(keyword) = self.lexer.take_if(WORD) else { return };
        let kind = match self.lexer.word(keyword) {
            b"interface" | b"implementation" => Kind::Class,
            b"protocol" => Kind::Interface,
            b"end" => return *scope = Scope { depth: scope.depth, ..Scope::default() },
            _ => {
                self.lexer.take_if(b'(');
                return;
            }
        };
        let Some(name) = self.lexer.take_if(WORD) else { return };
        while !self.lexer.peek().starts_line && !matches!(self.lexer.peek().kind, b'{' | b';') {
            self.lexer.take();
        }
        let is_forward = self.lexer.peek().kind == b';';
        self.define(scope, name.span(), kind, at.start..name.end).is_declaration = is_forward;
        if !is_forward {
            *scope = Scope { name: Some(name.span()), kind: Some(kind), depth: scope.depth };
        }
    }

    /// A method is named by the first part of its selector.
    fn method(&mut self, sign: Token, scope: &Scope) {
        self.lexer.take();
        self.lexer.take_if(b'(');
        let Some(name) = self.lexer.take_if(WORD) else { return };
        while !matches!(self.lexer.peek().kind, END | b';' | b'{' | b'}') {
            self.lexer.take();
        }
        let has_body = self.lexer.take_if(b'{').is_some();
        if has_body {
            self.lexer.skip_body();
        }
        self.define(scope, name.span(), Kind::Method, sign.start..self.lexer.last_end).is_declaration =
            !has_body;
    }
}

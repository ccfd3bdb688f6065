//! What the extractors hand back: symbols measured in bytes, before lines are counted.

use std::ops::Range;

use super::kind::Kind;

pub(super) type Span = Range<u32>;

/// Deeper nesting is skipped, which bounds recursion.
pub(super) const MAX_NESTING: usize = 64;

#[derive(Clone, Debug)]
pub(super) struct Definition {
    pub name: Span,
    pub alias: Option<String>,
    pub kind: Kind,
    pub is_declaration: bool,
    pub scope: Option<Span>,
    /// The bytes of the whole definition, without the comment above it.
    pub extent: Span,
    pub origin: Origin,
}

/// How a name comes to be defined, the surest way first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Declared,
    /// A constructor assigns the field.
    Constructor,
    /// Another method assigns the field.
    Method,
}

impl Origin {
    pub fn assigned_in(function: Kind) -> Origin {
        if function == Kind::Constructor { Origin::Constructor } else { Origin::Method }
    }
}

/// Where a definition stands.
#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    pub name: Option<Span>,
    /// `None` at the top of a file.
    pub kind: Option<Kind>,
    pub depth: usize,
}

impl Scope {
    /// A scope with no name, such as an anonymous union, lends its members to the one around it.
    pub fn enter(&self, name: Option<Span>, kind: Kind) -> Scope {
        Scope { name: name.or(self.name.clone()), kind: Some(kind), depth: self.depth + 1 }
    }

    pub fn is_type(&self) -> bool {
        matches!(self.kind, Some(Kind::Class | Kind::Struct | Kind::Interface | Kind::Enum))
    }

    pub fn is_function(&self) -> bool {
        matches!(self.kind, Some(Kind::Function | Kind::Method | Kind::Constructor))
    }

    /// A definition in this scope. In a type, a function is a method and a variable is a field.
    pub fn define(&self, text: &[u8], name: Span, kind: Kind, extent: Span) -> Definition {
        let kind = match kind {
            Kind::Function | Kind::Method if self.is_type() && self.is_constructor(text, &name, kind) => {
                Kind::Constructor
            }
            Kind::Function if self.is_type() => Kind::Method,
            Kind::Variable if self.is_type() => Kind::Field,
            _ => kind,
        };
        let (scope, origin) = (self.name.clone(), Origin::Declared);
        Definition { name, alias: None, kind, is_declaration: false, scope, extent, origin }
    }

    /// What is known to be a method may have its scope's name, as in an anonymous class.
    fn is_constructor(&self, text: &[u8], name: &Span, kind: Kind) -> bool {
        let name = slice(text, name);
        matches!(name, b"constructor" | b"__init__" | b"__construct")
            || kind == Kind::Function && self.name.as_ref().is_some_and(|own| slice(text, own) == name)
    }
}

pub(super) fn slice<'a>(text: &'a [u8], span: &Span) -> &'a [u8] {
    &text[span.start as usize..span.end as usize]
}

/// Whether a name is written as constants and macros are.
pub(super) fn is_upper_case(name: &[u8]) -> bool {
    name.len() > 1
        && name.is_ascii()
        && !name.iter().any(u8::is_ascii_lowercase)
        && name.iter().any(u8::is_ascii_uppercase)
}

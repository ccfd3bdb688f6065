//! The comments and strings of the languages that are matched by regexes. Of two that start alike, the longer
//! opener comes first.
//!
//! A quote spans lines only where it can be nothing else, so that a misread one hides no definitions.

use crate::symbols::lines::patterns::Layout::{self, Literals};
use crate::symbols::lines::quoting::Literal::{
    Brackets, Comment, Dollars, Escape, Heredoc, Lines, Long, Nested, QuoteOperator, Raw, Short,
    SpacedComment, Trailer,
};

pub const NONE: Layout = Literals(&[]);

pub const ASSEMBLY: Layout =
    Literals(&[Raw("/*", "*/"), Comment("//"), Comment(";"), Comment("# "), Short("\"")]);

pub const CMAKE: Layout = Literals(&[Brackets("#["), Comment("#"), Brackets("["), Escape("\\"), Long("\"")]);

pub const ELIXIR: Layout =
    Literals(&[Raw("\"\"\"", "\"\"\""), Raw("'''", "'''"), Short("\""), Short("'"), Comment("#")]);

pub const HASKELL: Layout =
    Literals(&[Nested("{-", "-}"), Comment("--"), Raw("\"\"\"", "\"\"\""), Short("\""), Raw("[r|", "|]")]);

pub const HCL: Layout = Literals(&[Raw("/*", "*/"), Comment("//"), Comment("#"), Short("\""), Heredoc]);

pub const JULIA: Layout =
    Literals(&[Nested("#=", "=#"), Comment("#"), Escape("'\\"), Escape("'"), Long("\"\"\""), Short("\"")]);

pub const LISP: Layout = Literals(&[Nested("#|", "|#"), Comment(";"), Escape("\\"), Long("\"")]);

pub const LUA: Layout = Literals(&[Brackets("--["), Comment("--"), Brackets("["), Short("\""), Short("'")]);

pub const PERL: Layout = Literals(&[
    Lines("=", "=cut"),
    Trailer("__DATA__"),
    Trailer("__END__"),
    Escape("$"),
    Escape("\\"),
    Comment("#"),
    Short("\""),
    Short("'"),
    Heredoc,
    QuoteOperator,
]);

pub const POWERSHELL: Layout = Literals(&[
    Raw("<#", "#>"),
    Comment("#"),
    Raw("@\"", "\n\"@"),
    Raw("@'", "\n'@"),
    Short("\""),
    Short("'"),
]);

pub const R: Layout = Literals(&[Comment("#"), Raw("r\"(", ")\""), Long("\""), Long("'"), Short("`")]);

pub const RUBY: Layout = Literals(&[
    Lines("=", "=end"),
    Trailer("__END__"),
    Escape("\\"),
    Comment("#"),
    Short("\""),
    Short("'"),
    Heredoc,
]);

pub const SHELL: Layout = Literals(&[SpacedComment("#"), Escape("\\"), Heredoc, Short("\""), Short("'")]);

pub const SQL: Layout = Literals(&[Comment("--"), Raw("/*", "*/"), Dollars, Short("'")]);

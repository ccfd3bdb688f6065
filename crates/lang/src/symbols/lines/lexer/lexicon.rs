//! How a language writes its comments and strings.

/// How a language writes comments and strings.
#[derive(Clone, Copy)]
pub(in crate::symbols) struct Lexicon {
    pub slash_comments: bool,
    pub hash_comments: bool,
    pub nested_comments: bool,
    pub preprocessor: bool,
    /// `'text'` is a string, not a character.
    pub single_quoted: bool,
    pub triple_quoted: bool,
    /// Plain quotes may span lines.
    pub multiline: bool,
    /// `R"x(…)x"`, `r#"…"#` and `@"…"`.
    pub raw_prefixes: bool,
    /// Regex literals, `${…}` between backticks, and markup with stray apostrophes.
    pub script: bool,
    /// TableGen's `[{ … }]`.
    pub code_blocks: bool,
    /// A backslash escapes nothing between triple quotes.
    pub raw_triples: bool,
    /// Swift's `#"…"#`.
    pub hashed_strings: bool,
    /// Dart's `r'…'`.
    pub r_strings: bool,
    /// Groovy's `$/…/$`.
    pub dollar_slashes: bool,
    /// Zig's `\\`, which makes a string of the rest of its line.
    pub line_strings: bool,
    /// PHP's `<<<END`, and the markup after `?>`.
    pub php: bool,
}

impl Lexicon {
    pub const PLAIN: Lexicon = Lexicon {
        slash_comments: true,
        hash_comments: false,
        nested_comments: false,
        preprocessor: false,
        single_quoted: false,
        triple_quoted: false,
        multiline: false,
        raw_prefixes: false,
        script: false,
        code_blocks: false,
        raw_triples: false,
        hashed_strings: false,
        r_strings: false,
        dollar_slashes: false,
        line_strings: false,
        php: false,
    };
}

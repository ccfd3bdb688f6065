//! Which language a file is written in.

mod detect;
mod entry;
mod table;

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use entry::Entry;
pub use entry::{Lexis, NameStyle};
use table::LANGUAGES;

/// A programming, data or prose language.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Language(u16);

impl Language {
    /// Plain text, and whatever is not recognised.
    pub const UNKNOWN: Language = Language(0);

    /// The number stored on disk. It never changes.
    pub fn id(self) -> u16 {
        self.0
    }

    /// An id that a later release added gives [`Language::UNKNOWN`].
    #[inline]
    pub fn from_id(id: u16) -> Language {
        if usize::from(id) < LANGUAGES.len() { Language(id) } else { Language::UNKNOWN }
    }

    /// The name as GitHub spells it.
    pub fn name(self) -> &'static str {
        self.entry().name
    }

    /// Takes a name, an alias or an extension, in any case. A hyphen may stand for a space.
    pub fn from_name(name: &str) -> Option<Language> {
        let name = name.to_ascii_lowercase();
        let spaced = name.replace('-', " ");
        let is_named = |language: &Language| {
            language.name().eq_ignore_ascii_case(&name) || language.name().eq_ignore_ascii_case(&spaced)
        };
        Language::all().find(is_named).or_else(|| {
            ["", ".", "!"].iter().find_map(|mark| Language::with_sign(mark.as_bytes(), name.as_bytes()))
        })
    }

    /// Every language, [`Language::UNKNOWN`] first.
    pub fn all() -> impl Iterator<Item = Language> {
        (0..LANGUAGES.len() as u16).map(Language)
    }

    /// Whether `other` is this language or a dialect of it, as TSX is of TypeScript.
    pub fn includes(self, other: Language) -> bool {
        self == other || other.entry().dialect_of.contains(&self.name())
    }

    /// False for prose and data.
    pub fn is_code(self) -> bool {
        self.entry().is_code
    }

    /// The Prism grammar with which the web page colours this language.
    pub fn prism_grammar(self) -> Option<&'static str> {
        self.entry().prism
    }

    /// The delimiters by which the terminal colours this language.
    pub fn lexis(self) -> Option<Lexis> {
        self.entry().lexis
    }

    /// Which characters a name may hold in this language.
    pub fn name_style(self) -> NameStyle {
        self.entry().names
    }

    fn entry(self) -> &'static Entry {
        &LANGUAGES[usize::from(self.0)]
    }

    /// Looks up `mark` followed by `word` among the table's signs, in any case.
    fn with_sign(mark: &[u8], word: &[u8]) -> Option<Language> {
        static SIGNS: LazyLock<HashMap<&[u8], Language>> = LazyLock::new(|| {
            let signs = |language: Language| language.entry().signs.split(' ');
            Language::all().flat_map(|it| signs(it).map(move |sign| (sign.as_bytes(), it))).collect()
        });
        let mut buffer = [0; 32];
        let sign = buffer.get_mut(..mark.len() + word.len())?;
        sign[..mark.len()].copy_from_slice(mark);
        sign[mark.len()..].copy_from_slice(word);
        sign.make_ascii_lowercase();
        SIGNS.get(&*sign).copied()
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

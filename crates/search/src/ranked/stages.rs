//! The ways to read a clause's text, and the order in which they are tried.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use nearmiss_lang::identifier::{self, is_word_byte};

use super::condition::needle_of;
use super::context::Context;
use super::needle::Needle;
use super::readings::all_words::Fit;
use super::readings::expand::{self, Expansion};
use super::readings::frames::{self, Location, QualifiedName};
use super::readings::{Ground, Offer, Opened, all_words, message, name, path, qualified, text};
use super::results::MatchClass;
use super::scope::Scope;
use crate::query::{Atom, Clause, QueryError};

/// More words than this are a message, not a half-remembered name.
const MOST_NAME_WORDS: usize = 8;
/// From this many words on, a hit is not followed by files that merely hold the words.
const MESSAGE_WORDS: usize = 5;

/// Ways that look among the names which an earlier way has fetched. Where no partition has any for
/// them, they cost no exchange.
const FOLLOWERS: [Way; 3] =
    [Way::Spelled(MatchClass::Case), Way::Spelled(MatchClass::Style), Way::InsideName { at_joint: false }];

/// A bit for each of the `FOLLOWERS` that is known to have no names.
pub type Barren = u8;

/// Readings whose scores compete.
#[derive(Clone)]
pub struct Stage {
    pub ways: Vec<Way>,
    pub when: When,
}

#[derive(Clone, Copy, PartialEq)]
pub enum When {
    /// While the page is short.
    Short,
    /// While the page is short, if something has been found.
    Found,
    /// If nothing has been found.
    Empty,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    AnyFile,
    Marked,
    Flag,
    Spelled(MatchClass),
    InsideName { at_joint: bool },
    NearMiss { edits: u8 },
    FileStem,
    Path,
    LoosePath,
    Qualified { has_typo: bool },
    AsSpaced,
    Phrase,
    NameOfWords { has_typo: bool },
    NameWithWords,
    Message,
    AllWords(Fit),
}

impl Way {
    /// Whether a name, of those that it fetches, is one that it looks for.
    fn keeps(self, variant: &expand::Variant) -> bool {
        match self {
            Self::Spelled(class) => variant.class == class,
            Self::InsideName { at_joint } => variant.is_at_joint == at_joint,
            _ => true,
        }
    }

    /// For the list of what was tried in vain.
    pub fn summary(self) -> &'static str {
        match self {
            Self::AnyFile => "all files",
            Self::Marked => "exactly as marked",
            Self::Spelled(MatchClass::Exact) | Self::AsSpaced | Self::Phrase => "as typed",
            Self::Spelled(_) => "other cases and styles",
            Self::Flag => "as a flag",
            Self::InsideName { .. } => "inside longer names",
            Self::NearMiss { edits: 1 } => "1 edit",
            Self::NearMiss { .. } => "2 edits",
            Self::FileStem | Self::Path | Self::LoosePath => "as a path",
            Self::Qualified { has_typo: false } => "as a qualified name",
            Self::NameOfWords { has_typo: false } | Self::NameWithWords => "as the words of a name",
            Self::Qualified { .. } | Self::NameOfWords { .. } | Self::AllWords(Fit::Corrected) => {
                "with typos"
            }
            Self::Message => "as a printed message",
            Self::AllWords(_) => "files with all the words",
        }
    }
}

/// What a clause ranks files by.
pub struct Subject<'a> {
    ground: Ground<'a>,
    atom: Option<&'a Atom>,
    text: &'a str,
    /// The text as one name, if it is one.
    name: Option<Name<'a>>,
    words: Vec<&'a str>,
    locations: Vec<Location>,
    qualified: Option<QualifiedName>,
    case: Option<bool>,
    spellings: OnceLock<Expansion>,
    longer_names: OnceLock<Expansion>,
    barren: AtomicU8,
}

#[derive(Clone, Copy)]
struct Name<'a> {
    typed: &'a str,
    edits: u8,
}

impl<'a> Name<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let (typed, edits) = match text.rsplit_once('~') {
            Some((typed, edits @ ("0" | "1" | "2"))) => (typed, edits.parse().ok()),
            _ => (text, None),
        };
        let typed = typed.strip_prefix("--").or_else(|| frames::function_of_offset(typed)).unwrap_or(typed);
        let key = identifier::key(typed.as_bytes());
        let is_name = !key.is_empty() && expand::is_one_term(typed);
        let default =
            if identifier::is_number(typed.as_bytes()) { 0 } else { expand::default_edits(key.len()) };
        is_name.then_some(Self { typed, edits: edits.unwrap_or(default) })
    }
}

impl<'a> Subject<'a> {
    pub fn new(context: &'a Context<'a>, scope: &'a Scope<'a>, clause: &'a Clause) -> Self {
        let atom = clause.wanted.first();
        let text = match atom {
            Some(Atom::Text(text) | Atom::Definition(text)) => text.as_str(),
            _ => "",
        };
        let is_in_word = |character: char| {
            !character.is_ascii() && !character.is_whitespace()
                || is_word_byte(character as u8) && character.is_ascii()
        };
        Self {
            ground: Ground { context, scope, wants_definitions: matches!(atom, Some(Atom::Definition(_))) },
            atom,
            text,
            name: Name::of(text),
            words: text.split(|character| !is_in_word(character)).filter(|word| !word.is_empty()).collect(),
            locations: frames::locations(text),
            qualified: frames::qualified_name(text),
            case: clause.is_case_sensitive,
            spellings: OnceLock::new(),
            longer_names: OnceLock::new(),
            barren: AtomicU8::new(0),
        }
    }

    pub fn stages(&self) -> Vec<Stage> {
        let stages = match (self.atom, self.name) {
            (None, _) => vec![(When::Short, vec![Way::AnyFile])],
            (Some(Atom::Exact(_) | Atom::Regex(_)), _) => vec![(When::Short, vec![Way::Marked])],
            (_, Some(name)) => self.name_stages(name),
            (_, None) => self.text_stages(),
        };
        let stages = stages.into_iter().map(|(when, ways)| Stage {
            when,
            ways: ways.into_iter().filter(|&way| self.allows(way)).collect(),
        });
        stages.collect()
    }

    /// How the text was read, where no reading of it found anything.
    pub fn describe(&self) -> String {
        match (self.atom, self.name) {
            (None, _) => "all files".to_owned(),
            (Some(Atom::Regex(pattern)), _) => format!("regex /{}/", shorten(pattern)),
            (Some(Atom::Exact(text)), _) => format!("exactly \"{}\"", shorten(text)),
            (_, Some(name)) => format!("identifier {}", name.typed),
            (_, None) => format!("text \"{}\"", shorten(self.text)),
        }
    }

    /// For a query whose marks are taken as text.
    pub fn pasted_stage(&self) -> Stage {
        let ways = [Way::Path, Way::Phrase, Way::Message].into_iter();
        Stage {
            when: When::Empty,
            ways: ways
                .filter(|&way| self.allows(way) && (way != Way::Message || self.words.len() >= 4))
                .collect(),
        }
    }

    fn name_stages(&self, name: Name) -> Vec<(When, Vec<Way>)> {
        let mut stages = vec![
            (When::Short, vec![Way::Spelled(MatchClass::Exact), Way::Path]),
            (When::Short, vec![Way::Spelled(MatchClass::Case)]),
            (When::Short, vec![Way::Spelled(MatchClass::Style)]),
            (When::Short, vec![Way::InsideName { at_joint: true }, Way::FileStem]),
            // Text that begins no word anywhere is likelier a typo than the middle of a word:
            // `adPod` means `addPod` before it means `loadPod`.
            (When::Found, vec![Way::InsideName { at_joint: false }]),
            (When::Short, vec![Way::NearMiss { edits: 1 }]),
            (When::Short, vec![Way::InsideName { at_joint: false }]),
            (When::Short, vec![Way::NearMiss { edits: 2 }]),
            (When::Empty, vec![Way::LoosePath, Way::AllWords(Fit::Inside)]),
        ];
        if self.text.starts_with("--") {
            stages.insert(0, (When::Short, vec![Way::Flag]));
        }
        if name.typed.len() != self.text.len() || self.words.len() == 1 {
            stages.last_mut().into_iter().for_each(|(_, ways)| ways.truncate(1));
        }
        stages
    }

    fn text_stages(&self) -> Vec<(When, Vec<Way>)> {
        let is_place = self.qualified.is_some() || self.locations.iter().any(|place| place.is_subject);
        let is_few_words =
            self.words.len() < MESSAGE_WORDS && self.text.split_whitespace().eq(self.words.iter().copied());
        let loosely = if is_few_words && !is_place { When::Short } else { When::Empty };
        let [exactly, with_typo] = [false, true];
        let mut stages = vec![
            (
                When::Short,
                vec![
                    Way::Qualified { has_typo: exactly },
                    Way::NameOfWords { has_typo: exactly },
                    Way::Phrase,
                ],
            ),
            (
                When::Empty,
                vec![
                    Way::LoosePath,
                    Way::Qualified { has_typo: with_typo },
                    Way::NameOfWords { has_typo: with_typo },
                ],
            ),
            (loosely, vec![Way::NameWithWords]),
            (loosely, vec![Way::AllWords(Fit::Whole)]),
            (loosely, vec![Way::AllWords(Fit::Inside)]),
            (When::Empty, vec![Way::AllWords(Fit::Corrected)]),
        ];
        // A few plain words are a name or a phrase far more often than a message with a value in it.
        let is_name_like =
            is_few_words && !self.words.iter().any(|word| identifier::is_number(word.as_bytes()));
        stages[usize::from(is_name_like)].1.push(Way::Message);
        match self.locations.iter().find(|place| place.is_subject) {
            // A file's name is followed by the text that mentions it. A frame means just the file.
            Some(place) => {
                stages[0].0 = if place.line.is_some() { When::Empty } else { When::Short };
                stages.insert(0, (When::Short, vec![Way::Path]));
            }
            None => stages[0].1.push(Way::Path),
        }
        // With as many signs as words it is a piece of code, which is likeliest as it was typed.
        let signs = self.text.bytes().filter(|&byte| byte.is_ascii_punctuation() && byte != b'_').count();
        if !is_place && signs >= self.words.len().max(1) && self.text.trim().contains(' ') {
            stages.insert(0, (When::Short, vec![Way::AsSpaced]));
        }
        stages
    }

    /// Whether the text has what this way of reading needs.
    fn allows(&self, way: Way) -> bool {
        let forgives = self.case != Some(true);
        let is_name_like = (2..=MOST_NAME_WORDS).contains(&self.words.len())
            && self.text.is_ascii()
            && self.locations.iter().all(|place| place.line.is_none());
        let has_spaces = self.text.contains(char::is_whitespace);
        match way {
            Way::Spelled(class) => forgives || class == MatchClass::Exact,
            Way::InsideName { .. } => true,
            Way::NearMiss { edits } => forgives && self.name.is_some_and(|name| edits <= name.edits),
            Way::Qualified { has_typo } => self.qualified.is_some() && (forgives || !has_typo),
            Way::NameOfWords { .. } | Way::NameWithWords => forgives && is_name_like,
            _ if self.ground.wants_definitions => false,
            Way::Path => !self.locations.is_empty(),
            Way::LoosePath => !self.locations.is_empty() && self.name.is_none_or(|name| name.edits > 0),
            Way::FileStem => forgives,
            Way::Message => forgives && has_spaces && self.words.len() >= 3,
            Way::AllWords(fit) => !self.words.is_empty() && (forgives || fit != Fit::Corrected),
            Way::AnyFile | Way::Marked | Way::Flag | Way::AsSpaced | Way::Phrase => true,
        }
    }

    pub fn barren_here(&self) -> Barren {
        let has_none = |way: Way| {
            let fetched = if matches!(way, Way::Spelled(_)) { &self.spellings } else { &self.longer_names };
            fetched
                .get()
                .is_some_and(|expansion| !expansion.variants.iter().any(|variant| way.keeps(variant)))
        };
        (0..).zip(FOLLOWERS).map(|(bit, way)| u8::from(has_none(way)) << bit).sum()
    }

    pub fn learn_barren(&self, elsewhere: impl Iterator<Item = Barren>) {
        self.barren.store(elsewhere.fold(self.barren_here(), |all, other| all & other), Relaxed);
    }

    pub fn is_barren(&self, way: Way) -> bool {
        (0..)
            .zip(FOLLOWERS)
            .any(|(bit, follower)| follower == way && self.barren.load(Relaxed) >> bit & 1 == 1)
    }

    /// Also says in words how the text was read.
    pub fn open(&self, way: Way) -> Result<(Opened<'a>, String), QueryError> {
        let (ground, words) = (self.ground, &self.words);
        let typed = self.name.map_or(self.text, |name| name.typed);
        let shown = shorten(self.text);
        let minds_case = self.case == Some(true);
        let names = |expansion: &Expansion| {
            Opened::Names(name::Occurrences::of(ground, typed, expansion, &|variant| way.keeps(variant)))
        };
        let ready = |offer: Offer<'a>| Opened::Ready(offer);
        let (opened, description) = match way {
            Way::AnyFile => (ready(path::every_file(ground)), self.describe()),
            Way::Marked => {
                let atom = self.atom.expect("only a marked atom is read this way");
                let class =
                    if matches!(atom, Atom::Regex(_)) { MatchClass::Regex } else { MatchClass::Exact };
                (ready(text::marked(ground, needle_of(atom, self.case)?, atom, class)), self.describe())
            }
            Way::Flag => (ready(text::flag(ground, typed)?), format!("flag --{typed}")),
            Way::AsSpaced | Way::Phrase => {
                let needle = if way == Way::Phrase { Needle::phrase } else { Needle::as_spaced };
                let offer = text::phrase(ground, needle(self.text, minds_case), self.text, words);
                (ready(offer), format!("text \"{shown}\""))
            }
            Way::Spelled(class) => {
                let expansion = self.spellings.get_or_init(|| expand::spellings(ground, typed));
                let how = if class == MatchClass::Exact {
                    String::new()
                } else {
                    format!(" in an{}", class.describe())
                };
                (names(expansion), format!("identifier {typed}{how}"))
            }
            Way::InsideName { at_joint } => {
                let expansion =
                    self.longer_names.get_or_init(|| expand::longer_names(ground, typed, minds_case));
                let place = if at_joint { "inside a longer identifier" } else { "in the middle of a word" };
                (names(expansion), format!("{typed} {place}"))
            }
            Way::NearMiss { edits } => {
                let description =
                    format!("identifier {typed} within {edits} edit{}", if edits == 1 { "" } else { "s" });
                (names(&expand::near_misses(ground, typed, edits)), description)
            }
            Way::NameOfWords { has_typo } => {
                let description = format!(
                    "an identifier made of the words {shown}{}",
                    if has_typo { ", one of them mistyped" } else { "" }
                );
                (names(&expand::names_of_words(ground, words, has_typo)), description)
            }
            Way::NameWithWords => (
                names(&expand::names_with_words(ground, words)),
                format!("an identifier with the words {shown}"),
            ),
            Way::FileStem => (ready(path::by_stem(ground, typed)), format!("a file named {typed}")),
            Way::Path => (ready(path::exact(ground, &self.locations)), format!("file {}", self.locations[0])),
            Way::LoosePath => {
                (ready(path::loose(ground, &self.locations[0])), format!("a path like {}", self.locations[0]))
            }
            Way::Qualified { has_typo } => {
                let name = self.qualified.as_ref().expect("allowed only with a qualified name");
                (
                    ready(qualified::offer(ground, name, has_typo)),
                    format!("{name}{}", if has_typo { ", mistyped" } else { "" }),
                )
            }
            Way::Message => {
                (ready(message::offer(ground, self.text)), format!("the code that prints \"{shown}\""))
            }
            Way::AllWords(fit) => {
                let how = match fit {
                    Fit::Whole => "",
                    Fit::Inside => ", within longer ones too",
                    Fit::Corrected => ", some mistyped",
                };
                (
                    ready(all_words::offer(ground, words, fit, minds_case)),
                    format!("files with all the words {shown}{how}"),
                )
            }
        };
        Ok((
            opened,
            if ground.wants_definitions { format!("definitions of {description}") } else { description },
        ))
    }
}

fn shorten(text: &str) -> String {
    const LONGEST: usize = 80;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if text.len() > LONGEST { format!("{}…", &text[..text.floor_char_boundary(LONGEST)]) } else { text }
}

//! Finding, adding and removing nearmiss's part of a file's text.

mod block;
mod json;
mod toml;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, NAME, Result};

const BOM: &str = "\u{feff}";

/// An entry's settings, in the order in which they are written.
pub(crate) type Fields = Vec<(&'static str, Value)>;

/// What nearmiss puts into a file.
pub(crate) enum Part {
    Entry(Fields),
    Instructions(String),
}

impl Part {
    /// The part as [`Format::find`] gives it.
    pub fn value(&self) -> Value {
        match self {
            Self::Entry(fields) => fields.iter().cloned().collect(),
            Self::Instructions(text) => text.trim().into(),
        }
    }
}

/// How a file holds a part.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Format {
    /// As an entry of the object with this key, in JSON with comments.
    Json(String),
    /// As an entry of the table with this key.
    Toml(String),
    /// Between two marker lines, in the user's Markdown.
    Block,
    /// As the whole file.
    File,
}

impl Format {
    /// The part in `text`, without its layout, so that a formatter's work does not count as an edit.
    pub fn find(&self, text: &str) -> Result<Option<Value>> {
        let text = split_bom(text).1;
        let instructions = match self {
            Self::Json(key) | Self::Toml(key) => return Ok(take_entry(&mut self.settings(text)?, key)),
            Self::Block => block::find(text)?,
            Self::File => Some(text).filter(|text| !text.trim().is_empty()),
        };
        Ok(instructions.map(|text| text.trim().replace("\r\n", "\n").into()))
    }

    /// Whether `text` has a list of servers, even an empty one.
    pub fn has_list(&self, text: &str) -> Result<bool> {
        let (Self::Json(key) | Self::Toml(key)) = self else { return Ok(false) };
        Ok(self.settings(split_bom(text).1)?.get(key).is_some())
    }

    /// Adds the part to a text that has none.
    pub fn add(&self, text: &str, part: &Part) -> Result<String> {
        let (bom, text) = split_bom(text);
        let edited = match (self, part) {
            (Self::Json(key), Part::Entry(fields)) => json::add(text, key, fields)?,
            (Self::Toml(key), Part::Entry(fields)) => toml::add(text, key, fields)?,
            (Self::Block, Part::Instructions(instructions)) => block::add(text, instructions),
            (Self::File, Part::Instructions(instructions)) => instructions.clone(),
            _ => unreachable!("entries go into settings, and instructions into Markdown"),
        };
        self.check(text, &edited, Some(part.value()))?;
        Ok(format!("{bom}{edited}"))
    }

    /// Takes the part out. Unless `keeps_list`, a list of servers that becomes empty goes too.
    pub fn remove(&self, text: &str, keeps_list: bool) -> Result<String> {
        let (bom, text) = split_bom(text);
        let edited = match self {
            Self::Json(key) => json::remove(text, key, keeps_list)?,
            Self::Toml(key) => toml::remove(text, key)?,
            Self::Block => block::remove(text)?,
            Self::File => String::new(),
        };
        self.check(text, &edited, None)?;
        Ok(format!("{bom}{edited}"))
    }

    fn settings(&self, text: &str) -> Result<Value> {
        let (settings, key) = match self {
            Self::Json(key) => (json::parse(text)?, key),
            Self::Toml(key) => (toml::parse(text)?, key),
            Self::Block | Self::File => unreachable!("Markdown has no settings"),
        };
        if !settings.is_object() {
            return Err(Error::NotATable("the file".into()));
        }
        if settings.get(key).is_some_and(|list| !list.is_object()) {
            return Err(Error::NotATable(format!("{key:?}")));
        }
        Ok(settings)
    }

    /// Confirms that an edit left `entry` in the file, and every other setting as it was.
    fn check(&self, before: &str, after: &str, entry: Option<Value>) -> Result<()> {
        let (Self::Json(key) | Self::Toml(key)) = self else { return Ok(()) };
        let mut before = self.settings(before)?;
        take_entry(&mut before, key);
        let is_right = |mut after: Value| take_entry(&mut after, key) == entry && after == before;
        if self.settings(after).is_ok_and(is_right) { Ok(()) } else { Err(Error::Ambiguous(key.clone())) }
    }
}

/// Takes nearmiss's entry out of parsed settings, and the list of servers too if that is then empty.
fn take_entry(settings: &mut Value, key: &str) -> Option<Value> {
    let list = settings.get_mut(key)?.as_object_mut()?;
    let nested = list.get_mut(json::NESTED_KEY).and_then(Value::as_object_mut);
    let entry = nested.and_then(|nested| nested.remove(NAME)).or_else(|| list.remove(NAME));
    if list.is_empty() {
        settings.as_object_mut()?.remove(key);
    }
    entry
}

/// Whether a file that held a part has nothing left worth keeping.
pub(crate) fn is_vacant(text: &str) -> bool {
    split_bom(text).1.chars().all(|it| it.is_whitespace() || "{}".contains(it))
}

fn split_bom(text: &str) -> (&str, &str) {
    text.strip_prefix(BOM).map_or(("", text), |rest| (BOM, rest))
}

/// Adds `lines` after a blank line, with the text's own line ends.
fn append(text: &str, lines: &str) -> String {
    let gap = match text.chars().last() {
        None => "",
        Some('\n') => "\n",
        Some(_) => "\n\n",
    };
    format!("{text}{}", [gap, lines].concat().replace('\n', newline(text)))
}

fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// The text without the blank line at its end, which [`append`] added.
fn trim_gap(text: &str) -> &str {
    let trimmed = text.strip_suffix("\r\n").or(text.strip_suffix('\n'));
    trimmed.filter(|trimmed| trimmed.ends_with('\n')).unwrap_or(text)
}

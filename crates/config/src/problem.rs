//! A mistake in the file, in words that lead to the fix.

use std::ops::Range;

use nearmiss_lang::identifier::similar;

use crate::config::File;

/// The heading of each table. The first is the top of the file.
const TABLES: [&str; 9] = [
    "",
    "[[source]]",
    "[server]",
    "[login]",
    "[login.oidc]",
    "[login.proxy]",
    "[permissions]",
    "[[permissions.grant]]",
    "[[permissions.mirror]]",
];

pub(crate) struct Problem {
    pub offset: usize,
    pub message: String,
}

impl Problem {
    pub fn new(span: Range<usize>, message: impl ToString) -> Self {
        Self { offset: span.start, message: message.to_string() }
    }
}

impl From<toml::de::Error> for Problem {
    fn from(error: toml::de::Error) -> Self {
        // The message alone: the error's display quotes the line, which may hold a secret.
        let message = match error.message() {
            "invalid type: map, expected a sequence" => {
                "a list is needed here; a table that can be repeated has two brackets, as in [[source]]"
                    .into()
            }
            other => {
                explain_unknown_key(other).unwrap_or_else(|| other.replace("missing field", "missing key"))
            }
        };
        Self::new(error.span().unwrap_or_default(), message)
    }
}

/// Rewrites serde's "unknown field `a`, expected one of `b`, `c`".
fn explain_unknown_key(message: &str) -> Option<String> {
    let (key, expected) = message.strip_prefix("unknown field `")?.rsplit_once("`, expected ")?;
    let known: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
    let folded = match key.to_lowercase().replace('-', "_").as_str() {
        "url" | "path" | "folder" | "git" | "host" | "repo" if known.contains(&"location") => {
            "location".to_owned()
        }
        other => other.to_owned(),
    };
    let homes = if known.contains(&&*folded) { Vec::new() } else { tables_with(&folded) };
    let advice = match similar(&folded, known.iter().copied()).first() {
        _ if !homes.is_empty() => format!("it belongs {}", homes.join(" or ")),
        Some(nearest) => format!("did you mean `{nearest}`?"),
        _ => format!("the keys here are {}", known.join(", ")),
    };
    Some(format!("unknown key `{}`; {advice}", key.escape_debug()))
}

/// Where a key may stand, which is found by trying it in each table.
fn tables_with(key: &str) -> Vec<String> {
    let is_plain = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    let knows = |heading: &&str| {
        let tried = toml::from_str::<File>(&format!("{heading}\n{key} = 0"));
        is_plain && !tried.is_err_and(|error| error.message().starts_with("unknown field"))
    };
    let place = |heading: &str| match heading {
        "" => "at the top, before any table".to_owned(),
        _ => format!("under {heading}"),
    };
    TABLES.into_iter().filter(knows).map(place).collect()
}

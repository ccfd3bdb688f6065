//! The path of an HTTP request, and the patterns of routers that it may have matched.

use std::fmt;

use super::{Reading, is_name};

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
/// A path that begins with one of these is on a disk.
const SYSTEM_FOLDERS: [&str; 11] =
    ["bin", "dev", "etc", "lib", "mnt", "opt", "proc", "sys", "tmp", "usr", "var"];
const MAX_SEGMENTS: usize = 16;

/// A request's method and path.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// In upper case.
    pub method: Option<&'static str>,
    /// At least one is a word. The last is without a format such as `.json`.
    pub segments: Vec<String>,
}

/// `GET /a/1`, with anything that an access log puts around it, or a bare `/a/1` that names no file.
pub(super) fn read(text: &str) -> Option<Reading> {
    let words: Vec<&str> = text.split_whitespace().map(|word| word.trim_matches(['"', '\'', ','])).collect();
    let request = |pair: &[&str]| {
        let is_method =
            |method: &&str| *method == pair[0] || words.len() == 2 && method.eq_ignore_ascii_case(pair[0]);
        METHODS.into_iter().find(is_method)
    };
    let (method, target) = match words[..] {
        [target] => (None, target),
        _ => words.windows(2).find_map(|pair| Some((Some(request(pair)?), pair[1])))?,
    };
    // A sentence that mentions a request is a message.
    let plain_words = words.iter().filter(|word| word.chars().all(char::is_lowercase)).count();
    let path = match target.split_once("://") {
        Some((_, address)) if method.is_some() => address.split_once('/')?.1,
        _ => target.strip_prefix('/').filter(|path| !path.starts_with(['/', '*']))?,
    };
    let path = path.split(['?', '#']).next()?;
    let is_on_disk = SYSTEM_FOLDERS.contains(&path.split('/').next()?);
    let is_file = method.is_none() && (is_on_disk || path.rsplit('/').next()?.contains('.'));
    Route::new(method, path.split('/')).filter(|_| !is_file && plain_words <= 2).map(Reading::Route)
}

impl Route {
    pub(super) fn new<'a>(
        method: Option<&'static str>,
        parts: impl Iterator<Item = &'a str>,
    ) -> Option<Self> {
        let mut segments: Vec<String> = parts.filter(|part| !part.is_empty()).map(str::to_owned).collect();
        let last = segments.last_mut()?;
        if let Some((name, "json" | "xml" | "html" | "csv" | "rss")) = last.rsplit_once('.') {
            last.truncate(name.len());
        }
        (segments.len() <= MAX_SEGMENTS && segments.iter().any(|it| is_name(it)))
            .then_some(Self { method, segments })
    }

    /// The segments that may be a pattern's own, rather than values.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.segments.iter().map(String::as_str).filter(|segment| is_name(segment))
    }

    /// How many of a pattern's segments are literal, if it matches the segments from `start` on.
    pub fn literals_matched(&self, pattern: &[&str], start: usize) -> Option<usize> {
        let typed = self.segments.get(start..start + pattern.len())?;
        let mut literals = pattern.iter().zip(typed).filter(|(part, _)| !is_parameter(part));
        let count = literals
            .try_fold(0, |count, (part, typed)| part.eq_ignore_ascii_case(typed).then_some(count + 1));
        count.filter(|&count| count > 0)
    }
}

impl fmt::Display for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.method.map_or(Ok(()), |method| write!(formatter, "{method} "))?;
        write!(formatter, "/{}", self.segments.join("/"))
    }
}

/// `:id`, `{id}`, `<int:id>`, `[id]`, `*`, `(\d+)`, and `${id}`, `#{id}` or `%s` in a client's format string.
fn is_parameter(segment: &str) -> bool {
    segment.starts_with([':', '{', '<', '[', '*', '(', '$', '%', '\\']) || segment.starts_with("#{")
}

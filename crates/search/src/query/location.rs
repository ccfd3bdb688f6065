//! Finds paths and stack frames in what was typed.

use std::fmt;

use nearmiss_lang::identifier::is_word_byte;

/// The frames of a longer trace are not looked up.
const MAX_LOCATIONS: usize = 8;

/// A path in the query, perhaps with a line.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    /// The folders, outermost first, then the file's name.
    pub parts: Vec<String>,
    /// As in `main.go:12`.
    pub line: Option<u32>,
    /// The text is this location and little else, rather than a message that mentions it.
    pub is_subject: bool,
}

/// The paths in a text. A text without spaces may be any file's name. In a longer one,
/// a path needs a line or a folder.
pub fn locations(text: &str) -> Vec<Location> {
    let is_alone = !text.contains(char::is_whitespace);
    let mut found = Vec::new();
    for token in path_tokens(text) {
        let start = token.as_ptr() as usize - text.as_ptr() as usize;
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let (path, position) = split_position(token);
        let line = line_number(&text[start + path.len()..]);
        let mut parts: Vec<String> = path
            .split(['/', '\\'])
            .filter(|part| !matches!(*part, "" | "." | ".."))
            .map(str::to_owned)
            .collect();
        let has_extension = parts
            .last()
            .and_then(|name| name.rsplit_once('.'))
            .is_some_and(|(_, end)| end.starts_with(char::is_alphabetic));
        // `Shop::Cart` and `Cart#add` are names, not places in the files `Shop` and `Cart`.
        let is_name = position.starts_with("::") || !has_extension && line.is_none() && position.len() > 1;
        let is_whole = is_alone && token.len() == text.len() && !is_name;
        if parts.is_empty() || !(is_whole || has_extension && (line.is_some() || parts.len() > 1)) {
            continue;
        }
        if parts.len() == 1 {
            parts.splice(..0, java_package(&text[line_start..start]));
        }
        let line_end = text[start..].find('\n').map_or(text.len(), |at| start + at);
        let others = text[line_start..line_end]
            .split_whitespace()
            .filter(|other| !other.contains(token) && is_prose(other));
        let (before, after) = (&text[line_start..start], &text[start + path.len()..]);
        let is_subject = (others.count() <= 1 || line.is_some() && is_frame(before, path, after))
            && !is_panic_with_message(before, &text[line_end..]);
        found.push(Location { parts, line, is_subject });
        if found.len() == MAX_LOCATIONS {
            break;
        }
    }
    // Beside a file with a line, whatever else has a slash and a dot is a module or a function.
    if found.iter().any(|location| location.line.is_some()) {
        found.retain(|location| location.line.is_some());
    }
    found
}

/// The text with a number in place of each path that has a line. Loggers and wrapped errors add those,
/// and their words would otherwise match imports.
pub fn without_places(text: &str) -> String {
    let (mut rest, mut done) = (String::new(), 0);
    for token in path_tokens(text) {
        let (path, position) = split_position(token);
        if path.contains('.') && line_number(position).is_some() {
            let start = token.as_ptr() as usize - text.as_ptr() as usize;
            rest.extend([&text[done..start], "0"]);
            done = start + token.len();
        }
    }
    rest + &text[done..]
}

/// Whether what surrounds a path makes its line a frame, or an error that was raised there, whatever its words.
fn is_frame(before: &str, path: &str, after: &str) -> bool {
    let lead = before.trim_start();
    let is_numbered =
        lead.strip_prefix('#').is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()));
    let after_line = after.trim_start_matches(|it: char| it == ':' || it.is_ascii_digit());
    is_numbered
        || lead.starts_with("at ") && lead.contains('(')
        || lead == "rspec "
        || path.ends_with(".rb") && after_line.starts_with("in ")
        || path.ends_with(".php") && before.ends_with(" in ")
}

/// Whether this is the place of a Rust panic whose message, on the next line, says more than the place.
fn is_panic_with_message(before: &str, later_lines: &str) -> bool {
    const LEAST_WORDS: usize = 8;
    let message = later_lines.trim_start().lines().next().unwrap_or_default();
    before.ends_with("panicked at ")
        && message.split_whitespace().filter(|it| is_prose(it)).count() >= LEAST_WORDS
}

/// Splits at white space, quotes and brackets, but not at the brackets of `app/(shop)/[id].tsx`.
fn path_tokens(text: &str) -> Vec<&str> {
    let (mut tokens, mut start, mut kept_until) = (Vec::new(), 0, 0);
    for (at, character) in text.char_indices() {
        if at < kept_until || !(character.is_whitespace() || "\"'`()[]<>,;=".contains(character)) {
            continue;
        }
        match bracketed_name(&text[start..at], &text[at..]) {
            Some(length) => kept_until = at + length,
            None => {
                tokens.push(&text[start..at]);
                start = at + character.len_utf8();
            }
        }
    }
    tokens.push(&text[start..]);
    tokens.retain(|token| !token.is_empty());
    tokens
}

/// The length of the brackets that `rest` begins with, if they are part of a file's or a folder's name.
fn bracketed_name(before: &str, rest: &str) -> Option<usize> {
    let (open, close) =
        [("[[", "]]"), ("[", "]"), ("(", ")")].into_iter().find(|(open, _)| rest.starts_with(open))?;
    let inner = &rest[open.len()..];
    let after_name = inner.trim_start_matches(|it: char| it.is_alphanumeric() || "_-.=".contains(it));
    let after = after_name.strip_prefix(close).filter(|_| after_name.len() < inner.len())?;
    let is_square = open != "(";
    let starts_name = before.ends_with(['/', '\\'])
        || is_square && before.contains(['/', '\\']) && before.ends_with(['-', '_', '.', ')']);
    let starts_path =
        before.is_empty() && (after.starts_with(['/', '\\']) || is_square && after.starts_with('.'));
    (starts_name || starts_path).then_some(rest.len() - after.len())
}

/// A plain word that stack traces do not print themselves.
fn is_prose(word: &str) -> bool {
    let word = word.trim_end_matches([',', ':', '.']);
    word.len() > 1
        && word.chars().all(char::is_alphabetic)
        && !matches!(word, "at" | "in" | "File" | "line" | "from" | "panicked" | "thread")
}

/// Splits `a.go:12:3` or `a.go#L12` after the path, which may begin with a drive or a scheme.
fn split_position(token: &str) -> (&str, &str) {
    let name_start = token.rfind(['/', '\\']).map_or(0, |at| at + 1);
    token.split_at(token[name_start..].find([':', '#', '?']).map_or(token.len(), |at| name_start + at))
}

fn line_number(after_path: &str) -> Option<u32> {
    // A bundler's frame has a query string before the line: `a.js?t=1:12:5`.
    let query_string = after_path.strip_prefix('?').and_then(|rest| rest.find([':', '#', ' ']));
    let after_path = &after_path[query_string.map_or(0, |length| length + 1)..];
    let digits =
        [":line ", "\", line ", ", line ", " line ", " on line ", "\"},{line,", ": line ", ":", "#L", "("]
            .iter()
            .find_map(|lead| after_path.strip_prefix(lead))?;
    digits[..digits.find(|character: char| !character.is_ascii_digit()).unwrap_or(digits.len())].parse().ok()
}

/// The folders that `at module/com.example.Type.method(` stands for.
fn java_package(before: &str) -> Vec<String> {
    let method =
        before.strip_suffix('(').and_then(|call| call.rsplit([' ', '\t', '/']).next()).unwrap_or_default();
    let names: Vec<&str> = method.split('.').collect();
    names[..names.len().saturating_sub(2)].iter().map(|&name| name.to_owned()).collect()
}

/// The function of a kernel's or a debugger's frame, `[<address>] name+0x1a/0x30 [module]`.
pub fn function_of_offset(text: &str) -> Option<&str> {
    let (before, after) = text.split_once("+0x")?;
    let name = before.rsplit([' ', '\t', ':', '(']).next()?.split('.').next()?;
    (!name.is_empty() && after.split_whitespace().count() <= 2).then_some(name)
}

/// The function of a frame that has a file too: `at Cart.add (shop.js:1:2)`, `File "shop.py", line 1, in add`,
/// `cart.rb:1:in 'Cart#add'`, `#0 cart.php(1): Cart->add()`, `at Cart.Add(Item it) in Cart.cs:line 1`, `cart.ex:1: Cart.add/2`.
pub fn function_of_frame(text: &str) -> Option<&str> {
    let line = text.trim_start().lines().next()?;
    let written = match line.strip_prefix("at ") {
        Some(call) if line.contains(":line ") => call.split_once('(')?.0,
        Some(call) => call.split_once(" (")?.0,
        None if line.contains(".rb:") => line.split_once(":in ")?.1.get(1..)?.split('\'').next()?,
        None if line.contains(".php(") => line.split_once("): ")?.1.split('(').next()?,
        None if line.contains(".ex:") => line.rsplit_once('/')?.0,
        None => line.rsplit_once(", in ")?.1,
    };
    let name = written.trim_end().rsplit([' ', '.', '#', '>', ':', '`']).next()?;
    (!name.is_empty() && name.bytes().all(is_word_byte)).then_some(name)
}

impl Location {
    /// The last part.
    pub fn file_name(&self) -> &str {
        &self.parts[self.parts.len() - 1]
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.parts.join("/"))?;
        self.line.map_or(Ok(()), |line| write!(formatter, " at line {line}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_of_each_language_give_their_file_and_line() {
        for (typed, expected) in [
            ("\t/go/src/net/http/server.go:2782 +0x1d", "go/src/net/http/server.go at line 2782"),
            ("at java.base/java.util.Map$Entry.get(Map.java:89)", "java/util/Map.java at line 89"),
            ("File \"/lib/x/ops.py\", line 604, in capture", "lib/x/ops.py at line 604"),
            ("thread 'main' panicked at ./src/main.rs:10:5:", "src/main.rs at line 10"),
            ("#1 0x55 in run (n=3) at lib/run.c:12", "lib/run.c at line 12"),
            ("C:\\src\\app.cpp(77)", "C:/src/app.cpp at line 77"),
            ("Makefile", "Makefile"),
            ("at Page (app/(shop)/[[...slug]]/page.tsx:7:3)", "app/(shop)/[[...slug]]/page.tsx at line 7"),
            ("[id].tsx", "[id].tsx"),
        ] {
            let found = locations(typed);
            assert_eq!((found[0].to_string().as_str(), found[0].is_subject), (expected, true), "{typed}");
        }
        assert!(!locations("E0102 kubelet.go:12] failed to start the pod")[0].is_subject);
        assert!(["Shop::Cart#add", "Cart#add", "std::map"].iter().all(|name| locations(name).is_empty()));
        assert_eq!(function_of_offset("[<ffff>] ? tcp_rcv.isra.0+0x1a/0x30 [net]"), Some("tcp_rcv"));
    }
}

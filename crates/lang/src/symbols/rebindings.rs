//! Dropping the names that are bound without being defined: imports, re-exports and repeated assignments.

use std::collections::HashMap;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input};

use super::definition::{Definition, Origin, slice};
use super::kind::Kind;
use crate::identifier::is_word_byte;

/// A longer value is more than an import.
const MAX_VALUE: usize = 300;

/// A call that loads a module, with any wrappers around it and any member of its result.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        (?: await \s+ | \( \s* | (?: _\w*[iI](?:mport|nterop)\w* | [\w.]*lazy | dynamic | defineAsyncComponent ) \( \s* )*
        (?: \(? \) \s* => \s* import \s* \(
          | (?: require | @?import | __import__ | (?:\w+\.)? (?:import_module | importorskip) ) \s* \( [^()]* \)
            (?: \s* \) | \.\w+ )* (?: \s+ as \s | [\ \t]* (?: [;,\#\r\n] | // | $ ) )
        )";
    let config = syntax::Config::new().unicode(false).utf8(false);
    Regex::builder().syntax(config).build(pattern).expect("the tests compile it")
});

/// Drops the variables that only stand for something of the same name, or for a module.
pub(super) fn remove_imports(definitions: &mut Vec<Definition>, text: &[u8]) {
    definitions.retain(|definition| !is_rebinding(definition, text));
}

/// Keeps one definition of a field that methods assign: its declaration, or else the first assignment in a
/// constructor, or else the first of all.
pub(super) fn remove_repeated_fields(definitions: &mut Vec<Definition>, text: &[u8]) {
    if definitions.iter().all(|definition| definition.origin == Origin::Declared) {
        return;
    }
    let key = |definition: &Definition| (definition.scope.clone(), slice(text, &definition.name));
    let rank = |definition: &Definition| (definition.origin, definition.name.start);
    let mut best = HashMap::new();
    for definition in definitions.iter() {
        let known = best.entry(key(definition)).or_insert(rank(definition));
        *known = rank(definition).min(*known);
    }
    definitions.retain(|it| it.origin == Origin::Declared || best[&key(it)] == rank(it));
    // A parent class may well have the field already.
    for definition in definitions {
        definition.is_declaration |= definition.origin == Origin::Method;
    }
}

fn is_rebinding(definition: &Definition, text: &[u8]) -> bool {
    let is_value = matches!(definition.kind, Kind::Variable | Kind::Constant | Kind::Field | Kind::Function);
    if !is_value || definition.origin != Origin::Declared {
        return false;
    }
    let name = slice(text, &definition.name);
    let rest = &text[definition.name.end as usize..];
    let rest = rest[..rest.len().min(MAX_VALUE)].trim_ascii_start();
    let value = match rest {
        [b'=', value @ ..] => value,
        [b':', typed @ ..] if let Some(sign) = typed.lines().next().and_then(|line| line.find(" = ")) => {
            &typed[sign + 2..]
        }
        _ => return false,
    };
    let value = value.trim_ascii_start();
    let (path, after) = split_path(value);
    let is_rebinding = if definition.kind == Kind::Field {
        path == name && ends_statement(after)
    } else {
        // `process.env.PORT` is defined nowhere else.
        let is_same =
            matches!(path.strip_suffix(name), Some([] | [.., b'.' | b':'])) && !path.contains_str("env.");
        // `run = cached(run)`
        let is_wrapped = after
            .strip_prefix(b"(")
            .is_some_and(|it| matches!(split_path(it), (first, [b')' | b',', ..]) if first == name));
        is_same && ends_statement(after)
            || is_wrapped && !path.is_empty() && !matches!(path, b"function" | b"async")
    };
    is_rebinding || may_import(value) && IMPORT.is_match(Input::new(value).anchored(Anchored::Yes))
}

/// Spares most files the compiling of the regex.
fn may_import(value: &[u8]) -> bool {
    value.contains_str("require") || value.contains_str("import")
}

/// The `a.b.c` or `A::B` that `text` starts with, and the rest.
fn split_path(text: &[u8]) -> (&[u8], &[u8]) {
    let is_in_path = |byte: &&u8| is_word_byte(**byte) || b".:$".contains(byte) || !byte.is_ascii();
    text.split_at(text.iter().take_while(is_in_path).count())
}

fn ends_statement(rest: &[u8]) -> bool {
    let rest = rest.trim_start_with(|it| it == ' ');
    matches!(rest, [] | [b';' | b',' | b'#' | b'\r' | b'\n', ..] | [b'/', b'/', ..])
}

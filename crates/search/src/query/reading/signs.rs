//! A name with the signs that code or prose put around it.

use super::{Reading, after_brackets, is_name, is_name_path, of_name_path};

/// Pairs that mark a variable or a literal. The code often has them, so they are looked for first.
const WRAPPERS: [(&str, &str); 10] = [
    ("'", "'"),
    ("${{", "}}"),
    ("{{", "}}"),
    ("${", "}"),
    ("$(", ")"),
    ("%", "%"),
    ("{", "}"),
    ("(", ")"),
    ("[", "]"),
    ("<", ">"),
];
/// What stands before a member or a variable.
const SIGILS: [&str; 14] =
    ["self.", "this.", "$this->", "this->", "self::", "->", "::", "@@", "$", ":", "#", ".", "&", "*"];

/// The text within Markdown's code marks, bold marks or link.
pub fn without_markup(text: &str) -> &str {
    let marked = text.trim().trim_end_matches([',', '.', ':', ';', '?']);
    let between = |open: &str, close: &str| marked.strip_prefix(open)?.strip_suffix(close);
    // The first line of a fenced block names its language.
    let fenced = between("```", "```").map(|block| block.split_once('\n').map_or(block, |(_, code)| code));
    let inner = fenced
        .or_else(|| {
            between("**`", "`**").or(between("``", "``")).or(between("`", "`")).filter(|it| !it.contains('`'))
        })
        .or_else(|| between("**", "**").filter(|it| it.starts_with(char::is_alphabetic)))
        .or_else(|| between("<", ">").filter(|it| it.starts_with("http") && it.contains("://")))
        .or_else(|| Some(between("[", ")")?.split_once("](")?.1).filter(|it| it.contains("://")));
    inner.map(str::trim).filter(|inner| !inner.is_empty()).unwrap_or(text)
}

pub(super) fn read(text: &str) -> Option<Reading> {
    let bare = text.trim_end_matches([',', '.', ';']);
    if let Some(path) = annotation(bare) {
        return of_name_path(path);
    }
    let unsigned = SIGILS.iter().find_map(|sigil| bare.strip_prefix(sigil)).unwrap_or(bare);
    let (name, suffix) =
        unsigned.split_at(unsigned.find(['(', '<', '[', '!', '?', '/']).unwrap_or(unsigned.len()));
    if is_name(name) && name.len() < text.len() && is_suffix(suffix) {
        // A variable, or a type made of several, is likelier wanted as it was typed.
        let is_use = suffix.is_empty() && unsigned.len() < bare.len() || suffix.matches('<').count() > 1;
        return Some(if is_use { Reading::Part } else { Reading::Name }(name.to_owned()));
    }
    let unwrap = |(open, close): &(&str, &str)| bare.strip_prefix(open)?.strip_suffix(close);
    let inner = WRAPPERS.iter().find_map(unwrap).unwrap_or(bare.trim_end_matches(':')).trim();
    let inner = inner.trim_start_matches(|it| it == '.' && bare.ends_with("}}"));
    let is_quoted = bare.starts_with('\'') && inner.contains(char::is_alphanumeric) && !inner.contains('\'');
    (inner.len() < text.len() && (is_quoted || is_name_path(inner) && !text.ends_with(';')))
        .then(|| Reading::Part(inner.to_owned()))
}

/// The name in `@name(…)`, `#[name(…)]`, `<Name … />` and `</Name>`.
fn annotation(text: &str) -> Option<&str> {
    let attribute = || text.strip_prefix("#[")?.strip_suffix(']');
    if let Some(call) = text.strip_prefix('@').or_else(attribute) {
        let (path, arguments) = call.split_at(call.find('(').unwrap_or(call.len()));
        return (is_name_path(path) && after_brackets(arguments).is_none_or(str::is_empty)).then_some(path);
    }
    let tag = text.strip_prefix('<')?.trim_start_matches('/').trim_end_matches(['>', '/', ' ']);
    // `<stdio.h>` is a file.
    Some(tag).filter(|tag| is_name(tag) || is_name_path(tag) && tag.starts_with(char::is_uppercase))
}

/// Whether this is all that follows a name: `!`, `?`, type arguments, brackets without arguments, an arity.
fn is_suffix(suffix: &str) -> bool {
    let mut rest = suffix.strip_prefix(['!', '?']).unwrap_or(suffix);
    if rest.starts_with('<') || rest.starts_with('[') && rest[1..].starts_with(char::is_uppercase) {
        rest = after_brackets(rest).unwrap_or(rest);
    }
    matches!(rest, "" | "(" | "()" | "(...)" | "(..)" | "[]" | "():")
        || matches!(rest.as_bytes(), [b'/', arity] if arity.is_ascii_digit())
}

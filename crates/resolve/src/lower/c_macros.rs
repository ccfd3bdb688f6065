//! Works around the macros of C and C++, which are not expanded.

use foldhash::HashSet;
use nearmiss_lang::symbols::{Kind, Symbol};

use super::builder::Builder;
use crate::model::{FILE_SCOPE, Form, ScopeKind, Span, UNKNOWN};

/// Words that may stand in a declaration besides its type and its name.
const SPECIFIERS: &[&str] = &[
    "case",
    "class",
    "const",
    "constexpr",
    "delete",
    "do",
    "else",
    "enum",
    "explicit",
    "extern",
    "final",
    "friend",
    "goto",
    "inline",
    "mutable",
    "namespace",
    "new",
    "noexcept",
    "operator",
    "override",
    "register",
    "restrict",
    "return",
    "sizeof",
    "static",
    "struct",
    "template",
    "throw",
    "typedef",
    "typename",
    "union",
    "using",
    "virtual",
    "volatile",
];
/// Words of which several make one type.
const SIZES: &[&str] = &["char", "double", "int", "long", "short", "signed", "unsigned"];

/// Adds to `cuts` the macros that annotate declarations, as in `API int f()`, `char __user *p` and
/// `int n GUARDED_BY(m);`. The grammar would take them for the type or the name.
pub fn with_annotations(text: &str, cuts: &[Span]) -> Vec<Span> {
    let (bytes, mut all, mut cuts) = (text.as_bytes(), Vec::new(), cuts.iter().peekable());
    // The words since the last sign other than `*` and `&`.
    let (mut words, mut at, mut follows_parameters) = (Vec::<Span>::new(), 0, false);
    let end_of = |from: usize, end: &str| {
        memchr::memmem::find(&bytes[from..], end.as_bytes()).map_or(bytes.len(), |it| from + it + end.len())
    };
    while let Some(&byte) = bytes.get(at) {
        if let Some(&cut) = cuts.next_if(|cut| cut.start as usize <= at) {
            all.push(cut);
            words.clear();
            at = at.max(cut.end as usize);
            continue;
        }
        let start = at;
        at += 1;
        match (byte, bytes.get(at)) {
            (b'/', Some(b'/')) => at = end_of(at, "\n"),
            (b'/', Some(b'*')) => at = end_of(at + 1, "*/"),
            (b' ' | b'\t' | b'\r' | b'\n' | b'*' | b'&', _) => {}
            _ if is_in_word(byte) => {
                at += bytes[at..].iter().take_while(|&&it| is_in_word(it)).count();
                words.push((start..at).into());
            }
            _ => {
                let named = names_among(text, &words);
                if byte == b'('
                    && let Some(&last) = named.last().filter(|&&last| is_annotation(&text[last.range()]))
                    && let Some(end) = end_of_trailing_annotation(bytes, at)
                    && (named.len() > 2 || follows_parameters && named.len() == 1)
                {
                    all.push((last.start as usize..end).into());
                    at = end;
                } else {
                    all.extend(surplus(text, &words, named, byte));
                }
                match byte {
                    b'#' => at = end_of(at, "\n"),
                    b'"' => at = end_of(at, "\"").min(end_of(at, "\n")),
                    _ => {}
                }
                follows_parameters = byte == b')' && !is_statement(bytes, start);
                words.clear();
            }
        }
    }
    all.extend(cuts);
    all.sort_unstable();
    all
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn is_annotation(word: &str) -> bool {
    word.starts_with("__")
        || word.len() > 3
            && !word.bytes().any(|it| it.is_ascii_lowercase())
            && !word.starts_with(|it: char| it.is_ascii_digit())
}

/// The words that are a type or a name. None if they are an expression, such as `a * B * c`.
fn names_among(text: &str, words: &[Span]) -> Vec<Span> {
    let mut names: Vec<_> =
        words.iter().copied().filter(|it| !SPECIFIERS.contains(&&text[it.range()])).collect();
    names.dedup_by(|a, b| SIZES.contains(&&text[a.range()]) && SIZES.contains(&&text[b.range()]));
    let is_adjacent =
        |pair: &[Span]| !text[pair[0].end as usize..pair[1].start as usize].contains(['*', '&']);
    if names.len() > 1 && !names.windows(2).any(is_adjacent) { Vec::new() } else { names }
}

/// The annotations that leave a type and a name, or before a class's body only a name.
fn surplus(text: &str, words: &[Span], mut names: Vec<Span>, next: u8) -> Vec<Span> {
    let is_class =
        words.iter().any(|it| matches!(&text[it.range()], "class" | "struct")) && matches!(next, b'{' | b':');
    let count = names.len().saturating_sub(if is_class { 1 } else { 2 });
    names.retain(|it| is_annotation(&text[it.range()]));
    // `__u32` and `__le16` are types.
    names.sort_by_key(|it| text[it.range()].ends_with(|last: char| last.is_ascii_digit()));
    names.truncate(count);
    names
}

/// Where the arguments that begin at `at` end, if they are short and the declaration ends there.
fn end_of_trailing_annotation(bytes: &[u8], at: usize) -> Option<usize> {
    let end = at + bytes[at..].iter().take(80).position(|&it| matches!(it, b'(' | b')'))? + 1;
    (bytes[end - 1] == b')' && matches!(bytes[end..].trim_ascii_start().first(), Some(b';' | b'{' | b'=')))
        .then_some(end)
}

/// Whether the line of a closing bracket begins with `if`, `for` or the like, so that a macro's call may follow.
fn is_statement(bytes: &[u8], at: usize) -> bool {
    let before = &bytes[at.saturating_sub(200)..at];
    let line = before[memchr::memrchr(b'\n', before).map_or(0, |it| it + 1)..].trim_ascii_start();
    ["if", "for", "while", "else", "}", "("].iter().any(|start| line.starts_with(start.as_bytes()))
}

/// Declares what the line rules found and the parser did not, such as the name in `DEFINE_LOCK(name);`.
pub fn declare_missed(b: &mut Builder, symbols: &[Symbol]) {
    let declared: HashSet<_> = b.model.declarations.iter().map(|it| it.name.start).collect();
    let mut missed = HashSet::default();
    for symbol in symbols.iter().filter(|it| it.alias.is_none() && !declared.contains(&it.name.start)) {
        let name = Span { start: symbol.name.start, end: symbol.name.end };
        let scope = match symbol.kind {
            Kind::Macro => FILE_SCOPE,
            _ => b.model.scope_at(name.start),
        };
        let scope =
            b.model.enclosing(scope).find(|&it| b.model[it].kind != ScopeKind::Local).unwrap_or(FILE_SCOPE);
        let is_member = matches!(symbol.kind, Kind::Field | Kind::Method | Kind::Constructor);
        if is_member == (b.model[scope].kind == ScopeKind::Type) {
            let id = b.declare_in(scope, name, symbol.kind, name, UNKNOWN);
            b.model[id].is_variadic = true;
            b.model[id].form = if symbol.is_declaration { Form::Prototype } else { Form::Definition };
            missed.insert(name.start);
        }
    }
    b.model.references.retain(|reference| !missed.contains(&reference.name.start));
}

//! Text beyond ASCII: normal forms, and the signs that word processors and chats put in.

use regex_syntax::escape;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::token::{Kind, tokenise};

/// A regex for `text` in which each accented letter may be composed (NFC) or decomposed (NFD).
pub fn in_any_form(text: &str) -> String {
    if text.is_ascii() {
        return escape(text);
    }
    let mut starts: Vec<usize> =
        text.char_indices().filter(|&(at, it)| at == 0 || !continues_letter(it)).map(|(at, _)| at).collect();
    starts.push(text.len());
    let pattern = |ends: &[usize]| match &normal_forms(&text[ends[0]..ends[1]])[..] {
        [only] => escape(only),
        forms => format!("(?:{})", Vec::from_iter(forms.iter().map(|form| escape(form))).join("|")),
    };
    starts.windows(2).map(pattern).collect()
}

/// The text as typed, composed and decomposed, each once.
pub fn normal_forms(text: &str) -> Vec<String> {
    let mut forms = vec![text.to_owned()];
    for form in [text.nfc().collect(), text.nfd().collect()] {
        if !forms.contains(&form) {
            forms.push(form);
        }
    }
    forms
}

/// Whether a text has another case or normal form that ASCII's rules would miss.
pub fn has_other_forms(text: &str) -> bool {
    let has_case = |it: char| !it.is_ascii() && (it.is_lowercase() || it.is_uppercase());
    !text.is_ascii() && (text.contains(has_case) || normal_forms(text).len() > 1)
}

/// Whether a character is a letter, a digit, `_` or an accent, in any script.
pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || is_combining_mark(character)
}

/// Whether a character is of a script without spaces between words: Thai, Lao, kana or Han.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{323af}')
}

/// An accent, or the vowel or the last consonant of a decomposed Hangul syllable.
fn continues_letter(character: char) -> bool {
    is_combining_mark(character) || matches!(character, '\u{1160}'..='\u{11ff}')
}

/// The query with ASCII for its typographic signs, if it has any outside its strings and regexes.
pub(super) fn with_plain_signs(query: &str) -> Option<String> {
    if query.is_ascii() {
        return None;
    }
    // Chinese and Japanese text has full-width signs of its own.
    let folds_width = !query.contains(is_unspaced);
    let (mut plain, mut done) = (String::new(), 0);
    for token in tokenise(query).iter().filter(|it| matches!(it.kind, Kind::Exact(_) | Kind::Regex(_))) {
        push_plain(&query[done..token.span.start], folds_width, &mut plain);
        plain.push_str(&query[token.span.clone()]);
        done = token.span.end;
    }
    push_plain(&query[done..], folds_width, &mut plain);
    (plain != query).then_some(plain)
}

fn push_plain(text: &str, folds_width: bool, plain: &mut String) {
    for (at, character) in text.char_indices() {
        let after = &text[at + character.len_utf8()..];
        let starts_word = plain.chars().next_back().is_none_or(char::is_whitespace);
        match character {
            '“' | '”' | '„' | '‟' | '«' | '»' => plain.push('"'),
            '‘' | '’' | '‚' | '‛' => plain.push('\''),
            '–' | '—' if starts_word && after.starts_with(|it: char| it.is_ascii_alphabetic()) => {
                plain.push_str("--")
            }
            '‐' | '‑' | '‒' | '–' | '—' | '−' => plain.push('-'),
            '→' => plain.push_str("->"),
            '⇒' => plain.push_str("=>"),
            '≠' => plain.push_str("!="),
            '≤' => plain.push_str("<="),
            '≥' => plain.push_str(">="),
            // Soft hyphens, spaces without width and marks of direction.
            '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}' => {}
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
            '…' | 'ﬀ'..='ﬆ' => plain.extend(character.nfkc()),
            '！'..='～' if folds_width => plain.extend(character.nfkc()),
            _ if !character.is_ascii() && character.is_whitespace() => plain.push(' '),
            _ => plain.push(character),
        }
    }
}

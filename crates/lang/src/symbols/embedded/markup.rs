//! The scripts in HTML, Vue, Svelte and Astro files.

use bstr::ByteSlice;
use memchr::{memchr, memchr_iter, memmem};

use crate::Language;
use crate::symbols::definition::Span;
use crate::text::without_bom;

/// Elements whose content is not markup.
const RAW_ELEMENTS: [&str; 3] = ["script", "style", "textarea"];

/// The contents of the `<script>` elements that hold JavaScript or TypeScript.
pub(super) fn scripts(text: &[u8]) -> Vec<(Language, Span)> {
    let (mut scripts, mut at) = (Vec::new(), 0);
    while let Some(offset) = memchr(b'<', &text[at..]) {
        at += offset + 1;
        if text[at..].starts_with(b"!--") {
            at += memmem::find(&text[at..], b"-->").unwrap_or(text.len() - at);
        } else if let Some(element) = RAW_ELEMENTS.into_iter().find(|name| is_tag(&text[at..], name)) {
            let (attributes, length) = attributes(&text[at..]);
            let (start, is_empty) = (at + length, text[..at + length].ends_with(b"/>"));
            let closes = |&offset: &usize| {
                text[start + offset + 1..].strip_prefix(b"/").is_some_and(|it| is_tag(it, element))
            };
            let length = if is_empty { Some(0) } else { memchr_iter(b'<', &text[start..]).find(closes) };
            at = length.map_or(text.len(), |length| start + length);
            if element == "script" {
                scripts.extend(language_of(&attributes).map(|language| (language, start as u32..at as u32)));
            }
        }
    }
    scripts
}

/// The TypeScript between the first two lines of `---`.
pub(super) fn front_matter(text: &[u8]) -> Option<(Language, Span)> {
    let script = without_bom(text).trim_ascii_start().strip_prefix(b"---")?;
    let start = text.len() - script.len();
    Some((Language::from_name("ts")?, start as u32..(start + script.find("\n---")?) as u32))
}

fn is_tag(text: &[u8], name: &str) -> bool {
    text.split_at_checked(name.len()).is_some_and(|(word, rest)| {
        word.eq_ignore_ascii_case(name.as_bytes()) && matches!(rest, [b'>' | b'/' | ..=b' ', ..])
    })
}

/// A tag's words and quoted values in order, and its length. A value may hold `>`, as Vue's `generic` does.
fn attributes(tag: &[u8]) -> (Vec<&[u8]>, usize) {
    let (mut parts, mut at) = (Vec::new(), 0);
    while let Some(&byte) = tag.get(at) {
        let rest = &tag[at + 1..];
        match byte {
            b'>' => return (parts, at + 1),
            b'"' | b'\'' => {
                let length = memchr(byte, rest).unwrap_or(rest.len());
                parts.push(&rest[..length]);
                at += length + 2;
            }
            b'=' | ..=b' ' => at += 1,
            _ => {
                let length = 1 + rest.find_byteset(b"=> \t\r\n").unwrap_or(rest.len());
                parts.push(&tag[at..at + length]);
                at += length;
            }
        }
    }
    (parts, tag.len())
}

/// `None` for data and templates, such as `type="application/json"`.
fn language_of(attributes: &[&[u8]]) -> Option<Language> {
    let value = |name: &[u8]| {
        attributes.windows(2).find(|pair| pair[0].eq_ignore_ascii_case(name)).map(|pair| pair[1])
    };
    let name = value(b"lang").or_else(|| value(b"type")).unwrap_or_default().to_ascii_lowercase();
    Language::from_name(match name.rsplit_str("/").next().unwrap_or_default() {
        b"" | b"js" | b"jsx" | b"module" | b"javascript" | b"ecmascript" | b"babel" => "js",
        b"ts" | b"typescript" => "ts",
        b"tsx" => "tsx",
        _ => return None,
    })
}

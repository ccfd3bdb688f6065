//! The message within a JSON or logfmt record.

/// The fields that hold a record's message.
const MESSAGE_FIELDS: [&str; 7] = ["msg", "message", "error", "err", "detail", "reason", "log"];

/// The unescaped value of a message field, or else the longest value of a JSON record that has spaces.
pub fn message_of_record(text: &str) -> Option<String> {
    let is_json = text.contains("{\"") || text.trim_start().starts_with(['{', '"']) && text.contains("\":");
    if !is_json && !text.contains("=\"") {
        return None;
    }
    let (mut rest, mut field, mut best) = (text, String::new(), None);
    while let Some((before, after)) = rest.split_once('"') {
        let (value, after) = unescape(after)?;
        if let Some(name) = before.strip_suffix('=') {
            name.rsplit(' ').next()?.clone_into(&mut field);
        }
        let is_message = MESSAGE_FIELDS.iter().any(|name| name.eq_ignore_ascii_case(&field));
        let is_sentence = value.contains(' ') || !value.is_ascii();
        if is_sentence && (is_message || is_json) {
            best = best.max(Some((is_message, value.len(), value.clone())));
        }
        (rest, field) = (after, value);
    }
    best.map(|(_, _, message)| message.trim().to_owned()).filter(|message| !message.is_empty())
}

/// The string up to the closing quote, or to the end of a record that was cut short, and what follows.
fn unescape(text: &str) -> Option<(String, &str)> {
    let (mut value, mut characters) = (String::new(), text.chars());
    while let Some(character) = characters.next().filter(|&it| it != '"') {
        value.push(match character {
            '\\' => match characters.next()? {
                'n' | 'r' | 't' => ' ',
                'u' => {
                    let digits: String = characters.by_ref().take(4).collect();
                    char::from_u32(u32::from_str_radix(&digits, 16).ok()?).unwrap_or(' ')
                }
                escaped => escaped,
            },
            _ => character,
        });
    }
    Some((value, characters.as_str()))
}

//! Output for people.

pub mod call;
pub mod commits;
pub mod links;
pub mod messages;
pub mod progress;
pub mod references;
pub mod results;
pub mod screenful;

/// Text from a file or a path, with its control characters made visible so that they cannot drive
/// the terminal.
pub fn printable(text: impl AsRef<[u8]>) -> String {
    let visible = |character: char| match character {
        '\t' => '\t',
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(character)).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    String::from_utf8_lossy(text.as_ref()).chars().map(visible).collect()
}

//! The line on which the query is typed.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// The text on each side of the cursor. It holds no control characters.
#[derive(Default)]
pub struct Prompt {
    pub before: String,
    pub after: String,
}

impl Prompt {
    pub fn text(&self) -> String {
        format!("{}{}", self.before, self.after)
    }

    pub fn insert(&mut self, text: &str) {
        self.before += &text.replace(char::is_control, " ");
    }

    pub fn edit(&mut self, key: KeyEvent) {
        let Self { before, after } = self;
        // Control and Alt together are how some keyboards type a character.
        let held = key.modifiers - KeyModifiers::SHIFT;
        let is_plain = held.is_empty() || held == KeyModifiers::CONTROL | KeyModifiers::ALT;
        match (key.code, held == KeyModifiers::CONTROL) {
            (KeyCode::Char(typed), _) if is_plain => self.insert(&typed.to_string()),
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => _ = before.pop(),
            (KeyCode::Delete, _) if !after.is_empty() => _ = after.remove(0),
            (KeyCode::Left, _) => after.insert_str(0, &before.pop().map(String::from).unwrap_or_default()),
            (KeyCode::Right, _) if !after.is_empty() => before.push(after.remove(0)),
            (KeyCode::Home, _) | (KeyCode::Char('a'), true) => after.insert_str(0, &std::mem::take(before)),
            (KeyCode::End, _) | (KeyCode::Char('e'), true) => before.push_str(&std::mem::take(after)),
            (KeyCode::Char('u'), true) => before.clear(),
            (KeyCode::Char('k'), true) => after.clear(),
            (KeyCode::Char('w'), true) => {
                before.truncate(before.trim_end().rfind(' ').map_or(0, |space| space + 1));
            }
            _ => {}
        }
    }
}

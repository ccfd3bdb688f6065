//! Arguments as agents send them: `5.0` or `"5"` for 5, `"true"` for true, and null for what they leave out.

use rmcp::model::JsonObject;
use serde_json::Value;

/// Gives each argument the type that `properties` declares, where its meaning is plain. Any other
/// value stays, for the error that names it.
pub fn conform(arguments: &mut JsonObject, properties: &Value) {
    arguments.retain(|name, value| {
        let kind = properties[name]["type"].as_str().unwrap_or("string");
        if *value == "" && properties[name]["enum"].is_array() {
            return false;
        }
        let text = match &*value {
            Value::Null => return false,
            Value::String(text) if kind != "string" => text.trim().to_ascii_lowercase(),
            Value::Number(number) => number.to_string(),
            _ => return true,
        };
        let conformed = match (kind, text.as_str()) {
            (_, "") => return false,
            ("integer", _) => whole_number(&text).map(Value::from),
            ("boolean", "true" | "1") => Some(true.into()),
            ("boolean", "false" | "0") => Some(false.into()),
            ("string", _) => Some(text.into()),
            _ => None,
        };
        conformed.into_iter().for_each(|conformed| *value = conformed);
        true
    });
}

fn whole_number(text: &str) -> Option<u64> {
    text.split_once('.')
        .filter(|(_, zeros)| zeros.bytes().all(|it| it == b'0'))
        .map_or(text, |it| it.0)
        .parse()
        .ok()
}

//! An entry in JSON that may have comments and trailing commas.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};
use serde_json::{Value, json};

use super::Fields;
use crate::{Error, NAME, Result};

/// opencode 2 also reads `mcp.servers`, and its migration moves entries there from `mcp`.
pub(super) const NESTED_KEY: &str = "servers";

/// What the most lenient of the agents accepts.
const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn parse(text: &str) -> Result<Value> {
    Ok(tree(text)?.to_serde_value().unwrap_or_else(|| json!({})))
}

pub(super) fn add(text: &str, key: &str, fields: &Fields) -> Result<String> {
    let root = tree(text)?;
    let list = root.object_value_or_create().and_then(|settings| settings.object_value_or_create(key));
    let fields = fields.iter().map(|(name, value)| (name.to_string(), input(value))).collect();
    list.ok_or_else(|| Error::Ambiguous(key.into()))?.append(NAME, CstInputValue::Object(fields));
    Ok(root.to_string())
}

pub(super) fn remove(text: &str, key: &str, keeps_list: bool) -> Result<String> {
    let root = tree(text)?;
    let property = root.object_value().and_then(|settings| settings.get(key));
    if let Some(property) = property
        && let Some(list) = property.object_value()
        && let Some(entry) = list.object_value(NESTED_KEY).and_then(|it| it.get(NAME)).or(list.get(NAME))
    {
        entry.remove();
        if !keeps_list && list.properties().is_empty() && !list.children().iter().any(CstNode::is_comment) {
            property.remove();
        }
    }
    Ok(root.to_string())
}

fn tree(text: &str) -> Result<CstRootNode> {
    CstRootNode::parse(text, &OPTIONS).map_err(|error| Error::Syntax {
        language: "JSON",
        line: error.line_display(),
        cause: error.kind().to_string(),
    })
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(name, value)| (name.clone(), input(value))).collect())
        }
    }
}

//! JSON with comments and trailing commas.

use anyhow::{Context as _, Result};
use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstRootNode},
};
use serde_json::{Value, json};

use super::syntax::Syntax;

/// No client reads the rest of JSON5, so a file that needs it is broken.
const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_bare_decimal_point_numbers: false,
    allow_extended_string_escapes: false,
    allow_hexadecimal_numbers: false,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_non_finite_numbers: false,
    allow_single_quoted_strings: false,
    allow_unary_plus_numbers: false,
};

pub(super) struct Jsonc;

impl Syntax for Jsonc {
    fn read(&self, text: &str) -> Result<Value> {
        let Some(node) = parse(text)?.value() else { return Ok(json!({})) };
        node.to_serde_value().context("it is not valid JSON")
    }

    fn set(
        &self,
        text: &str,
        parents: &[&str],
        key: &str,
        value: Option<&Value>,
    ) -> Result<String> {
        let root = parse(text)?;
        let top = root.object_value_or_set();
        let object = parents.iter().fold(top, |object, key| object.object_value_or_set(key));
        match (object.get(key), value.map(input)) {
            (Some(property), Some(value)) => property.set_value(value),
            (Some(property), None) => property.remove(),
            (None, Some(value)) => drop(object.append(key, value)),
            (None, None) => {}
        }
        Ok(root.to_string())
    }
}

fn parse(text: &str) -> Result<CstRootNode> {
    CstRootNode::parse(text, &OPTIONS).context("it is not valid JSON")
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => CstInputValue::Object(
            members.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}

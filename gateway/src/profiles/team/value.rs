//! Readers of single values.

use std::str::FromStr;

use scrubjay_core::{Error, text::preview, time};
use scrubjay_proto::{convert, json};
use serde_json::Value;

use super::fault::Flaw;

type Result<T> = std::result::Result<T, Flaw>;

pub(super) fn string(value: Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text),
        other => Err(mismatch("string_type", "a string", &other)),
    }
}

/// Text that is not blank.
pub(super) fn text(most_chars: usize) -> impl Fn(Value) -> Result<String> {
    move |value| match string(value)? {
        text if text.trim().is_empty() => Err(Flaw("string_too_short", "it is empty".to_owned())),
        text if text.chars().count() > most_chars => {
            Err(Flaw("string_too_long", format!("the limit is {most_chars} characters")))
        }
        text => Ok(text),
    }
}

pub(super) fn id<Id: FromStr<Err = Error>>(value: Value) -> Result<Id> {
    string(value)?.parse().map_err(|error: Error| Flaw("string_pattern_mismatch", error.message))
}

pub(super) fn one_of(words: &[&str]) -> impl Fn(Value) -> Result<String> {
    move |value| {
        let given = string(value)?;
        let found = words.iter().find(|word| word.eq_ignore_ascii_case(given.trim()));
        found.map(|&word| word.to_owned()).ok_or_else(|| {
            Flaw("enum", format!("{:?} is not one of {}", preview(&given, 60), words.join(", ")))
        })
    }
}

pub(super) fn flag(value: Value) -> Result<bool> {
    let spelling = value.as_str().map_or_else(|| value.to_string(), str::to_ascii_lowercase);
    match spelling.trim() {
        "true" | "1" | "yes" | "on" => Ok(true),
        "false" | "0" | "no" | "off" => Ok(false),
        _ => Err(mismatch("bool_parsing", "true or false", &value)),
    }
}

pub(super) fn count(most: usize) -> impl Fn(Value) -> Result<usize> {
    move |value| {
        let whole = number(&value).filter(|number| number.fract() == 0.0);
        let whole = whole.ok_or_else(|| mismatch("int_parsing", "a whole number", &value))?;
        Ok(between(1.0, most as f64, whole)? as usize)
    }
}

pub(super) fn fraction(value: Value) -> Result<f64> {
    between(0.0, 1.0, number(&value).ok_or_else(|| mismatch("float_parsing", "a number", &value))?)
}

pub(super) fn time(value: Value) -> Result<prost_types::Timestamp> {
    let time =
        time::parse(&string(value)?).map_err(|error| Flaw("datetime_parsing", error.message));
    time.map(convert::timestamp)
}

pub(super) fn list<Item>(
    most: usize,
    read: impl Fn(Value) -> Result<Item>,
) -> impl Fn(Value) -> Result<Vec<Item>> {
    move |value| {
        let items = json::listed(value).map_err(|error| Flaw("list_type", error.message))?;
        if items.len() > most {
            return Err(Flaw("too_long", format!("the limit is {most} items")));
        }
        let in_item = |index, Flaw(kind, message)| Flaw(kind, format!("item {index}: {message}"));
        let items = items.into_iter().enumerate();
        items.map(|(index, item)| read(item).map_err(|flaw| in_item(index, flaw))).collect()
    }
}

pub(super) fn mismatch(kind: &'static str, wanted: &str, found: &Value) -> Flaw {
    Flaw(kind, json::mismatch(wanted, found).message)
}

fn number(value: &Value) -> Option<f64> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    number.filter(|number| number.is_finite())
}

fn between(least: f64, most: f64, number: f64) -> Result<f64> {
    if (least..=most).contains(&number) {
        return Ok(number);
    }
    let kind = if number < least { "greater_than_equal" } else { "less_than_equal" };
    Err(Flaw(kind, format!("it must be from {least} to {most}")))
}

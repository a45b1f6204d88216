//! From a row of named values to a memory.

mod columns;

use jiff::Timestamp;
use scrubjay_core::{Error, Kind, Result, lifecycle::MemoryType};
use scrubjay_proto::{json, v1::Memory};
use serde_json::{Map, Value, json};
use uuid::Uuid;

pub(crate) use self::columns::Column;
use self::columns::Sort;
use crate::sink::plain_memory;

/// The field of a value that is not kept, even as metadata.
const DROPPED: &str = "";

/// `read_time` is given a column's name and one of its values.
pub(crate) fn read(
    record: Value,
    mut read_time: impl FnMut(&str, &str) -> Result<Timestamp>,
) -> Result<Memory> {
    let Value::Object(record) = record else { return Err(json::mismatch("an object", &record)) };
    let Memory { importance, confidence, .. } = plain_memory(String::new());
    let mut memory = json!({"importance": importance, "confidence": confidence});
    let mut metadata = Map::new();
    let columns = Column::assign(record.keys());
    if !columns.iter().flatten().any(|column| column.is_content()) {
        return Err(Error::invalid("it has no `content`, `text` or `memory`"));
    }
    for ((name, value), column) in record.into_iter().zip(columns) {
        if value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty()) {
            continue;
        }
        let placed = column.map(|column| place(column, &value, |text| read_time(&name, text)));
        match placed.transpose().map_err(|error| error.at(name.escape_debug()))?.flatten() {
            Some((DROPPED, _)) => {}
            Some(("metadata", Value::Object(members))) => metadata.extend(members),
            Some((field, value)) => set(&mut memory, field, value),
            None => _ = metadata.insert(name.trim().to_owned(), value),
        }
    }
    let mut memory: Memory = json::from_value(memory)?;
    let given = metadata.into_iter().filter(|(_, value)| !value.is_null());
    memory.metadata =
        given.map(|(name, value)| (name, json::as_text(&value).trim().to_owned())).collect();
    Ok(memory)
}

/// The field that a value belongs in, and its form there. Nothing if it is only metadata.
fn place(
    column: &Column,
    value: &Value,
    mut read_time: impl FnMut(&str) -> Result<Timestamp>,
) -> Result<Option<(&'static str, Value)>> {
    let whole = json::as_text(value);
    let (field, trimmed) = (column.field, whole.trim());
    let word = || trimmed.to_lowercase();
    let is_absent = || ["null", "none", "n/a", "na", "nan", "-", "\\n"].contains(&word().as_str());
    let value = match column.sort {
        Sort::Ignored => Value::Null,
        Sort::Text if value.is_object() || value.is_array() => {
            return Err(json::mismatch("text", value));
        }
        Sort::Text => trimmed.into(),
        _ if is_absent() => return Ok(Some((DROPPED, Value::Null))),
        Sort::Time => read_time(trimmed)?.to_string().into(),
        Sort::Number => number(trimmed).ok_or_else(|| json::mismatch("a number", value))?.into(),
        Sort::Flag => flag(&word()).ok_or_else(|| json::mismatch("yes or no", value))?.into(),
        Sort::List => list(value).into(),
        Sort::Nested => return Ok(nested(field, value)),
        Sort::Source => {
            return Ok(nested(field, value).or_else(|| Some(("source.uri", trimmed.into()))));
        }
        // A row number would pass for the same memory in the next file.
        Sort::Id => {
            return Ok(Uuid::try_parse(trimmed).ok().map(|id| (field, id.to_string().into())));
        }
        Sort::Type if word().parse::<Kind>().is_ok() => return Ok(Some(("kind", word().into()))),
        Sort::Type if word().parse::<MemoryType>().is_ok() => {
            return Ok(Some(("facets.memory_type", word().into())));
        }
        Sort::State if ["active", "archived"].contains(&word().as_str()) => word().into(),
        Sort::Type | Sort::State => return Ok(None),
        Sort::Archived => match flag(&word()).ok_or_else(|| json::mismatch("yes or no", value))? {
            true => "archived".into(),
            false => return Ok(Some((DROPPED, Value::Null))),
        },
    };
    Ok(Some((field, value)))
}

/// A structured field as our API writes it, which in a table is JSON in a cell.
fn nested(field: &'static str, value: &Value) -> Option<(&'static str, Value)> {
    let value =
        value.as_str().map_or(Some(value.clone()), |text| serde_json::from_str(text).ok())?;
    let fits = match field {
        "metadata" => value.is_object(),
        _ => json::from_value::<Memory>(json!({field: value})).is_ok(),
    };
    fits.then_some((field, value))
}

/// Sets a dotted field. An object joins what other columns have put there.
fn set(memory: &mut Value, field: &str, value: Value) {
    match (field.split('.').fold(memory, |parent, name| &mut parent[name]), value) {
        (Value::Object(held), Value::Object(members)) => {
            held.extend(members.into_iter().filter(|(_, value)| value != ""));
        }
        (_, Value::Null) => {}
        (slot, value) => *slot = value,
    }
}

fn number(text: &str) -> Option<f64> {
    let (digits, scale) = text.strip_suffix('%').map_or((text, 1.0), |digits| (digits, 100.0));
    let number: f64 = digits.trim().replace(',', ".").parse().ok()?;
    number.is_finite().then_some(number / scale)
}

fn flag(word: &str) -> Option<bool> {
    match word {
        "true" | "t" | "yes" | "y" | "1" | "x" => Some(true),
        "false" | "f" | "no" | "n" | "0" => Some(false),
        _ => None,
    }
}

fn list(value: &Value) -> Vec<String> {
    let whole = json::as_text(value);
    if let Ok(items) = serde_json::from_str::<Vec<Value>>(&whole) {
        return items.iter().filter(|item| !item.is_null()).map(json::as_text).collect();
    }
    // Python prints a list as ['a', 'b'].
    let bracketed = whole.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let quotes: &[char] = if bracketed.is_some() { &['\'', '"'] } else { &[] };
    let items = bracketed.unwrap_or(&whole).split([',', ';', '|', '\n']);
    let items = items.map(|item| item.trim().trim_matches(quotes).to_owned());
    items.filter(|item| !item.is_empty()).collect()
}

//! Streams the records out of JSON Lines, a JSON array, or an object that holds arrays.

use std::{
    cell::Cell,
    fmt,
    io::{self, Read},
};

use scrubjay_core::{Error, Result};
use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Deserializer, Map, Value, error::Category};

use crate::{Place, input::Input};

/// Takes a record's place, the name of the list that holds it (or nothing), and the record.
type Each<'a> = dyn FnMut(Place, &str, Result<Value>) -> Result<()> + 'a;

/// What the start of a file shows.
#[derive(Default)]
pub(crate) struct Opening {
    /// One of the lists that were asked for.
    pub(crate) list: Option<String>,
    pub(crate) record: Value,
}

pub(crate) fn opening(input: &Input, lists: &[&str]) -> Opening {
    let mut opening = Opening::default();
    let above =
        input.head.split_inclusive('\n').take_while(|line| !line.trim().starts_with(['{', '[']));
    let head = &input.head.as_bytes()[above.map(str::len).sum()..];
    // It ends at the first record, or where the head was cut off.
    _ = walk(input, head, lists, &mut |_, list, record| {
        opening = Opening { list: (!list.is_empty()).then(|| list.to_owned()), record: record? };
        Err(Error::invalid("one is enough"))
    });
    opening
}

/// Calls `each` with every record. An object with one of `lists` holds records, and is not one.
pub(crate) fn records(input: &Input, lists: &[&str], each: &mut Each) -> Result<()> {
    let mut lines = input.head.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = lines.next().unwrap_or_default();
    // A first line that is broken does not make the others one document.
    let is_lines = parse(first).is_ok() || lines.next().is_some_and(|line| parse(line).is_ok());
    let is_document = first.starts_with('[')
        || (first.starts_with('{') && !is_lines)
        || opening(input, lists).list.is_some();
    if is_document {
        return walk(input, input.text()?, lists, each);
    }
    input.lines(|place, line| match parse(line) {
        Ok(record)
            if lists.iter().any(|&list| record[list] == Value::Array(Vec::new()))
                && is_bare(&record) =>
        {
            Ok(())
        }
        record => each(place, "", record),
    })
}

pub(crate) fn parse(line: &str) -> Result<Value> {
    serde_json::from_str(line).map_err(|error| Error::invalid(malformed(&error)))
}

/// Reads a record of a fixed shape. An error names the field, and quotes nothing.
pub(crate) fn shaped<Shape: DeserializeOwned>(value: Value) -> Result<Shape> {
    serde_path_to_error::deserialize(value).map_err(|error| match error.inner().to_string() {
        missing if missing.starts_with("missing field") => Error::invalid(missing),
        _ if error.path().iter().len() == 0 => Error::invalid("it is not a JSON object"),
        _ => Error::invalid(format!("`{}` has a value that it cannot have", error.path())),
    })
}

fn malformed(error: &serde_json::Error) -> String {
    match error.classify() {
        Category::Eof => "the JSON is cut short".to_owned(),
        Category::Syntax => format!("it is not JSON, from column {}", error.column()),
        Category::Data => "expected a JSON object or array".to_owned(),
        Category::Io => error.to_string(),
    }
}

/// Whether it holds no text, as the reply to a search that found nothing.
fn is_bare(record: &Value) -> bool {
    record.as_object().is_some_and(|members| !members.values().any(Value::is_string))
}

fn walk(input: &Input, text: impl Read, lists: &[&str], each: &mut Each) -> Result<()> {
    let line = Cell::new(1);
    let mut walk = Walk { input, line: &line, lists, each, list: String::new(), stopped: None };
    let mut documents = Deserializer::from_reader(CountingLines { text, line: &line });
    // Pages of results are often saved one after another.
    while documents.end().is_err() {
        if let Err(error) = (&mut walk).deserialize(&mut documents) {
            return Err(walk
                .stopped
                .unwrap_or_else(|| input.place(line.get()).fault(malformed(&error))));
        }
    }
    Ok(())
}

struct Walk<'a, 'b> {
    input: &'a Input,
    line: &'a Cell<u64>,
    lists: &'a [&'a str],
    each: &'a mut Each<'b>,
    list: String,
    /// The error of `each`, which serde has no way to carry.
    stopped: Option<Error>,
}

impl Walk<'_, '_> {
    fn emit<E: de::Error>(&mut self, line: u64, record: Value) -> Result<(), E> {
        (self.each)(self.input.place(line), &self.list, Ok(record)).map_err(|error| {
            self.stopped = Some(error);
            E::custom("stopped")
        })
    }
}

impl<'de> DeserializeSeed<'de> for &mut Walk<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Walk<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object or an array")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some((line, record)) = items.next_element_seed(Placed(self.line))? {
            self.emit(line, record)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let (line, mut record, mut holds_lists) = (self.line.get(), Map::new(), false);
        while let Some(name) = members.next_key::<String>()? {
            let is_memory =
                ["content", "text", "memory"].iter().any(|&key| record.contains_key(key));
            if !is_memory && self.lists.contains(&name.as_str()) {
                (self.list, holds_lists) = (name, true);
                members.next_value_seed(&mut *self)?;
                self.list.clear();
            } else {
                record.insert(name, members.next_value()?);
            }
        }
        if holds_lists { Ok(()) } else { self.emit(line, record.into()) }
    }
}

/// Reads a value, with the line on which it begins.
struct Placed<'a>(&'a Cell<u64>);

impl<'de> DeserializeSeed<'de> for Placed<'_> {
    type Value = (u64, Value);

    fn deserialize<D: de::Deserializer<'de>>(self, value: D) -> Result<Self::Value, D::Error> {
        Ok((self.0.get(), de::Deserialize::deserialize(value)?))
    }
}

/// The parser reads a byte at a time, so this count is where it stands.
struct CountingLines<'a, Text> {
    text: Text,
    line: &'a Cell<u64>,
}

impl<Text: Read> Read for CountingLines<'_, Text> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.text.read(buffer)?;
        let ends = buffer[..read].iter().filter(|&&byte| byte == b'\n').count();
        self.line.set(self.line.get() + ends as u64);
        Ok(read)
    }
}

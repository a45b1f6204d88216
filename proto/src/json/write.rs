//! Writes a message straight to a serializer, with no JSON tree in between.

use std::collections::BTreeMap;

use jiff::Timestamp;
use prost_reflect::{DynamicMessage, FieldDescriptor, ReflectMessage as _, Value};
use serde::{
    Serialize, Serializer,
    ser::{Error as _, SerializeMap as _},
};

use super::shape::{self, Shape};

pub(super) struct Object<'a>(pub(super) &'a DynamicMessage);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let descriptor = self.0.descriptor();
        if shape::is_time(&descriptor) {
            return time(self.0).serialize(serializer);
        }
        let mut object = serializer.serialize_map(Some(descriptor.fields().len()))?;
        for field in descriptor.fields() {
            let given = !field.supports_presence() || self.0.has_field(&field);
            let value = given.then(|| self.0.get_field(&field));
            let value = value.as_deref().map(|value| Field { field: &field, value });
            object.serialize_entry(field.name(), &value)?;
        }
        object.end()
    }
}

struct Field<'a> {
    field: &'a FieldDescriptor,
    value: &'a Value,
}

impl Serialize for Field<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let part = |value| Field { field: self.field, value };
        match self.value {
            Value::String(text) => serializer.serialize_str(text),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::I32(integer) => serializer.serialize_i32(*integer),
            Value::I64(integer) => serializer.serialize_i64(*integer),
            Value::F64(number) => serializer.serialize_f64(*number),
            Value::EnumNumber(number) => choice(self.field, *number).serialize(serializer),
            Value::Message(message) => Object(message).serialize(serializer),
            Value::List(items) => serializer.collect_seq(items.iter().map(part)),
            Value::Map(entries) => {
                let named = entries.iter().filter_map(|(key, value)| Some((key.as_str()?, value)));
                let sorted = BTreeMap::from_iter(named);
                serializer.collect_map(sorted.into_iter().map(|(key, value)| (key, part(value))))
            }
            _ => Err(S::Error::custom(format!("{} has no JSON form", self.field.full_name()))),
        }
    }
}

/// Nothing for "not given", and for a value that only a newer server knows.
fn choice(field: &FieldDescriptor, number: i32) -> Option<String> {
    let Shape::Choice(enumeration) = Shape::of(field) else { return None };
    enumeration.get_value(number).filter(|_| number != 0).map(|value| shape::choice_name(&value))
}

fn time(message: &DynamicMessage) -> Option<Timestamp> {
    let seconds = message.get_field_by_number(1)?.as_i64()?;
    let nanos = message.get_field_by_number(2)?.as_i32()?;
    Timestamp::new(seconds, nanos).ok()
}

//! The JSON form of the API's messages, driven by their descriptors.
//!
//! It differs from Protobuf's own mapping where people would trip: names stay in snake_case,
//! enumerations are lower case without their prefix, and zeros are written out.

mod query;
mod read;
pub mod shape;
#[cfg(test)]
mod tests;
mod write;

use prost::{Message, Name};
use prost_reflect::{DynamicMessage, MessageDescriptor};
use scrubjay_core::{Error, Result};
use serde_json::Value;

pub use read::{check_size, listed, mismatch, unknown_field};

pub fn to_value<M: Message + Name>(message: &M) -> Value {
    serde_json::to_value(write::Object(&reflect(message))).expect("every key is a string")
}

pub fn to_string<M: Message + Name>(message: &M) -> String {
    serde_json::to_string(&write::Object(&reflect(message))).expect("every key is a string")
}

/// Reads a message, in which null means "not given". An error names the path to the field.
pub fn from_value<M: Message + Name + Default>(value: Value) -> Result<M> {
    read_as(&shape::of::<M>(), value)?.transcode_to().map_err(Error::internal)
}

/// The same for a message that is known only by its descriptor.
pub fn read_as(descriptor: &MessageDescriptor, value: Value) -> Result<DynamicMessage> {
    read::message(descriptor, value)
}

/// Reads a message from a decoded query string. A list is repeated or separated by commas.
pub fn from_pairs<M: Message + Name + Default>(
    pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
) -> Result<M> {
    from_value(query::object(&shape::of::<M>(), pairs)?)
}

/// A string as it is, and any other value as JSON.
pub fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn reflect<M: Message + Name>(message: &M) -> DynamicMessage {
    let mut dynamic = DynamicMessage::new(shape::of::<M>());
    dynamic.transcode_from(message).expect("the type was generated from this descriptor");
    dynamic
}

//! What the descriptors say about the JSON form, for its readers, writers and schemas.

use std::sync::LazyLock;

use prost::Name;
use prost_reflect::{
    DescriptorPool, EnumDescriptor, EnumValueDescriptor, FieldDescriptor, Kind, MessageDescriptor,
    ServiceDescriptor,
};

use crate::DESCRIPTORS;

static POOL: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(DESCRIPTORS).expect("the build checked them"));

/// The JSON type of one value. The API uses no other Protobuf types, and a test holds it to that.
#[derive(Debug)]
pub enum Shape {
    Text,
    Flag,
    Integer,
    Number,
    Time,
    Choice(EnumDescriptor),
    Object(MessageDescriptor),
}

impl Shape {
    /// The shape of a field's value, or of each value in its list or map.
    pub fn of(field: &FieldDescriptor) -> Self {
        match field.kind() {
            Kind::String => Self::Text,
            Kind::Bool => Self::Flag,
            // Only replies have the longer kind, for sizes, which a JSON number holds exactly.
            Kind::Int32 | Kind::Int64 => Self::Integer,
            Kind::Double => Self::Number,
            Kind::Enum(choices) => Self::Choice(choices),
            Kind::Message(entry) if entry.is_map_entry() => {
                Self::of(&entry.map_entry_value_field())
            }
            Kind::Message(message) if is_time(&message) => Self::Time,
            Kind::Message(message) => Self::Object(message),
            other => unreachable!("{} is {other:?}, which has no JSON form", field.full_name()),
        }
    }
}

/// The descriptor of one of this crate's messages.
pub fn of<M: Name>() -> MessageDescriptor {
    POOL.get_message_by_name(&M::full_name()).expect("the message belongs to this crate")
}

/// The services that callers outside may use.
pub fn public_services() -> impl Iterator<Item = ServiceDescriptor> {
    POOL.services().filter(|service| service.package_name() == "scrubjay.v1")
}

/// The values that a caller may name, which leaves out zero.
pub fn choices(enumeration: &EnumDescriptor) -> impl Iterator<Item = (String, i32)> {
    let given = enumeration.values().filter(|value| value.number() != 0);
    given.map(|value| (choice_name(&value), value.number()))
}

pub(super) fn choice_name(value: &EnumValueDescriptor) -> String {
    // The prefix is the enumeration's name with an underscore after each word.
    let type_name = value.parent_enum().name();
    let prefix = type_name.len() + type_name.bytes().filter(u8::is_ascii_uppercase).count();
    value.name().get(prefix..).unwrap_or(value.name()).to_ascii_lowercase()
}

pub(super) fn is_time(message: &MessageDescriptor) -> bool {
    message.full_name() == "google.protobuf.Timestamp"
}

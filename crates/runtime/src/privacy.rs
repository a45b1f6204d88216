//! The privacy filter's place: between a request and its handler, in every service.
//!
//! It reads a request by its descriptor, so a new call or field is covered as soon as it is declared.

use std::{
    collections::{BTreeMap, HashMap},
    fmt::Write as _,
    str,
};

use prost::{
    Name,
    encoding::{self, DecodeContext, WireType},
};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};
use scrubjay_core::{Error, Result};
use scrubjay_privacy::{Found, Redacted, redact, redact_value};
use scrubjay_proto::{convert, json::shape, v1::Redaction};

use crate::blocking;

/// A larger request would hold up the other calls on its thread.
const INLINE_BYTES: usize = 64 << 10;

/// The request without its secrets, and what they were.
pub(crate) async fn filter<Request: Name + Default>(
    request: Request,
) -> Result<(Request, Vec<Redaction>)> {
    let (descriptor, bytes) = (shape::of::<Request>(), request.encode_to_vec());
    let is_small = bytes.len() <= INLINE_BYTES;
    let run = move || {
        let mut walk = Walk::default();
        walk.message(&descriptor, &bytes).map(|rewritten| (rewritten, walk.found))
    };
    let (Some(rewritten), found) = (if is_small { run() } else { blocking(run).await? })? else {
        return Ok((request, Vec::new()));
    };
    drop(request);
    let redactions = found.iter().flat_map(|(field, found)| redactions(field, found)).collect();
    Ok((Request::decode(&*rewritten).map_err(Error::internal)?, redactions))
}

/// Adds to the reply's `redactions`, if it has such a field.
pub(crate) fn report<Reply: Name>(mut reply: Reply, redactions: &[Redaction]) -> Result<Reply> {
    if !redactions.is_empty()
        && let Some(field) = shape::of::<Reply>().get_field_by_name("redactions")
    {
        let mut bytes = Vec::new();
        encoding::message::encode_repeated(field.number(), redactions, &mut bytes);
        reply.merge(&*bytes).map_err(Error::internal)?;
    }
    Ok(reply)
}

/// What was found in one field, as a reply gives it.
pub fn redactions(field: &str, found: &Found) -> Vec<Redaction> {
    let redaction = |(kind, &count): (&scrubjay_privacy::Kind, &usize)| Redaction {
        field: field.to_owned(),
        kind: kind.to_string(),
        count: convert::count(count),
    };
    found.iter().map(redaction).collect()
}

/// A page token has to come back as it was given, and a file is not text until it is decoded.
fn is_opaque(field: &FieldDescriptor) -> bool {
    field.name() == "page_token" || field.name().ends_with("base64")
}

fn is_id(field: &FieldDescriptor) -> bool {
    field.name() == "depends_on" || matches!(field.name().rsplit('_').next(), Some("id" | "ids"))
}

/// An id cannot be changed, so one that holds a credential is refused. Any long number may pass for
/// a card's.
fn check_id(field: &str, id: &str) -> Result<()> {
    use scrubjay_privacy::Kind::{Iban, PaymentCard};
    match redact(id).found.into_keys().find(|kind| !matches!(kind, Iban | PaymentCard)) {
        Some(kind) => {
            Err(Error::invalid(format!("{field} holds a secret: {kind}")).because("invalid_id"))
        }
        None => Ok(()),
    }
}

/// One pass over a request's encoding. Each step gives new bytes only if it has found something.
#[derive(Default)]
struct Walk {
    /// The fields that lead here, each with its place if it is in a list of messages.
    path: Vec<(FieldDescriptor, Option<usize>)>,
    found: BTreeMap<String, Found>,
    /// How often each key of each map has come out of the filter.
    keys: HashMap<(String, String), usize>,
}

impl Walk {
    fn message(&mut self, message: &MessageDescriptor, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        let (mut rewritten, mut copied, mut rest) = (Vec::new(), 0, bytes);
        let (mut previous, mut index, mut key) = (0, 0, "");
        while !rest.is_empty() {
            let start = bytes.len() - rest.len();
            let (number, value) = next_field(&mut rest).map_err(Error::internal)?;
            // The items of a list are encoded one after another.
            (previous, index) = (number, if number == previous { index + 1 } else { 0 });
            let (Some(value), Some(field)) = (value, message.get_field(number)) else { continue };
            let kind = field.kind();
            let place = (field.is_list() && kind.as_message().is_some()).then_some(index);
            let is_key = message.is_map_entry() && number == 1;
            self.path.push((field.clone(), place));
            let changed = match kind {
                Kind::Message(inner) => self.message(&inner, value)?,
                Kind::String if is_id(&field) => {
                    check_id(field.name(), str::from_utf8(value).map_err(Error::internal)?)?;
                    None
                }
                Kind::String if !is_opaque(&field) => {
                    let text = str::from_utf8(value).map_err(Error::internal)?;
                    let changed = self.text(key, text);
                    key = if is_key { text } else { "" };
                    changed.map(|text| if is_key { self.unique(text) } else { text }.into_bytes())
                }
                _ => None,
            };
            self.path.pop();
            if let Some(changed) = changed {
                rewritten.extend_from_slice(&bytes[copied..start]);
                encoding::bytes::encode(number, &changed, &mut rewritten);
                copied = bytes.len() - rest.len();
            }
        }
        Ok((copied > 0).then(|| [&rewritten, &bytes[copied..]].concat()))
    }

    fn text(&mut self, key: &str, text: &str) -> Option<String> {
        let Redacted { text, found } = redact_value(key, text);
        if found.is_empty() {
            return None;
        }
        let counts = self.found.entry(self.field()).or_default();
        found.into_iter().for_each(|(kind, count)| *counts.entry(kind).or_default() += count);
        Some(text.into_owned())
    }

    /// Numbers keys that have become alike, or all but one of their values would be lost.
    fn unique(&mut self, key: String) -> String {
        let times = self.keys.entry((self.field(), key.clone())).or_default();
        *times += 1;
        if *times == 1 { key } else { format!("{key} {times}") }
    }

    /// Such as `memories[2].metadata`. It names no key of a map, since those are the caller's text.
    fn field(&self) -> String {
        let mut name = String::new();
        for (field, place) in
            self.path.iter().filter(|(field, _)| !field.parent_message().is_map_entry())
        {
            name.extend([if name.is_empty() { "" } else { "." }, field.name()]);
            if let Some(place) = place {
                _ = write!(name, "[{place}]");
            }
        }
        name
    }
}

/// Takes one field off the front. Gives its number, and its bytes if it is a string or a message.
fn next_field<'bytes>(
    rest: &mut &'bytes [u8],
) -> Result<(u32, Option<&'bytes [u8]>), prost::DecodeError> {
    let (number, wire_type) = encoding::decode_key(rest)?;
    let mut value = *rest;
    encoding::skip_field(wire_type, number, rest, DecodeContext::default())?;
    if wire_type != WireType::LengthDelimited {
        return Ok((number, None));
    }
    encoding::decode_varint(&mut value)?;
    Ok((number, Some(&value[..value.len() - rest.len()])))
}

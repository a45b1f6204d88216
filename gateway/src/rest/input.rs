//! Gathers a call's request from the path, and the query string or the body. Nothing is ignored.

use axum::{
    RequestExt as _,
    extract::{RawPathParams, Request},
    http::{Method, request::Parts},
};
use prost::Name;
use scrubjay_core::{Error, Result, text::preview};
use scrubjay_proto::json;
use serde_json::{Map, Value};
use url::form_urlencoded;

use crate::body;

/// The fields of an edit in which Protobuf cannot tell "empty" from "not given".
const CLEARABLE: [&str; 5] = ["tags", "metadata", "valid_from", "valid_to", "expires_at"];

pub(super) async fn read<Input: Name + Default>(mut request: Request) -> Result<Input> {
    let path: RawPathParams = request.extract_parts().await.map_err(Error::invalid)?;
    let (Parts { method, uri, .. }, body) = request.into_parts();
    let mut query = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    let mut members = parse(&body::read(body).await?)?;

    if !super::has_body(&method) {
        if let Some(name) = members.keys().next() {
            return Err(misplaced(name, "body", &method));
        }
        let path = path.iter().map(|(name, value)| (name.into(), value.into()));
        return json::from_pairs(Vec::from_iter(path.chain(query)));
    }
    if let Some((name, _)) = query.next() {
        return Err(misplaced(&name, "query string", &method));
    }
    for (name, value) in &path {
        let in_body = members.insert(name.to_owned(), value.into());
        if in_body.is_some_and(|in_body| !in_body.is_null() && in_body != value) {
            return Err(Error::invalid(format!("{name} differs between the path and the body")));
        }
    }
    if method == Method::PATCH {
        clear_emptied(&mut members)?;
    }
    json::from_value(members.into())
}

fn parse(body: &[u8]) -> Result<Map<String, Value>> {
    if body.trim_ascii().is_empty() {
        return Ok(Map::new());
    }
    body::object(body)
}

fn misplaced(name: &str, place: &str, method: &Method) -> Error {
    let name = preview(name, 60);
    let message = format!("unknown field `{}`: {method} takes no {place}", name.escape_debug());
    Error::invalid(message).because("unknown_field")
}

/// Moves each field that an edit gives as null, `[]` or `{}` into its `clear` list.
pub(crate) fn clear_emptied(edit: &mut Map<String, Value>) -> Result<()> {
    let given = edit.remove("clear").filter(|clear| !clear.is_null());
    let mut clear =
        given.map_or(Ok(Vec::new()), json::listed).map_err(|error| error.at("clear"))?;
    for name in CLEARABLE {
        let emptied = match (name, edit.get(name)) {
            (_, Some(Value::Null)) => true,
            ("tags", Some(tags)) => json::listed(tags.clone()).is_ok_and(|tags| tags.is_empty()),
            (_, value) => value.and_then(Value::as_object).is_some_and(Map::is_empty),
        };
        if emptied {
            edit.remove(name);
            clear.push(name.into());
        }
    }
    // Not every edit has such a list.
    if !clear.is_empty() {
        edit.insert("clear".to_owned(), clear.into());
    }
    Ok(())
}

//! The OpenAPI 3.1 document, made from the routes and the `.proto` files' own comments.

use axum::{Router, body::Bytes, http::header::CONTENT_TYPE, routing::get};
use itertools::Itertools as _;
use prost_reflect::{FieldDescriptor, FileDescriptor, MessageDescriptor};
use scrubjay_proto::json::shape::Shape;
use serde_json::{Map, Value, json};

use super::Route;
use crate::{problem, schema};

/// Opens the comment of a field that has to be given.
const REQUIRED: &str = "Required.";
/// In the comment of an enumeration that a reply may leave at zero, which JSON writes as null.
const UNSET: &str = "Unset ";

pub(crate) fn router(routes: &[Route]) -> Router {
    let reply = ([(CONTENT_TYPE, "application/json")], Bytes::from(document(routes).to_string()));
    Router::new().route("/openapi.json", get(move || std::future::ready(reply.clone())))
}

fn document(routes: &[Route]) -> Value {
    let mut components = Components(Map::from_iter([("Problem".to_owned(), problem_schema())]));
    let mut paths = json!({});
    for route in routes {
        paths[route.path][route.method.as_str().to_lowercase()] = components.operation(route);
    }
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Scrubjay",
            "summary": "Long-term memory for AI agents and the teams that run them.",
            "version": env!("CARGO_PKG_VERSION"),
        },
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": components.0,
        },
    })
}

/// The schemas that operations have referred to so far.
struct Components(Map<String, Value>);

impl Components {
    fn operation(&mut self, route: &Route) -> Value {
        let (call, input, output) = (&route.call, route.call.input(), route.call.output());
        let in_path =
            |field: &FieldDescriptor| route.path.contains(&format!("{{{}}}", field.name()));
        let has_body = super::has_body(&route.method);
        let (in_body, in_address): (Vec<_>, Vec<_>) =
            input.fields().partition(|field| has_body && !in_path(field));
        let parameters = in_address.iter().map(|field| parameter(field, in_path(field)));
        let mut operation = json!({
            "operationId": call.name(),
            "tags": [call.parent_service().name().trim_end_matches("Service")],
            "description": comment(&call.parent_file(), call.path()),
            "parameters": Value::from_iter(parameters),
            "responses": {
                "200": {
                    "description": comment(&output.parent_file(), output.path()),
                    "content": {"application/json": {"schema": self.refer(&output)}},
                },
                "default": {
                    "description": "The request was refused, or failed.",
                    "content": {problem::MEDIA_TYPE: {"schema": schema::reference("Problem")}},
                },
            },
        });
        if !in_body.is_empty() {
            let whole = in_address.is_empty();
            let body = if whole { self.refer(&input) } else { self.object(&input, &in_body) };
            operation["requestBody"] =
                json!({"required": true, "content": {"application/json": {"schema": body}}});
        }
        operation
    }

    fn refer(&mut self, message: &MessageDescriptor) -> Value {
        let name = message.name();
        if !self.0.contains_key(name) {
            // Holding the place first lets a message contain itself.
            self.0.insert(name.to_owned(), Value::Null);
            self.0[name] = self.object(message, &Vec::from_iter(message.fields()));
        }
        schema::reference(name)
    }

    fn object(&mut self, message: &MessageDescriptor, fields: &[FieldDescriptor]) -> Value {
        let required = fields.iter().filter(|field| describe(field).starts_with(REQUIRED));
        let properties = fields.iter().map(|field| (field.name(), self.property(field)));
        json!({
            "type": "object",
            "description": comment(&message.parent_file(), message.path()),
            "properties": Value::from_iter(properties),
            "required": Value::from_iter(required.map(FieldDescriptor::name)),
        })
    }

    fn property(&mut self, field: &FieldDescriptor) -> Value {
        if let Shape::Object(message) = Shape::of(field) {
            self.refer(&message);
        }
        let (mut property, description) = (typed(field), describe(field));
        if field.supports_presence() || description.contains(UNSET) {
            property = json!({"anyOf": [property, {"type": "null"}]});
        }
        property["description"] = description.into();
        property
    }
}

fn parameter(field: &FieldDescriptor, in_path: bool) -> Value {
    let description = describe(field);
    json!({
        "name": field.name(),
        "in": if in_path { "path" } else { "query" },
        "required": in_path || description.starts_with(REQUIRED),
        "description": description,
        "schema": typed(field),
    })
}

fn typed(field: &FieldDescriptor) -> Value {
    let mut typed = schema::of(field);
    if matches!(Shape::of(field), Shape::Time) {
        typed["format"] = "date-time".into();
    }
    typed
}

fn describe(field: &FieldDescriptor) -> String {
    comment(&field.parent_file(), field.path())
}

fn comment(file: &FileDescriptor, path: &[i32]) -> String {
    let source = file.file_descriptor_proto().source_code_info.iter();
    let found = source.flat_map(|source| &source.location).find(|location| location.path == path);
    found.map_or("", |location| location.leading_comments()).split_whitespace().join(" ")
}

fn problem_schema() -> Value {
    json!({
        "type": "object",
        "description": "An RFC 9457 problem document.",
        "properties": {
            "type": {"type": "string"},
            "title": {"type": "string"},
            "status": {"type": "integer"},
            "detail": {"type": "string", "description": "The cause, for a person to read."},
            "reason": {"type": "string", "description": "A stable name for programs to match."},
        },
        "required": ["type", "title", "status", "detail", "reason"],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn members(value: &Value) -> Vec<(&String, &Value)> {
        match value {
            Value::Object(object) => {
                object.iter().chain(object.values().flat_map(members)).collect()
            }
            Value::Array(items) => items.iter().flat_map(members).collect(),
            _ => Vec::new(),
        }
    }

    #[test]
    fn references_resolve_and_everything_is_described() {
        let document = document(&crate::api::routes());
        for (name, value) in members(&document) {
            match (name.as_str(), value.as_str()) {
                ("$ref", Some(target)) => {
                    assert!(
                        document.pointer(&target[1..]).is_some_and(Value::is_object),
                        "{target}"
                    );
                }
                ("description", Some(text)) => assert_ne!(text, ""),
                _ => {}
            }
        }
    }

    #[test]
    fn only_an_enumeration_that_may_be_unset_admits_null() {
        let schemas = &document(&crate::api::routes())["components"]["schemas"];
        for (message, field, admits_null) in [
            ("Details", "status", true),
            ("KnowledgeBase", "source_type", true),
            ("Token", "role", true),
            ("Memory", "kind", false),
        ] {
            let other_type = &schemas[message]["properties"][field]["anyOf"][1]["type"];
            assert_eq!(other_type == "null", admits_null, "{message}.{field}");
        }
    }

    #[test]
    fn each_field_is_documented_where_it_travels() {
        let document = document(&crate::api::routes());
        let schemas = &document["components"]["schemas"];
        assert_eq!(schemas["CreateMemoryRequest"]["required"], json!(["content"]));

        let edit = &document["paths"]["/v1/memories/{id}"]["patch"];
        let body = &edit["requestBody"]["content"]["application/json"]["schema"];
        assert_eq!(edit["parameters"][0]["in"], "path");
        assert!(body["properties"]["id"].is_null() && body["properties"]["content"].is_object());

        let list = &document["paths"]["/v1/memories"]["get"];
        assert_eq!(list["parameters"][0]["in"], "query");
        assert!(list["requestBody"].is_null());
    }
}

//! Errors, in the forms that this API's clients expect.

use axum::{
    Json,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
};
use scrubjay_core::{Error, ErrorKind};
use serde_json::json;

use crate::{identity::bearer_token, problem};

pub(super) type Result<T, E = Fault> = std::result::Result<T, E>;

pub(super) enum Fault {
    /// A field is missing, or breaks a limit, a pattern or an enumeration.
    Field {
        place: &'static str,
        name: String,
        flaw: Flaw,
    },
    Other(Error),
}

/// What is wrong with a value: Pydantic's name for that, and a sentence.
pub(super) struct Flaw(pub(super) &'static str, pub(super) String);

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl Fault {
    pub(super) fn into_message(self) -> String {
        match self {
            Self::Field { name, flaw: Flaw(_, message), .. } => format!("{name}: {message}"),
            Self::Other(error) => problem::disclose(error).message,
        }
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        match self {
            Self::Field { place, name, flaw: Flaw(kind, message) } => {
                let location = if name.is_empty() { json!([place]) } else { json!([place, name]) };
                let detail = json!([{"type": kind, "loc": location, "msg": message}]);
                (StatusCode::UNPROCESSABLE_ENTITY, Json(json!({"detail": detail}))).into_response()
            }
            Self::Other(error) => {
                let advice = problem::advice(&error);
                let Error { kind, message, .. } = problem::disclose(error);
                let body = match kind {
                    ErrorKind::Internal => json!({"error": "Internal server error"}),
                    _ => json!({"detail": message}),
                };
                (problem::status_of(kind), advice, Json(body)).into_response()
            }
        }
    }
}

pub(super) fn refuse(headers: &HeaderMap, mut error: Error) -> Response {
    if error.kind == ErrorKind::Unauthenticated {
        let detail = match bearer_token(headers) {
            None => "Missing or invalid Authorization header",
            Some(token) if token.contains('.') && error.reason != "key_invalid" => {
                "Invalid or expired token"
            }
            Some(_) => "Invalid API key",
        };
        error.message = detail.to_owned();
    }
    Fault::Other(error).into_response()
}

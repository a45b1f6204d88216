//! Errors, with the statuses that this API's clients expect.

use axum::{
    Json,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
};
use scrubjay_core::{Error, ErrorKind};
use serde_json::json;

use crate::{identity::bearer_token, problem};

pub(super) struct Fault(Error);

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        let advice = problem::advice(&self.0);
        let Error { kind, message, .. } = problem::disclose(self.0);
        let status = match kind {
            ErrorKind::InvalidArgument => StatusCode::UNPROCESSABLE_ENTITY,
            other => problem::status_of(other),
        };
        (status, advice, Json(json!({"detail": message}))).into_response()
    }
}

/// Only a missing token is 401 here. A wrong one is 403.
pub(super) fn refuse(headers: &HeaderMap, mut error: Error) -> Response {
    if error.kind == ErrorKind::Unauthenticated && bearer_token(headers).is_some() {
        error.kind = ErrorKind::PermissionDenied;
    }
    Fault(error).into_response()
}

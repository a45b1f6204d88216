//! Errors as callers see them: RFC 9457 problem documents, or a status for a gRPC caller.

use axum::{
    body::Body,
    http::{
        HeaderMap, HeaderName, Method, StatusCode, Uri,
        header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE},
    },
    response::{IntoResponse, Response},
};
use scrubjay_core::{Error, ErrorKind, text::preview};
use scrubjay_proto::{from_status, to_status};
use serde_json::json;
use tonic::Status;

pub(crate) const MEDIA_TYPE: &str = "application/problem+json";

pub(crate) struct Problem {
    status: StatusCode,
    error: Error,
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self { status: status_of(error.kind), error: disclose(error) }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let Self { status, error } = self;
        let document = json!({
            "type": "about:blank",
            "title": status.canonical_reason(),
            "status": status.as_u16(),
            "detail": error.message,
            "reason": error.reason,
        });
        let content_type = [(CONTENT_TYPE, MEDIA_TYPE)];
        (status, advice(&error), content_type, document.to_string()).into_response()
    }
}

pub(crate) fn status_of(kind: ErrorKind) -> StatusCode {
    match kind {
        ErrorKind::InvalidArgument => StatusCode::BAD_REQUEST,
        ErrorKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        ErrorKind::Unauthenticated => StatusCode::UNAUTHORIZED,
        ErrorKind::PermissionDenied => StatusCode::FORBIDDEN,
        ErrorKind::NotFound => StatusCode::NOT_FOUND,
        ErrorKind::Conflict => StatusCode::CONFLICT,
        ErrorKind::Exhausted => StatusCode::TOO_MANY_REQUESTS,
        ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        ErrorKind::DeadlineExceeded => StatusCode::GATEWAY_TIMEOUT,
        ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// The header that tells a client what to do about an error, if there is one.
pub(crate) fn advice(error: &Error) -> Option<[(HeaderName, String); 1]> {
    match error.kind {
        ErrorKind::Unauthenticated => {
            Some([(WWW_AUTHENTICATE, "Bearer realm=\"scrubjay\"".into())])
        }
        ErrorKind::Unavailable | ErrorKind::Exhausted => {
            let seconds = error.retry_after.unwrap_or_default().as_secs_f64().ceil().max(1.0);
            Some([(RETRY_AFTER, seconds.to_string())])
        }
        _ => None,
    }
}

/// What a caller may know of an error. The conversion to a status is what hides internal faults.
pub(crate) fn disclose(error: Error) -> Error {
    from_status(to_status(error))
}

/// Puts an error in the form that a listener's clients expect.
pub(crate) type Refuse = fn(&HeaderMap, Error) -> Response;

/// The error in the form that the request's protocol has for it.
pub fn refuse(headers: &HeaderMap, error: Error) -> Response {
    if is_grpc(headers) {
        to_status(error).into_http::<Body>()
    } else {
        Problem::from(error).into_response()
    }
}

fn is_grpc(headers: &HeaderMap) -> bool {
    headers.get(CONTENT_TYPE).is_some_and(|value| value.as_bytes().starts_with(b"application/grpc"))
}

pub(crate) async fn no_route(uri: Uri, headers: HeaderMap) -> Response {
    let message = format!("nothing is served at {}", preview(uri.path(), 200));
    if is_grpc(&headers) {
        return Status::unimplemented(message).into_http::<Body>();
    }
    let message = format!("{message}; /openapi.json lists the routes");
    refuse(&headers, Error::new(ErrorKind::NotFound, message).because("unknown_route"))
}

pub(crate) async fn wrong_method(method: Method, uri: Uri) -> Problem {
    let message = format!("{} does not take {method}", preview(uri.path(), 200));
    let error = Error::invalid(message).because("method_not_allowed");
    Problem { status: StatusCode::METHOD_NOT_ALLOWED, error }
}

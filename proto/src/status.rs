//! The one conversion between [`Error`] and a gRPC status.

use std::collections::HashMap;

use scrubjay_core::{Error, ErrorKind, Result};
use tonic::{Code, Response, Status};
use tonic_types::{ErrorDetails, StatusExt as _};

const DOMAIN: &str = "scrubjay";

/// Carries the reason as `google.rpc.ErrorInfo`, and a pause as `google.rpc.RetryInfo`. An internal
/// fault is logged here and goes no further.
pub fn to_status(error: Error) -> Status {
    let code = match error.kind {
        ErrorKind::InvalidArgument => Code::InvalidArgument,
        ErrorKind::TooLarge => Code::OutOfRange,
        ErrorKind::Unauthenticated => Code::Unauthenticated,
        ErrorKind::PermissionDenied => Code::PermissionDenied,
        ErrorKind::NotFound => Code::NotFound,
        ErrorKind::Conflict => Code::Aborted,
        ErrorKind::Exhausted => Code::ResourceExhausted,
        ErrorKind::Unavailable => Code::Unavailable,
        ErrorKind::DeadlineExceeded => Code::DeadlineExceeded,
        ErrorKind::Internal => Code::Internal,
    };
    let message = if error.kind == ErrorKind::Internal {
        tracing::error!(%error, "internal fault");
        "the server failed; its log has the cause".to_owned()
    } else {
        error.message
    };
    let mut details = ErrorDetails::with_error_info(error.reason, DOMAIN, HashMap::new());
    if error.retry_after.is_some() {
        details.set_retry_info(error.retry_after);
    }
    Status::with_error_details(code, message, details)
}

pub fn from_status(status: Status) -> Error {
    let kind = match status.code() {
        Code::InvalidArgument => ErrorKind::InvalidArgument,
        Code::OutOfRange => ErrorKind::TooLarge,
        Code::Unauthenticated => ErrorKind::Unauthenticated,
        Code::PermissionDenied => ErrorKind::PermissionDenied,
        Code::NotFound => ErrorKind::NotFound,
        Code::Aborted => ErrorKind::Conflict,
        Code::ResourceExhausted => ErrorKind::Exhausted,
        Code::DeadlineExceeded => ErrorKind::DeadlineExceeded,
        // A connection that breaks in mid-call arrives as any of these.
        Code::Unavailable | Code::Cancelled | Code::Unknown => ErrorKind::Unavailable,
        _ if std::error::Error::source(&status).is_some() => ErrorKind::Unavailable,
        _ => ErrorKind::Internal,
    };
    let retry_after = status.get_details_retry_info().and_then(|info| info.retry_delay);
    let error = Error { retry_after, ..Error::new(kind, status.message()) };
    match status.get_details_error_info() {
        Some(info) => error.because(info.reason),
        None => error,
    }
}

/// What a service answered.
pub fn reply<Reply>(outcome: tonic::Result<Response<Reply>>) -> Result<Reply> {
    outcome.map(Response::into_inner).map_err(from_status)
}

//! Reading a JSON request's body, up to the limit and no further.

use axum::body::{Body, Bytes, HttpBody as _};
use http_body_util::{BodyExt as _, LengthLimitError, Limited};
use scrubjay_core::{Error, ErrorKind, Result, limits::REQUEST_BYTES};
use scrubjay_proto::json;
use serde_json::{Map, Value};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(crate) async fn read(body: Body) -> Result<Bytes> {
    read_up_to(body, REQUEST_BYTES).await
}

pub(crate) async fn read_up_to(body: Body, limit: usize) -> Result<Bytes> {
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large(limit));
    }
    let bytes = match Limited::new(body, limit).collect().await {
        Ok(collected) => collected.to_bytes(),
        Err(error) if error.is::<LengthLimitError>() => return Err(too_large(limit)),
        Err(error) => return Err(Error::invalid(format!("the body broke off: {error}"))),
    };
    json::check_size(&bytes)?;
    Ok(bytes.slice_ref(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes)))
}

pub(crate) fn object(body: &[u8]) -> Result<Map<String, Value>> {
    match serde_json::from_slice(body) {
        Ok(Value::Object(members)) => Ok(members),
        Ok(other) => Err(json::mismatch("an object", &other).at("the body")),
        Err(error) => {
            Err(Error::invalid(format!("the body is not JSON: {error}")).because("invalid_json"))
        }
    }
}

fn too_large(limit: usize) -> Error {
    let limit = match limit % (1 << 20) {
        0 => format!("{} MiB", limit >> 20),
        _ => format!("{limit} bytes"),
    };
    Error::new(ErrorKind::TooLarge, format!("the body is past the limit of {limit}"))
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;

    #[tokio::test]
    async fn a_body_with_no_end_is_refused() {
        let chunk = Ok::<_, Infallible>(Bytes::from(vec![b' '; 1 << 20]));
        let endless = Body::from_stream(futures::stream::repeat(chunk));
        assert_eq!(read(endless).await.unwrap_err().kind, ErrorKind::TooLarge);
    }
}

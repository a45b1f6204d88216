//! Waiting out a rate limit, so that a long import slows down and does not fail.

use std::time::Duration;

use http_body_util::{BodyExt as _, Full};
use scrubjay_proto::from_status;
use tokio::time::{Instant, sleep};
use tonic::{Status, body::Body};
use tower::ServiceExt as _;

use crate::Transport;

/// For one call, in all. It is far below a quota's pause, which is never waited out.
const PATIENCE: Duration = Duration::from_secs(20);

/// A call that a limit refused was never begun, so any is safe to send again.
pub(crate) fn paced(transport: Transport) -> Transport {
    Transport::new(tower::service_fn(move |request| call(transport.clone(), request)))
}

async fn call(
    transport: Transport,
    request: http::Request<Body>,
) -> Result<http::Response<Body>, Status> {
    let (head, body) = request.into_parts();
    let (message, give_up_at) = (body.collect().await?.to_bytes(), Instant::now() + PATIENCE);
    loop {
        let request =
            http::Request::from_parts(head.clone(), Body::new(Full::new(message.clone())));
        let response = transport.clone().oneshot(request).await?;
        let refusal = Status::from_header_map(response.headers()).map(from_status);
        match refusal
            .filter(|error| error.reason == "rate_limited")
            .and_then(|error| error.retry_after)
        {
            Some(pause) if Instant::now() + pause < give_up_at => sleep(pause).await,
            _ => return Ok(response),
        }
    }
}

//! What stands in front of every service, in this process or on the network.

use std::{panic::AssertUnwindSafe, time::Instant};

use futures::FutureExt as _;
use prost::Name;
use scrubjay_core::{Error, ErrorKind, Principal, Result, time, token::Signer};
use scrubjay_proto::to_status;
use tonic::{Code, Request, Response, Status, body::Body, service::Routes};
use tower::{BoxError, ServiceBuilder, ServiceExt as _};
use tracing::Instrument as _;

use crate::{Transport, deadline, limited, privacy, trace};

/// Carries the signed principal, and so marks a call as a service's and not a user's.
pub const PRINCIPAL_HEADER: &str = "scrubjay-principal";

/// Wraps a service's routes: measures calls, sheds those past `max_in_flight`, verifies the
/// principal, keeps the deadline and contains panics.
pub fn guard(routes: Routes, signer: Signer, max_in_flight: usize) -> Transport {
    let routes = routes.prepare();
    let limited = ServiceBuilder::new()
        .load_shed()
        .concurrency_limit(max_in_flight)
        .service_fn(move |request| serve(routes.clone(), signer.clone(), request));
    Transport::new(tower::service_fn(move |request: http::Request<Body>| {
        let limited = limited.clone();
        observe(request, |request| {
            limited.oneshot(request).map(|outcome| outcome.unwrap_or_else(refusal))
        })
    }))
}

/// An error that is not ours is the limit's.
fn refusal(error: BoxError) -> http::Response<Body> {
    to_status(error.downcast().map_or_else(|_| Error::overloaded(), |error| *error)).into_http()
}

async fn observe<Serving: Future<Output = http::Response<Body>>>(
    request: http::Request<Body>,
    serve: impl FnOnce(http::Request<Body>) -> Serving,
) -> Result<http::Response<Body>, Status> {
    // Anybody can send any path, and each name costs a series of metrics.
    let rpc = scrubjay_proto::rpc_at(request.uri().path()).unwrap_or("unknown");
    let started = Instant::now();
    let span = trace::serving(rpc, request.headers());
    let response = serve(request).instrument(span.clone()).await;
    // Only a failure has its status among the headers.
    let status = response.headers().get(Status::GRPC_STATUS);
    let code = status.map_or(Code::Ok, |status| Code::from_bytes(status.as_bytes()));
    trace::conclude(&span, code != Code::Ok);
    metrics::histogram!("scrubjay_rpc_seconds", "rpc" => rpc).record(started.elapsed());
    metrics::counter!("scrubjay_rpcs_total", "rpc" => rpc, "code" => format!("{code:?}"))
        .increment(1);
    Ok(response)
}

async fn serve(
    routes: Routes,
    signer: Signer,
    mut request: http::Request<Body>,
) -> Result<http::Response<Body>> {
    let token = request.headers().get(PRINCIPAL_HEADER).and_then(|value| value.to_str().ok());
    let mut principal = signer.verify(token.unwrap_or_default(), time::now()).map_err(|_| {
        Error::new(
            ErrorKind::Unauthenticated,
            "the call has no principal signed with the internal key",
        )
        .because("principal_invalid")
    })?;
    // A call that one service makes of another keeps the name of the call that began it.
    if principal.call.is_none()
        && let Some((service, call)) = public_call(request.uri().path())
    {
        limited::check(&principal, service, call)?;
        principal.call = Some(call.into());
    }
    request.extensions_mut().insert(principal);
    let headers = request.headers().clone();
    let call = AssertUnwindSafe(routes.oneshot(request)).catch_unwind();
    match deadline::within(&headers, call).await? {
        Ok(Ok(response)) => Ok(response),
        Err(_) => Err(Error::internal("the handler panicked")),
    }
}

/// The service and the call, such as `IngestService` and `CreateMemory`.
fn public_call(path: &str) -> Option<(&'static str, &'static str)> {
    scrubjay_proto::rpc_at(path)?.strip_prefix("scrubjay.v1.")?.split_once('/')
}

/// Runs a handler for the verified caller, on a request that has passed the privacy filter, and gives
/// its outcome the form that tonic wants.
pub async fn answer<Input: Name + Default, Output: Name, Work>(
    mut request: Request<Input>,
    handler: impl FnOnce(Principal, Input) -> Work,
) -> Result<Response<Output>, Status>
where
    Work: Future<Output = Result<Output>>,
{
    let principal = request.extensions_mut().remove::<Principal>();
    let principal =
        principal.ok_or_else(|| to_status(Error::internal("the routes are not guarded")))?;
    let (input, redactions) = privacy::filter(request.into_inner()).await.map_err(to_status)?;
    let reply = handler(principal, input).await;
    reply
        .and_then(|reply| privacy::report(reply, &redactions))
        .map(Response::new)
        .map_err(to_status)
}

/// Implements a generated service by naming, for each RPC, the method that answers it. That method
/// takes the verified caller and the request, and returns the domain's `Result`.
#[macro_export]
macro_rules! rpcs {
    (impl $package:ident::$module:ident::$service:ident for $type:ty { $($rpc:ident($request:ident) -> $response:ident = $method:ident;)+ }) => {
        #[tonic::async_trait]
        impl $package::$module::$service for $type {$(
            async fn $rpc(
                &self,
                request: tonic::Request<$package::$request>,
            ) -> std::result::Result<tonic::Response<$package::$response>, tonic::Status> {
                $crate::answer(request, |caller, request| self.$method(caller, request)).await
            }
        )+}
    };
}

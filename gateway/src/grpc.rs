//! gRPC services as routes of the one router, and reflection.

use std::convert::Infallible;

use axum::{Router, extract::Request, response::IntoResponse};
use prost::Message as _;
use prost_types::FileDescriptorSet;
use scrubjay_core::{Error, Result};
use scrubjay_proto::{DESCRIPTORS, to_status};
use scrubjay_runtime::Clients;
use tonic::{Status, server::NamedService};
use tonic_reflection::server::Builder;
use tower::Service;

/// Unlike tonic's own router this has no fallback, which would answer 200 to any unknown path.
pub(crate) fn mount<S>(service: S) -> Router
where
    S: Service<Request, Error = Infallible, Response: IntoResponse, Future: Send>,
    S: NamedService + Clone + Send + Sync + 'static,
{
    Router::new().route_service(&format!("/{}/{{method}}", S::NAME), service)
}

/// The services as the verified caller reaches them.
pub(crate) fn caller<Input>(request: &tonic::Request<Input>) -> Result<Clients, Status> {
    let clients = request.extensions().get().cloned();
    clients.ok_or_else(|| to_status(Error::internal("the route is not guarded")))
}

/// Both versions of the protocol, since tools in use ask for either.
pub fn reflection() -> Result<Router> {
    let mut public = FileDescriptorSet::decode(DESCRIPTORS).map_err(Error::internal)?;
    public.file.retain(|file| !file.package().starts_with("scrubjay.internal"));
    let builder = || {
        Builder::configure()
            .register_file_descriptor_set(public.clone())
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let current = builder().build_v1().map_err(Error::internal)?;
    let older = builder().build_v1alpha().map_err(Error::internal)?;
    Ok(mount(current).merge(mount(older)))
}

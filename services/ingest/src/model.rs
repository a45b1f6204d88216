//! The model service.

pub(crate) fn serve(routes: tonic::service::Routes, _: crate::Ingest) -> tonic::service::Routes {
    routes
}

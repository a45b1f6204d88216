//! Activity.
pub struct ActivityPolicy;
pub(crate) fn start(
    routes: tonic::service::Routes,
    _: crate::Ingest,
    _: ActivityPolicy,
    _: scrubjay_runtime::Worker,
    _: &scrubjay_runtime::Tasks,
) -> tonic::service::Routes {
    routes
}

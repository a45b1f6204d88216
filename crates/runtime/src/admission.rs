//! Whether a token still counts. Ingest and search both answer, so that neither's outage locks out
//! the callers of the other.

use scrubjay_core::{Principal, Result, TokenId};
use scrubjay_proto::{
    convert::Enumeration as _,
    internal::{
        self, AdmitRequest, AdmitResponse, admission_service_server::AdmissionServiceServer,
    },
};
use scrubjay_store::Store;
use tonic::service::Routes;

use crate::rpcs;

pub fn serve(routes: Routes, store: Store) -> Routes {
    routes.add_service(AdmissionServiceServer::new(Admission(store)))
}

struct Admission(Store);

rpcs! {
    impl internal::admission_service_server::AdmissionService for Admission {
        admit(AdmitRequest) -> AdmitResponse = look_up;
    }
}

impl Admission {
    async fn look_up(&self, caller: Principal, _: AdmitRequest) -> Result<AdmitResponse> {
        let mut reader = self.0.read(&caller.tenant).await?;
        let account = reader.account(&caller.user).await?;
        let record = match &caller.token {
            Some(id) => reader.token(id).await?,
            None => None,
        };
        // An issued token whose record has been erased, or lost with a restore, must not come back.
        let is_forgotten = caller.token.as_ref().is_some_and(TokenId::is_issued);
        Ok(AdmitResponse {
            revoked: record.map_or(is_forgotten, |record| record.revoked_at.is_some()),
            suspended: account.suspended,
            highest_role: account.highest_role.to_wire(),
        })
    }
}

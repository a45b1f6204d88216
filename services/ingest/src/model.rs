//! The language model for other services, which so share its settings and each tenant's budget.

use scrubjay_core::{Error, Principal, Result, Role, language_model::Prompt};
use scrubjay_proto::internal::{
    self, CompleteRequest, CompleteResponse, model_service_server::ModelServiceServer,
};
use scrubjay_runtime::rpcs;
use tonic::service::Routes;

use crate::Ingest;

pub(crate) fn serve(routes: Routes, ingest: Ingest) -> Routes {
    routes.add_service(ModelServiceServer::new(ingest))
}

rpcs! {
    impl internal::model_service_server::ModelService for Ingest {
        complete(CompleteRequest) -> CompleteResponse = ask_model;
    }
}

impl Ingest {
    async fn ask_model(
        &self,
        caller: Principal,
        request: CompleteRequest,
    ) -> Result<CompleteResponse> {
        caller.require(Role::Writer)?;
        let Some(extractor) = &self.extractor else { return Ok(CompleteResponse { text: None }) };
        let CompleteRequest { instructions, input, schema, max_reply_tokens } = request;
        let prompt = Prompt {
            instructions,
            input,
            image: None,
            schema: schema.parse().map_err(|_| Error::invalid("schema is not JSON"))?,
            max_reply_tokens: u32::try_from(max_reply_tokens)
                .ok()
                .filter(|&tokens| tokens > 0)
                .ok_or_else(|| Error::invalid("max_reply_tokens must be 1 or more"))?,
        };
        let completion = extractor.ask(&self.store, &caller.tenant, prompt).await?;
        Ok(CompleteResponse { text: Some(completion.text) })
    }
}

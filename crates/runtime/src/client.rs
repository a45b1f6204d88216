//! Generated clients over one transport type, whether the service is in this process or another.

use std::time::Duration;

use scrubjay_core::{Error, Principal, Result, time, token::Signer};
use scrubjay_proto::{
    internal::{
        admission_service_client::AdmissionServiceClient,
        change_service_client::ChangeServiceClient, likeness_service_client::LikenessServiceClient,
        meaning_service_client::MeaningServiceClient, model_service_client::ModelServiceClient,
        row_erasure_service_client::RowErasureServiceClient,
        scrub_service_client::ScrubServiceClient,
    },
    to_status,
    v1::{
        access_service_client::AccessServiceClient, activity_service_client::ActivityServiceClient,
        consolidator_service_client::ConsolidatorServiceClient,
        dream_service_client::DreamServiceClient, erasure_service_client::ErasureServiceClient,
        graph_service_client::GraphServiceClient, ingest_service_client::IngestServiceClient,
        job_service_client::JobServiceClient, knowledge_service_client::KnowledgeServiceClient,
        search_service_client::SearchServiceClient, task_service_client::TaskServiceClient,
        topic_service_client::TopicServiceClient,
    },
};
use tonic::{
    Status,
    body::Body,
    metadata::{AsciiMetadataValue, MetadataMap},
    service::{Interceptor, interceptor::InterceptedService},
};
use tower::{BoxError, ServiceExt as _, util::BoxCloneSyncService};

use crate::{deadline, pacing::paced, server::PRINCIPAL_HEADER, trace};

/// Long enough for clocks that disagree a little, short enough to be of little use if captured.
const PRINCIPAL_LIFETIME: Duration = Duration::from_secs(120);
/// Replies are bounded by the service that makes them, and a batch's is larger than its request.
const REPLY_BYTES: usize = usize::MAX;

/// Local routes or a network channel. Either way a failure to deliver is a [`Status`].
pub type Transport = BoxCloneSyncService<http::Request<Body>, http::Response<Body>, Status>;

/// Where each service is.
#[derive(Clone)]
pub struct Services {
    pub ingest: Transport,
    pub search: Transport,
    pub graph: Transport,
    pub consolidator: Transport,
    pub tasks: Transport,
}

impl Services {
    /// Every service behind one address, which is how a client sees the gateway.
    pub fn behind(channel: tonic::transport::Channel) -> Self {
        let transport = Transport::new(channel.map_err(|error| {
            let status = Status::from_error(BoxError::from(error));
            Status::unavailable(format!("the server did not answer: {}", status.message()))
        }));
        Self::all_at(paced(transport))
    }

    /// No services yet. Calls run one way, so each service is given only those that it calls.
    pub fn absent() -> Self {
        let refuse =
            |_| async { Err(Status::unavailable("this process has no route to that service")) };
        Self::all_at(Transport::new(tower::service_fn(refuse)))
    }

    fn all_at(transport: Transport) -> Self {
        Self {
            ingest: transport.clone(),
            search: transport.clone(),
            graph: transport.clone(),
            consolidator: transport.clone(),
            tasks: transport,
        }
    }

    pub fn with(&self, credential: Credential) -> Clients {
        Clients { services: self.clone(), credential }
    }
}

/// The services as another service reaches them.
#[derive(Clone)]
pub struct Peers {
    pub services: Services,
    /// The key that services share.
    pub signer: Signer,
}

impl Peers {
    pub fn acting_as(&self, principal: Principal) -> Clients {
        self.services.with(Credential::Internal(self.signer.clone(), principal))
    }
}

/// What a call presents to say who is making it.
#[derive(Clone)]
pub enum Credential {
    /// For a gateway that runs with `--no-auth`.
    None,
    /// A user's token, for the gateway.
    Bearer(AsciiMetadataValue),
    /// A principal, signed afresh for each call with the key that services share.
    Internal(Signer, Principal),
}

impl Credential {
    pub fn bearer(token: &str) -> Result<Self> {
        let header = format!("Bearer {}", token.trim()).parse();
        header.map(Self::Bearer).map_err(|_| Error::invalid("the token is not plain ASCII text"))
    }

    fn present(&self, metadata: &mut MetadataMap) -> Result<()> {
        let (name, mut value) = match self {
            Self::None => return Ok(()),
            Self::Bearer(header) => ("authorization", header.clone()),
            Self::Internal(signer, principal) => {
                let token = signer.issue(principal, Some(time::now() + PRINCIPAL_LIFETIME));
                (PRINCIPAL_HEADER, token.parse().map_err(Error::internal)?)
            }
        };
        value.set_sensitive(true);
        metadata.insert(name, value);
        Ok(())
    }
}

impl Interceptor for Credential {
    fn call(&mut self, mut request: tonic::Request<()>) -> Result<tonic::Request<()>, Status> {
        self.present(request.metadata_mut()).map_err(to_status)?;
        request.set_timeout(deadline::remaining());
        if let Ok(traceparent) = trace::current().parse::<AsciiMetadataValue>()
            && !traceparent.is_empty()
        {
            request.metadata_mut().insert(trace::HEADER, traceparent);
        }
        Ok(request)
    }
}

/// The services as one caller reaches them.
#[derive(Clone)]
pub struct Clients {
    services: Services,
    credential: Credential,
}

impl Clients {
    /// Who the calls are for, where a service or the gateway makes them.
    pub fn principal(&self) -> Option<&Principal> {
        match &self.credential {
            Credential::Internal(_, principal) => Some(principal),
            Credential::None | Credential::Bearer(_) => None,
        }
    }
}

macro_rules! clients {
    ($($method:ident: $client:ident on $service:ident,)+) => {
        impl Clients {$(
            pub fn $method(&self) -> $client<InterceptedService<Transport, Credential>> {
                $client::with_interceptor(self.services.$service.clone(), self.credential.clone())
                    .max_decoding_message_size(REPLY_BYTES)
            }
        )+}
    };
}

clients! {
    ingest: IngestServiceClient on ingest,
    access: AccessServiceClient on ingest,
    admission_by_ingest: AdmissionServiceClient on ingest,
    admission_by_search: AdmissionServiceClient on search,
    changes: ChangeServiceClient on ingest,
    jobs: JobServiceClient on ingest,
    knowledge: KnowledgeServiceClient on ingest,
    activity: ActivityServiceClient on ingest,
    topics: TopicServiceClient on ingest,
    model: ModelServiceClient on ingest,
    search: SearchServiceClient on search,
    meaning: MeaningServiceClient on search,
    likeness: LikenessServiceClient on search,
    graph: GraphServiceClient on graph,
    consolidator: ConsolidatorServiceClient on consolidator,
    dreams: DreamServiceClient on consolidator,
    erasures: ErasureServiceClient on consolidator,
    row_erasure: RowErasureServiceClient on ingest,
    scrubbing: ScrubServiceClient on search,
    tasks: TaskServiceClient on tasks,
}

//! Whom a service believes, and whom it will talk to.

use scrubjay_core::{Principal, Role, token::Signer};
use scrubjay_proto::{
    internal::ApplyRequest,
    v1::{ListRelatedRequest, ListRunsRequest, ListTasksRequest},
};
use scrubjay_runtime::{Credential, Services};
use serde_json::json;
use tonic::Code;

use crate::harness::{
    Authority, Deployment, INTERNAL_KEY, Reply, SECRET, Service, grpc, until, with_ilse,
};

pub(super) fn ilse_of_heron() -> Principal {
    let (tenant, user) = ("heron".parse().unwrap(), "ilse".parse().unwrap());
    Principal::new(tenant, user, Role::Writer)
}

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ"]
async fn a_service_answers_only_a_principal_signed_with_the_internal_key() {
    let (cluster, ilse) = with_ilse(Deployment::cluster(1).await).await;
    let direct = |role, credential: &Credential| {
        Services::behind(cluster[cluster.first(role)].channel()).with(credential.clone())
    };
    let signed_with = |key| Credential::Internal(Signer::new(key).unwrap(), ilse_of_heron());

    for credential in
        &[Credential::None, Credential::bearer(ilse.token()).unwrap(), signed_with(SECRET)]
    {
        let [ingest, search, graph, consolidator, tasks] = [
            Service::Ingest,
            Service::Search,
            Service::Graph,
            Service::Consolidator,
            Service::Tasks,
        ]
        .map(|role| direct(role, credential));
        for outcome in [
            ingest.ingest().create_memory(grpc::memory_request("Unsigned")).await.map(drop),
            ingest.changes().apply(ApplyRequest::default()).await.map(drop),
            search.search().recall(grpc::recall_request("bees")).await.map(drop),
            graph.graph().list_related(ListRelatedRequest::default()).await.map(drop),
            consolidator.consolidator().list_runs(ListRunsRequest::default()).await.map(drop),
            tasks.tasks().list_tasks(ListTasksRequest::default()).await.map(drop),
        ] {
            let reason = grpc::refused(outcome, Code::Unauthenticated, "internal key");
            assert_eq!(reason, "principal_invalid");
        }
    }

    let mut ingest = direct(Service::Ingest, &signed_with(INTERNAL_KEY)).ingest();
    ingest.create_memory(grpc::memory_request("Signed")).await.unwrap();
    assert_eq!(ilse.list().await, ["Signed"]);
}

/// A cluster whose services speak TLS, behind a gateway that does not.
async fn secured_by(authority: &Authority) -> Deployment {
    let mut cluster = Deployment::cluster(1).await;
    cluster.set("SCRUBJAY_TLS_CA", &authority.file("ca.pem"));
    for role in
        [Service::Ingest, Service::Search, Service::Graph, Service::Consolidator, Service::Tasks]
    {
        let replica = cluster.first(role);
        cluster[replica].secure(authority);
    }
    cluster
}

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ"]
async fn every_hop_can_speak_tls_and_then_speaks_nothing_else() {
    let authority = Authority::new("ours");
    let mut cluster = secured_by(&authority).await;
    let gateway = cluster.add(Service::Gateway);
    cluster[gateway].secure(&authority);
    let (cluster, ilse) = with_ilse(cluster).await;

    let write = authority.client().post(cluster[gateway].url() + "/v1/memories");
    Reply::to(write.bearer_auth(ilse.token()).json(&json!({"content": "Odile keeps bees"})))
        .await
        .ok();
    ilse.settle().await;
    assert_eq!(ilse.recall("apiary").await, ["Odile keeps bees"]);

    for replica in [gateway, cluster.first(Service::Ingest)] {
        let in_clear = ilse.at(format!("http://{}", cluster[replica].address()));
        Reply::attempt(in_clear.request(reqwest::Method::GET, "/healthz")).await.unwrap_err();
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ"]
async fn a_peer_with_an_untrusted_certificate_is_sent_nothing() {
    let (ours, theirs) = (Authority::new("ours"), Authority::new("theirs"));
    let (mut cluster, ilse) = with_ilse(secured_by(&ours).await).await;
    let wary = cluster.add(Service::Gateway);
    cluster[wary].set("SCRUBJAY_TLS_CA", &theirs.file("ca.pem"));
    cluster.spawn(wary);

    until("the log names the cause", async || cluster[wary].log().contains("certificate")).await;
    cluster[wary].answers("/readyz", 503).await;
    let write = json!({"content": "Odile keeps bees"});
    ilse.at(cluster[wary].url()).post("/v1/memories", write).await.refused(503, "");
    assert!(ilse.list().await.is_empty());
}

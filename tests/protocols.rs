//! One port serves every protocol, and they all see the same memories.

use futures::stream;
use scrubjay_proto::v1::GetMemoryRequest;
use serde_json::json;
use tokio::process::Command;
use tonic::Code;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
    server_reflection_request::MessageRequest, server_reflection_response::MessageResponse,
};

use crate::harness::{Deployment, Outcome, StdioClient, grpc, items, one_user, path, sorted, text};

#[tokio::test]
async fn what_any_protocol_writes_every_protocol_recalls() {
    let (_deployment, ilse) = one_user().await;
    let mut stdio = StdioClient::start(ilse.command(&["mcp"])).await;
    let written = ["kiln by CLI", "kiln by HTTP", "kiln by REST", "kiln by gRPC", "kiln by stdio"];
    ilse.cli(&["remember", written[0]]).await.ok();
    ilse.tool("remember", json!({"content": written[1]})).await.ok();
    ilse.remember(written[2]).await;
    ilse.grpc().ingest().create_memory(grpc::memory_request(written[3])).await.unwrap();
    stdio.tool("remember", json!({"content": written[4]})).await.ok();

    assert_eq!(sorted(ilse.recall("kiln").await), written);
    let hits = ilse.grpc().search().recall(grpc::recall_request("kiln")).await.unwrap();
    let hits = hits.into_inner().hits.into_iter().map(|hit| hit.memory.unwrap().content);
    assert_eq!(sorted(hits.collect()), written);
    for shown in [
        ilse.cli(&["recall", "kiln"]).await.ok(),
        ilse.tool("recall", json!({"query": "kiln"})).await.ok(),
        stdio.tool("recall", json!({"query": "kiln"})).await.ok(),
    ] {
        assert!(written.iter().all(|content| shown.contains(content)), "{shown}");
    }
    stdio.close().await;
}

#[tokio::test]
async fn a_time_with_a_zone_comes_back_in_utc_on_every_protocol() {
    let (_deployment, ilse) = one_user().await;
    let (tokyo, utc) = ("2026-05-02T01:00+09:00", "2026-05-01T16:00:00Z");
    ilse.store(json!({"content": "Landed by REST", "occurred_at": tokyo})).await;
    ilse.tool("remember", json!({"content": "Landed by MCP", "occurred_at": tokyo})).await.ok();
    ilse.cli(&["remember", "Landed by CLI", "--occurred-at", tokyo]).await.ok();

    let page = ilse.get("/v1/memories").await.ok();
    assert_eq!(items(&page["memories"]).len(), 3);
    for memory in items(&page["memories"]) {
        assert_eq!(ilse.get(&path(memory)).await.ok()["occurred_at"], utc);
        let request = GetMemoryRequest { id: text(&memory["id"]).to_owned() };
        let read = ilse.grpc().search().get_memory(request).await.unwrap().into_inner();
        assert_eq!(read.occurred_at.unwrap().to_string(), utc);
    }
    let reply = ilse.tool("recall", json!({"query": "landed"})).await;
    assert_eq!(reply.0["structuredContent"].to_string().matches(utc).count(), 3, "{}", reply.0);
}

#[tokio::test]
async fn health_and_the_openapi_document_need_no_token() {
    let deployment = Deployment::start().await;
    let anyone = deployment.caller(None);

    for probe in ["/healthz", "/readyz"] {
        assert_eq!(anyone.get(probe).await.status, 200, "{probe}");
    }
    let health = HealthClient::new(anyone.channel()).check(HealthCheckRequest::default()).await;
    assert_eq!(health.unwrap().into_inner().status(), ServingStatus::Serving);

    let document = anyone.get("/openapi.json").await.ok();
    for (path, method) in [("/v1/recall", "post"), ("/v1/memories/{id}", "patch")] {
        assert!(document["paths"][path][method].is_object(), "{method} {path}");
    }
    for rest in document.to_string().split(r##""$ref":"#"##).skip(1) {
        let pointer = rest.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer} is not defined");
    }
}

#[tokio::test]
async fn grpc_offers_the_public_services_and_not_the_internal_one() {
    let (_deployment, ilse) = one_user().await;
    let message_request = Some(MessageRequest::ListServices(String::new()));
    let request = stream::iter([ServerReflectionRequest { host: String::new(), message_request }]);
    let mut client = ServerReflectionClient::new(ilse.channel());
    let mut replies = client.server_reflection_info(request).await.unwrap().into_inner();
    let reply = replies.message().await.unwrap().unwrap().message_response;
    let Some(MessageResponse::ListServicesResponse(list)) = reply else { panic!("{reply:?}") };

    let ours = list.service.iter().filter_map(|service| service.name.strip_prefix("scrubjay."));
    assert_eq!(
        sorted(ours.map(str::to_owned).collect()),
        [
            "v1.AccessService",
            "v1.ActivityService",
            "v1.ConsolidatorService",
            "v1.DreamService",
            "v1.ErasureService",
            "v1.GraphService",
            "v1.IngestService",
            "v1.JobService",
            "v1.KnowledgeService",
            "v1.SearchService",
            "v1.TaskService",
            "v1.TopicService"
        ]
    );
    let outcome = ilse.call::<(), ()>("/scrubjay.internal.v1.ChangeService/Apply", ()).await;
    grpc::refused(outcome, Code::Unimplemented, "");
}

#[tokio::test]
#[ignore = "needs grpcurl"]
async fn grpcurl_remembers_and_recalls_by_reflection_alone() {
    let (deployment, ilse) = one_user().await;
    let grpcurl = async |method: &str, request: serde_json::Value| {
        let mut command = Command::new("grpcurl");
        command.args(["-plaintext", "-d", "@", "-H"]);
        command.arg(format!("authorization: {}", ilse.authorization()));
        command.arg(deployment.url().replace("http://", "")).arg(format!("scrubjay.v1.{method}"));
        Outcome::of(&mut command, &request.to_string()).await.json()
    };

    let memory =
        grpcurl("IngestService/CreateMemory", json!({"content": "Odile keeps bees"})).await;
    let found = grpcurl("SearchService/Recall", json!({"query": "bees"})).await;
    assert_eq!(found["hits"][0]["memory"]["content"], "Odile keeps bees");
    assert_eq!(found["hits"][0]["memory"]["id"], text(&memory["id"]));
}

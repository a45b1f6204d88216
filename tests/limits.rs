//! The stated limits, from just under and just over.

use scrubjay_proto::v1::BatchCreateMemoriesRequest;
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt as _, AsyncWriteExt as _, BufReader},
    net::TcpStream,
};
use tonic::Code;

use crate::harness::{Deployment, User, grpc, items, one_user, path, within_patience};

const MIB: usize = 1 << 20;

#[tokio::test]
async fn content_is_limited_in_characters_not_bytes() {
    let (_deployment, ilse) = one_user().await;
    let longest = "café ".repeat(39_999) + "zebra";
    let memory = ilse.remember(&longest).await;

    assert_eq!(ilse.get(&path(&memory)).await.ok()["content"], longest);
    let reply = ilse.search(json!({"query": "zebra"})).await;
    assert_eq!(reply["hits"][0]["memory"]["id"], memory["id"]);
    let over = ilse.post("/v1/memories", json!({"content": longest + "s"})).await;
    assert_eq!(over.refused(400, "200001"), "limit_exceeded");
}

#[tokio::test]
async fn a_batch_holds_a_thousand_memories_and_is_all_or_nothing() {
    let (_deployment, ilse) = one_user().await;
    let notes = |count| (0..count).map(|number| json!({"content": format!("Note {number}")}));
    let batch = |memories: Vec<_>| ilse.post("/v1/memories/batch", json!({"memories": memories}));
    // This one is well formed, so it fails only once the rest are in the transaction.
    let orphan = json!({"content": "Last", "replaces": ["01900000-0000-7000-8000-000000000000"]});

    batch(Vec::new()).await.refused(400, "memories");
    assert_eq!(batch(notes(1_001).collect()).await.refused(400, "1000"), "limit_exceeded");
    batch(notes(999).chain([json!({"content": ""})]).collect()).await.refused(400, "999");
    batch(notes(20).chain([orphan]).collect()).await.refused(404, "no memory");
    assert_eq!(ilse.status().await["memories"], 0);

    let stored = ilse.store_all(notes(1_000)).await;
    assert!(items(&stored).iter().zip(notes(1_000)).all(|(a, b)| a["content"] == b["content"]));
    assert_eq!(ilse.status().await["memories"], 1_000);
}

/// Posts a memory after `padding` MiB of blanks, in chunks with no stated length, and returns the
/// status line. Unless the body is `finished`, only a server that stops reading can answer.
async fn stream(
    server: &Deployment,
    user: &User,
    path: &str,
    padding: usize,
    finished: bool,
) -> String {
    let address = server.url().replace("http://", "");
    let (reader, mut writer) = TcpStream::connect(&address).await.unwrap().into_split();
    let chunk = |text: &str| format!("{:x}\r\n{text}\r\n", text.len());
    let head = format!(
        "POST {path} HTTP/1.1\r\nhost: {address}\r\nauthorization: {}\r\n\
         content-type: application/json\r\naccept: application/json, text/event-stream\r\n\
         transfer-encoding: chunked\r\n\r\n",
        user.authorization()
    );
    let mut request = head + &chunk(&" ".repeat(MIB)).repeat(padding);
    request += &chunk(r#"{"content": "Streamed"}"#);
    if finished {
        request += &chunk("");
    }

    let mut lines = BufReader::new(reader).lines();
    // The server may hang up on the rest of a body that it has refused.
    let exchange =
        async { tokio::join!(writer.write_all(request.as_bytes()), lines.next_line()).1 };
    within_patience("the server answers", exchange).await.unwrap().unwrap()
}

#[tokio::test]
async fn a_body_past_its_limit_is_refused_while_it_streams() {
    let (deployment, ilse) = one_user().await;
    for path in ["/v1/memories", "/mcp"] {
        let status = stream(&deployment, &ilse, path, 32, false).await;
        assert!(status.starts_with("HTTP/1.1 413"), "{path}: {status}");
    }
    assert!(ilse.list().await.is_empty());

    assert_eq!(stream(&deployment, &ilse, "/v1/memories", 31, true).await, "HTTP/1.1 200 OK");
    assert_eq!(ilse.list().await, ["Streamed"]);
}

#[tokio::test]
async fn grpc_has_the_same_limit_on_a_request() {
    let (_deployment, ilse) = one_user().await;
    let send = async |size| {
        let memories = vec![grpc::memory_request(&"x".repeat(size))];
        let request = BatchCreateMemoriesRequest { memories, ..Default::default() };
        ilse.grpc().ingest().batch_create_memories(request).await
    };

    grpc::refused(send(31 * MIB).await, Code::InvalidArgument, "content");
    grpc::refused(send(32 * MIB).await, Code::OutOfRange, "");
    assert!(ilse.list().await.is_empty());
}

#[tokio::test]
async fn a_flood_of_tiny_values_is_refused_before_it_is_decoded() {
    let (_deployment, ilse) = one_user().await;
    let flood = |count| json!({"memories": vec![json!({}); count]});
    ilse.post("/v1/memories/batch", flood(10_001)).await.refused(400, "10001 items");
    ilse.post("/v1/memories/batch", flood(260_000)).await.refused(400, "values");
    // Punctuation inside a string is text, not structure.
    ilse.store_all([1, 2, 3].map(|n| json!({"content": format!("{n}\"{}", ",".repeat(199_000))})))
        .await;

    let memories = vec![grpc::memory_request(""); 10_001];
    let request = BatchCreateMemoriesRequest { memories, ..Default::default() };
    let outcome = ilse.grpc().ingest().batch_create_memories(request).await;
    grpc::refused(outcome, Code::InvalidArgument, "10001 fields");
}

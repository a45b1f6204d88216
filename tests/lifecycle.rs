//! The `lifecycle` profile, as its clients see it.

mod ranking;
mod records;
mod upkeep;

use serde_json::{Value, json};

use crate::harness::{Deployment, Port, Reply, User, items, one_user, teammates, text};

/// Texts that the mock embedder finds alike: each has 0.95 with the first.
pub(crate) const COPIES: [&str; 3] = [
    "the kiln shed key hangs on the hook behind the green door",
    "the kiln shed key hangs on the hook behind the green door there",
    "the kiln shed key still hangs on the hook behind the green door",
];

impl User {
    async fn envelope(&self, tool: &str, arguments: Value) -> Value {
        let reply = self.profile_tool("lifecycle", &format!("memory_{tool}"), arguments).await;
        serde_json::from_str(&reply.ok()).unwrap()
    }

    /// The `data` of a call that works.
    pub(crate) async fn life(&self, tool: &str, arguments: Value) -> Value {
        let mut envelope = self.envelope(tool, arguments).await;
        assert!(
            envelope["success"] == true && envelope["meta"]["elapsed_ms"].is_number(),
            "{envelope}"
        );
        envelope["data"].take()
    }

    async fn life_error(&self, tool: &str, arguments: Value) -> String {
        let envelope = self.envelope(tool, arguments).await;
        let error = text(&envelope["error"]).to_owned();
        assert_eq!(envelope, json!({"success": false, "error": error, "data": null, "meta": {}}));
        error
    }

    /// Stores a memory through the profile, and returns its id.
    pub(crate) async fn keep(&self, content: &str, memory_type: &str) -> Value {
        self.life("store", json!({"content": content, "type": memory_type})).await["id"].take()
    }

    pub(crate) async fn life_of(&self, id: &Value) -> Value {
        self.life("get", json!({"id": id})).await
    }

    pub(crate) async fn relate(
        &self,
        source: &Value,
        relation: &str,
        target: &Value,
        strength: f64,
    ) -> Value {
        let link = json!({"source_id": source, "target_id": target, "rel_type": relation, "strength": strength});
        self.life("relate", link).await
    }
}

#[track_caller]
pub(crate) fn assert_near(actual: &Value, expected: f64) {
    assert!((actual.as_f64().unwrap() / expected - 1.0).abs() < 1e-3, "{actual} is not {expected}");
}

pub(crate) fn column(rows: &Value, name: &str) -> Value {
    items(rows).iter().map(|row| row[name].clone()).collect()
}

#[tokio::test]
async fn it_offers_fifteen_tools_and_words_each_failure_in_its_envelope() {
    let (_deployment, ilse) = one_user().await;
    let listing =
        Reply::to(ilse.mcp_request_at("/mcp/lifecycle", "tools/list", json!({}))).await.ok();
    assert_eq!(items(&listing["result"]["tools"]).len(), 15);
    let id = ilse.keep("Odile keeps bees", "semantic").await;
    for (tool, arguments, expected) in [
        ("get", json!({"id": "nope"}), "Memory nope not found"),
        ("update", json!({"id": "nope", "content": "x"}), "Memory nope not found"),
        ("archive", json!({}), "Provide id, ids, or below_retrievability"),
        ("restore", json!({"ids": []}), "Provide id or ids"),
        (
            "delete",
            json!({"id": id, "confirm": false}),
            "confirm must be true for permanent deletion",
        ),
        ("delete", json!({"id": id}), "confirm must be true for permanent deletion"),
        ("delete", json!({"confirm": true}), "Provide id or ids"),
        ("store", json!({"content": ""}), "content is empty"),
        ("store", json!({"content": "x", "type": "fleeting"}), "\"fleeting\" is not a memory type"),
        ("recall", json!({"query": "x", "limit": "many"}), "limit: "),
        ("list", json!({"time_range": {"start": "soon"}}), "time_range: "),
        ("list", json!({"tag": ["x"]}), "tag"),
        (
            "relate",
            json!({"source_id": id, "target_id": "nope", "rel_type": "causes"}),
            "Memory nope not found",
        ),
        ("relate", json!({"source_id": id, "target_id": id, "rel_type": "causes"}), "itself"),
        ("relate", json!({"source_id": id, "target_id": id, "rel_type": "likes"}), "likes"),
    ] {
        let error = ilse.life_error(tool, arguments).await;
        assert!(error.contains(expected), "{tool}: {error}");
    }
    assert_eq!(ilse.list().await, ["Odile keeps bees"]);
}

#[tokio::test]
async fn a_teammate_reaches_nothing_private_through_it() {
    let (_deployment, ilse, bram) = teammates().await;
    let secret = ilse.keep("Nerys attends Larkfield Clinic", "episodic").await;
    let shared = ilse.share("Odile keeps bees").await["id"].take();
    ilse.relate(&secret, "describes", &shared, 1.0).await;

    assert!(bram.life_error("get", json!({"id": secret})).await.ends_with("not found"));
    assert_eq!(bram.life_of(&shared).await["relationships"], json!([]));
    assert_eq!(bram.life("related", json!({"id": shared})).await, json!([]));
    assert_eq!(
        column(&bram.life("recall", json!({"query": "Larkfield"})).await["memories"], "id"),
        json!([shared])
    );
    assert_eq!(
        bram.life("delete", json!({"ids": [secret, shared], "confirm": true})).await["deleted"],
        0
    );
    let health = bram.life("health", json!({})).await;
    assert_eq!([&health["totals"]["total"], &health["orphans"]["no_relations_count"]], [1, 1]);
    bram.life("config", json!({"key": "retrieval.rrf_k", "value": 1})).await;
    assert_eq!(ilse.life("config", json!({"key": "retrieval.rrf_k"})).await["value"], 60);
    assert_eq!(ilse.life_of(&secret).await["memory"]["stability"], 2.0);
}

#[tokio::test]
async fn its_listener_takes_a_call_with_no_token_only_if_told_whose_it_is() {
    let (mut deployment, port) = (Deployment::stopped().await, Port::reserve());
    deployment.set("SCRUBJAY_PROFILE", &format!("lifecycle={}", port.address()));
    deployment.restart().await;
    let (nobody, url) = (deployment.caller(None), format!("http://{}", port.address()));
    let store = || json!({"name": "memory_store", "arguments": {"content": "Odile keeps bees"}});
    let call = async |user: &User| Reply::to(user.mcp_request("tools/call", store())).await.status;
    assert_eq!(call(&nobody.at(url.clone())).await, 401);

    deployment.set("SCRUBJAY_TOKENLESS_USER", "ilse");
    deployment.restart().await;
    assert_eq!((call(&nobody.at(url)).await, call(&nobody).await), (200, 401));
    assert_eq!(deployment.user("default", "ilse").recall("bees").await, ["Odile keeps bees"]);
}

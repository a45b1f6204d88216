//! Writing, reading and editing records.

use reqwest::Method;
use serde_json::{Value, json};

use super::{answered, assert_has, detail, teammates, texts};
use crate::harness::{Reply, contents, items, path, text, until};

const RAW: &str = "/v1/memories/raw";

#[tokio::test]
async fn every_field_is_kept_and_the_native_api_finds_the_record() {
    let (_team, ilse, _) = teammates().await;
    let earlier = ilse.note("preference", "Ilse likes tabs").await;
    let fields = json!({
        "category": "convention", "project_id": "hive", "tags": ["style"], "domain": "coding",
        "observation_type": "trade_off", "concepts": ["gotcha", "trade-off"],
        "source_type": "explicit", "related_memory_ids": [earlier["id"]], "confidence": 0.75,
        "expires_at": "2100-01-01T00:00:00Z", "visibility": "private", "scope": "project",
    });
    let mut request = fields.clone();
    (request["content"], request["agent_id"]) = (json!("Hive uses spaces"), json!("drone"));
    let record = ilse.write(request).await;
    assert_has(&record, fields);
    assert_has(&record, json!({"memory": "Hive uses spaces", "owner_user_id": "ilse"}));
    scrubjay_core::time::parse(text(&record["created_at"])).unwrap();

    let hits = ilse.native.search(json!({"query": "spaces", "limit": 1})).await["hits"].take();
    assert_eq!(contents(&hits), ["Hive uses spaces"]);
    assert_eq!(hits[0]["memory"]["metadata"]["agent_id"], "drone");

    assert_eq!(earlier.get("project_id"), None);
    assert_has(&ilse.get(&path(&earlier)).await.ok(), json!({"project_id": null, "tags": null}));
}

#[tokio::test]
async fn the_category_sets_the_scope_and_the_visibility() {
    let (_team, ilse, _) = teammates().await;
    let categories = ilse.get("/v1/categories").await.ok()["categories"].take();
    assert_eq!(categories.as_object().unwrap().len(), 13);
    for (names, scope, visibility) in [
        ("preference personal_fact technical_skill domain_knowledge", "global", "private"),
        ("tech_stack convention architecture dependency", "project", "shared"),
        ("decision interaction workflow procedure", "project", "shared"),
        ("task_context", "project", "private"),
    ] {
        for name in names.split(' ') {
            assert!(!text(&categories[name]).is_empty());
            let record = ilse.note_in("hive", name, name).await;
            assert_has(&record, json!({"scope": scope, "visibility": visibility}));
        }
    }
    assert_eq!(ilse.note("decision", "We meet on Mondays").await["scope"], "global");
}

#[tokio::test]
async fn a_bad_write_is_refused_with_its_cause() {
    let (_team, ilse, _) = teammates().await;
    let write = async |name: &str, value: Value| {
        let mut record = json!({"content": "Ilse likes tabs", "category": "decision"});
        record[name] = value;
        ilse.post(RAW, record).await
    };
    assert!(detail(&write("category", json!("mood")).await, 400).starts_with("Invalid category"));
    assert!(detail(&write("category", json!("tech_stack")).await, 400).contains("project_id"));
    assert!(detail(&write("scope", json!("project")).await, 400).contains("project_id"));
    for (name, value, kind) in [
        ("content", json!(null), "missing"),
        ("content", json!(""), "string_too_short"),
        ("content", json!("é".repeat(10_001)), "string_too_long"),
        ("user_id", json!("a b"), "string_pattern_mismatch"),
        ("project_id", json!("a/b"), "string_pattern_mismatch"),
        ("tags", json!(vec!["tag"; 21]), "too_long"),
        ("concepts", json!(vec!["gotcha"; 6]), "too_long"),
        ("related_memory_ids", json!(["seven"]), "string_pattern_mismatch"),
        ("domain", json!("cooking"), "enum"),
        ("visibility", json!("public"), "enum"),
        ("confidence", json!(1.5), "less_than_equal"),
        ("expires_at", json!("soon"), "datetime_parsing"),
        ("run_id", json!("r".repeat(101)), "string_too_long"),
    ] {
        let refusal = answered(&write(name, value).await, 422);
        assert_has(&refusal["detail"][0], json!({"type": kind, "loc": ["body", name]}));
    }
    let broken = Reply::to(ilse.request(Method::POST, RAW).body("{")).await;
    assert_eq!(answered(&broken, 422)["detail"][0]["type"], "json_invalid");
    let too_many = answered(&ilse.get("/v1/memories?limit=501").await, 422);
    assert_eq!(too_many["detail"][0]["loc"], json!(["query", "limit"]));
    assert!(ilse.listed("").await.is_empty());
}

#[tokio::test]
async fn a_repeat_is_the_same_record_but_what_differs_in_it_is_not_lost() {
    let (_team, ilse, bram) = teammates().await;
    let content = "Deploy on Mondays";
    let first = ilse.note("task_context", content).await;
    let again = json!({"content": content, "category": "preference", "tags": ["ops"]});
    let expected = json!({"id": first["id"], "category": "preference", "tags": ["ops"]});
    assert_has(&ilse.write(again).await, expected);
    assert_eq!(ilse.note_in("hive", "task_context", content).await["project_id"], "hive");

    assert!(bram.listed("").await.is_empty());
    ilse.write(json!({"content": content, "category": "preference", "visibility": "shared"})).await;
    ilse.note("preference", content).await;
    ilse.native.settle().await;
    assert_eq!(bram.listed("").await, [content]);
}

#[tokio::test]
async fn put_changes_the_text_the_category_and_the_tags() {
    let (_team, ilse, _) = teammates().await;
    let record =
        json!({"content": "Use tabs", "category": "workflow", "domain": "ops", "tags": ["a"]});
    let address = path(&ilse.write(record).await);
    let put = async |edit| ilse.send(Method::PUT, &address, edit).await;

    let edit = json!({"content": "Use spaces", "category": "procedure", "tags": ["b"]});
    assert_eq!(put(edit).await.ok(), json!({"message": "Memory updated successfully"}));
    let edited =
        json!({"memory": "Use spaces", "category": "procedure", "tags": ["b"], "domain": "ops"});
    assert_has(&ilse.get(&address).await.ok(), edited);
    put(json!({"tags": []})).await.ok();
    assert_has(&ilse.get(&address).await.ok(), json!({"tags": null, "category": "procedure"}));
    assert!(detail(&put(json!({"category": "mood"})).await, 400).starts_with("Invalid category"));
}

#[tokio::test]
async fn a_teammate_cannot_see_what_is_private_or_change_what_is_shared() {
    let (_team, ilse, bram) = teammates().await;
    let private = ilse.note("preference", "Ilse likes tabs").await;
    let shared = ilse.note("decision", "We chose Postgres").await;
    for (record, read, change) in [(&private, 404, 404), (&shared, 200, 403)] {
        assert_eq!(bram.get(&path(record)).await.status, read);
        detail(&bram.send(Method::PUT, &path(record), json!({"content": "Mine"})).await, change);
        detail(&bram.erase(record).await, change);
        detail(&bram.get(&format!("/v1/memories/status/{}", text(&record["id"]))).await, 404);
    }
    assert_eq!(ilse.listed("").await, ["Ilse likes tabs", "We chose Postgres"]);
    for unknown in ["/v1/memories/seven", "/v1/memories/status/ns-0123456789abcdef"] {
        detail(&ilse.get(unknown).await, 404);
    }
}

#[tokio::test]
async fn lists_and_context_hold_teammates_records_and_native_memories() {
    let (_team, ilse, bram) = teammates().await;
    ilse.note("preference", "tabs").await;
    ilse.note_in("hive", "tech_stack", "Rust").await;
    bram.note_in("hive", "tech_stack", "Postgres").await;
    bram.note_in("nest", "tech_stack", "Go").await;
    bram.note("preference", "spaces").await;
    ilse.native.store(json!({"content": "native", "kind": "decision"})).await;
    ilse.native.store(json!({"content": "hello", "kind": "message"})).await;

    for (query, expected) in [
        ("", &["Go", "Postgres", "Rust", "native", "tabs"][..]),
        ("include_shared=False", &["native", "tabs"]),
        ("visibility=shared&project_id=hive", &["Postgres", "Rust"]),
        ("visibility=shared&include_shared=false", &[]),
        ("scope=global", &["native", "tabs"]),
        ("category=tech_stack&limit=1", &["Go"]),
    ] {
        assert_eq!(ilse.listed(query).await, expected, "{query}");
    }

    let context = ilse.get("/v1/context/hive").await.ok();
    assert_has(&context, json!({"status": "ok", "user_id": "ilse", "project_id": "hive"}));
    assert_eq!(texts(&context["categories"]["tech_stack"]), ["Postgres", "Rust"]);
    assert_eq!(texts(&context["categories"]["preference"]), ["tabs"]);
    assert_has(
        &context["categories"]["decision"][0],
        json!({"memory": "native", "category": null}),
    );
    let global = ilse.get("/v1/context/global").await.ok();
    assert_eq!(global["project_id"], Value::Null);
    assert!(global["categories"].as_object().unwrap().keys().eq(["decision", "preference"]));
}

#[tokio::test]
async fn an_expired_record_is_unreadable_before_any_sweep() {
    let team = super::Team::start_with(&[("SCRUBJAY_CONSOLIDATE_EVERY", "24h")]).await;
    let ilse = team.member("ilse");
    let record = ilse.note("task_context", "The build is red").await;
    let soon = scrubjay_core::time::now() + std::time::Duration::from_secs(1);
    ilse.native.edit(&record, json!({"expires_at": soon.to_string()})).await.ok();

    until("it has expired", async || ilse.get(&path(&record)).await.status == 404).await;
    assert!(ilse.listed("").await.is_empty());
    assert!(items(&ilse.find(json!({"query": "build"})).await).is_empty());
}

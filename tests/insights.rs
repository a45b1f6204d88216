//! Insights: natively, and through the nine tools that the `insights` profile has for them.

use serde_json::{Value, json};

use crate::{
    extraction::with_model,
    harness::{Reply, User, contents, items, one_user, path, teammates, text},
    lifecycle::column,
};

const POOL: &str = "Redis causes a stale cache in production.";
const FIX: &str = "The stale cache was fixed by shorter expiry.";

/// A tool's JSON, or its sentence as a string.
pub(crate) async fn call(user: &User, tool: &str, arguments: Value) -> Value {
    let reply = user.profile_tool("insights", tool, arguments).await.ok();
    serde_json::from_str(&reply).unwrap_or(reply.into())
}

async fn with_two_insights(user: &User) -> [Value; 2] {
    let lesson = json!({"text": format!("{POOL} {FIX}"), "domain": "Ops, caching", "repo": "Hive", "project": "hive", "pr": "#7"});
    let stored = call(user, "store_insight", lesson).await;
    assert_eq!(stored["stored"], 2);
    [0, 1].map(|at| stored["ids"][at].clone())
}

#[tokio::test]
async fn with_nothing_stored_each_tool_has_its_sentence() {
    let (_deployment, ilse) = one_user().await;
    let listing =
        Reply::to(ilse.mcp_request_at("/mcp/insights", "tools/list", json!({}))).await.ok();
    assert_eq!(items(&listing["result"]["tools"]).len(), 21);
    let ends = json!({"from_name": "a", "from_kind": "entity", "to_name": "b", "to_kind": "entity", "relation_type": "resolves"});
    for (tool, arguments, sentence) in [
        ("store_insight", json!({"text": " "}), "No insights extracted from text."),
        ("search_insights", json!({"query": "redis", "domain": ""}), "No matching insights found."),
        ("list_insights", json!({}), "No insights stored."),
        ("search_by_subject", json!({"name": "redis"}), "No insights found for that subject."),
        ("related_insights", json!({"insight_id": "nope"}), "No related insights found."),
        ("update_insight", json!({"insight_id": "0123456789"}), "Insight 0123456789 not found."),
        ("forget", json!({"insight_id": "nope"}), "Insight nope not found."),
        ("add_subject_relation", ends, "Failed to create relation."),
        ("get_subject_relations", json!({"name": "redis"}), "No relations found for that subject."),
    ] {
        assert_eq!(call(&ilse, tool, arguments).await, sentence);
    }
    ilse.profile_tool("insights", "forget", json!({}))
        .await
        .refused("Error executing tool forget: insight_id");
}

#[tokio::test]
async fn rules_split_a_text_and_file_it_by_subject_for_its_owner_alone() {
    let (_deployment, ilse, bram) = teammates().await;
    let [pool, fix] = with_two_insights(&ilse).await;
    assert_eq!(with_two_insights(&ilse).await, [pool.clone(), fix.clone()]);
    let other =
        call(&ilse, "store_insight", json!({"text": "Qdrant is a vector store", "repo": "hive"}))
            .await["ids"][0]
            .take();

    let row = json!({"id": pool, "frame": "causal", "text": POOL, "domains": ["Ops", "caching"]});
    assert_eq!(call(&ilse, "list_insights", json!({"domain": "OPS"})).await[1], row);
    let unfiled = json!([{"id": other, "frame": "taxonomy", "text": "Qdrant is a vector store", "domains": null}]);
    assert_eq!(call(&ilse, "list_insights", json!({"frame": "taxonomy"})).await, unfiled);
    let hits = call(&ilse, "search_insights", json!({"query": POOL, "domain": "ops"})).await;
    assert_eq!(
        (column(&hits, "id"), &hits[0]["score"], &hits[0]["original_text"]),
        (json!([pool, fix]), &json!(1.0), &Value::Null)
    );
    for (subject, expected) in [
        (json!({"name": " REDIS "}), json!([pool])),
        (json!({"name": "stale cache", "kind": "problem"}), json!([fix, pool])),
        (json!({"name": "hive", "kind": "repo"}), json!([other, fix, pool])),
        (json!({"name": "hive", "kind": "project", "limit": 1}), json!([fix])),
    ] {
        assert_eq!(column(&call(&ilse, "search_by_subject", subject).await, "id"), expected);
    }
    let related = call(&ilse, "related_insights", json!({"insight_id": pool})).await;
    assert_eq!(
        (column(&related, "id"), column(&related, "score")),
        (json!([fix, other]), json!([6.0, 1.0]))
    );
    for (tool, arguments) in [
        ("search_by_subject", json!({"name": "hive"})),
        ("get_subject_relations", json!({"name": "hive"})),
        ("related_insights", json!({"insight_id": pool})),
        ("forget", json!({"insight_id": pool})),
    ] {
        assert!(call(&bram, tool, arguments).await.is_string(), "{tool}");
    }
    assert_eq!(ilse.list().await.len(), 3);
}

#[tokio::test]
async fn relations_follow_from_types_or_are_added_and_go_with_their_insight() {
    let (_deployment, ilse) = one_user().await;
    let [_, fix] = with_two_insights(&ilse).await;
    let relations = async |name: &str| {
        call(&ilse, "get_subject_relations", json!({"name": name, "kind": "problem"})).await
    };
    let solved = json!({"from_name": "stale cache", "from_kind": "problem", "relation_type": "solved_by", "to_name": "shorter expiry", "to_kind": "resolution"});
    assert_eq!(relations("Stale cache").await, json!([solved]));

    let added = json!({"from_name": "#7", "from_kind": "pr", "to_name": "stale cache", "to_kind": "problem", "relation_type": "resolves"});
    for _ in 0..2 {
        let sentence = call(&ilse, "add_subject_relation", added.clone()).await;
        assert_eq!(sentence, "Created relation: (#7:pr) --[resolves]--> (stale cache:problem)");
    }
    assert_eq!(
        call(&ilse, "get_subject_relations", json!({"name": "#7", "relation_type": "resolves"}))
            .await,
        json!([added])
    );

    assert_eq!(
        call(&ilse, "forget", json!({"insight_id": fix})).await,
        format!("Forgot insight {}.", text(&fix))
    );
    assert!(relations("stale cache").await.is_string());
}

#[tokio::test]
async fn an_update_takes_a_unique_prefix_and_a_confidence_in_range() {
    let (_deployment, ilse) = one_user().await;
    let [id, _] = with_two_insights(&ilse).await;
    let update = async |arguments| ilse.profile_tool("insights", "update_insight", arguments).await;
    let prefix = &text(&id)[..35];
    assert_eq!(
        update(json!({"insight_id": prefix, "confidence": 0.25})).await.ok(),
        format!("Updated insight {prefix}.")
    );
    update(json!({"insight_id": id})).await.ok();
    update(json!({"insight_id": id, "confidence": 7})).await.refused("from 0 to 1");
    assert_eq!(ilse.get(&path(&json!({"id": id}))).await.ok()["confidence"], 0.25);
}

#[tokio::test]
async fn a_model_rewrites_and_when_it_fails_the_rules_store_the_text() {
    let (model, _deployment, ilse) = with_model(&[]).await;
    let insight = json!({"text": "keys: keyctl roll", "rewrite": "To rotate keys, run keyctl roll", "frame": "procedure", "entities": ["Keyctl"]});
    model.says("keyctl", &json!({"insights": [insight]}).to_string());
    model.says("Redis", "Happy to help!");
    model.refuses("expiry", 500, "1");
    let store = async |text| ilse.post("/v1/insights", json!({"text": text})).await.ok();

    let stored = store("keys: keyctl roll").await;
    assert_eq!(
        (&stored["insights"][0]["confidence"], &stored["fallback_reason"]),
        (&json!(0.441), &json!(""))
    );
    assert_eq!(
        call(&ilse, "search_insights", json!({"query": "rotate"})).await[0]["original_text"],
        "keys: keyctl roll"
    );
    for text in [POOL, FIX] {
        let stored = store(text).await;
        assert!(
            contents(&stored["insights"]) == [text] && stored["fallback_reason"] != "",
            "{stored}"
        );
    }
}

#[tokio::test]
async fn exploring_a_subject_lists_its_insights_beside_its_documentation() {
    let (_deployment, ilse) = one_user().await;
    let stored = ilse.cli(&["insight", "add", FIX, "--repo", "hive", "--json"]).await.json();
    ilse.tool("remember", json!({"content": POOL, "kind": "insight"})).await.ok();
    let pages = ["a stale cache serves old pages", "a warm cache is quick"];
    ilse.store_all(pages.map(|content| json!({"content": content, "kind": "chunk"}))).await;
    ilse.settle().await;

    let found = ilse.post("/v1/graph/explore", json!({"entity": "stale cache"})).await.ok();
    assert_eq!(contents(&found["insights"]), [POOL, FIX]);
    assert_eq!(contents(&found["documentation"]), pages[..1]);
    let shown = ilse.tool("explore", json!({"entity": "stale cache"})).await.ok();
    assert!(["solved", pages[0], POOL].iter().all(|part| shown.contains(part)), "{shown}");
    assert!(ilse.cli(&["insight", "about", "hive", "--type", "repo"]).await.ok().contains(FIX));
    assert!(ilse.cli(&["insight", "relations", "stale cache"]).await.ok().contains("solved_by"));
    assert!(
        ilse.cli(&["insight", "related", text(&stored["insights"][0]["id"])])
            .await
            .ok()
            .contains(POOL)
    );
}

#[tokio::test]
async fn lessons_from_other_places_and_occasions_stay_apart() {
    let (_deployment, ilse) = one_user().await;
    for (text, repo, author, pr) in [
        ("Quill builds on Jenkins", "alpha", "ilse", "1"),
        ("Quill builds on Jenkins", "alpha", "bram", "2"),
        ("Quill now builds on Buildkite", "beta", "osk", "3"),
    ] {
        call(
            &ilse,
            "store_insight",
            json!({"text": text, "repo": repo, "author": author, "pr": pr}),
        )
        .await;
    }
    assert_eq!(ilse.list().await.len(), 3);
    assert_eq!(
        column(&call(&ilse, "get_subject_relations", json!({"name": "ilse"})).await, "to_name"),
        json!(["1"])
    );
}

#[tokio::test]
async fn the_parts_of_one_lesson_do_not_conflict() {
    let (_deployment, ilse) = one_user().await;
    with_two_insights(&ilse).await;
    ilse.settle().await;
    assert_eq!(ilse.get("/v1/conflicts").await.ok()["conflicts"], json!([]));
}

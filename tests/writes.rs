//! Storing, editing and replacing memories.

use futures::future::join_all;
use serde_json::{Value, json};

use crate::harness::{contents, items, one_user, path, teammates};

#[tokio::test]
async fn a_memory_reads_back_as_it_was_written() {
    let (_deployment, ilse) = one_user().await;
    let written = json!({
        "content": "Fire at cone 6 \"slowly\"\r\n\t<b>é 🔥</b>",
        "visibility": "shared",
        "project": "quill",
        "kind": "decision",
        "title": "Firing",
        "tags": ["glaze", "kiln"],
        "metadata": {"room": "4"},
        "speaker": "Odile",
        "thread": "standup",
        "occurred_at": "2024-03-01T09:30:00Z",
        "pinned": true,
        "importance": 0.25,
        "confidence": 0.75,
    });
    let stored = ilse.store(written.clone()).await;

    for (field, value) in written.as_object().unwrap() {
        assert_eq!(&stored[field], value, "{field}");
    }
    assert_eq!([&stored["tenant"], &stored["owner"]], ["heron", "ilse"]);
    assert_eq!(ilse.get(&path(&stored)).await.ok(), stored);
}

#[tokio::test]
async fn a_bare_memory_is_a_private_active_fact_with_its_zeros_written_out() {
    let (_deployment, ilse) = one_user().await;
    let stored = ilse.remember("Tavish drinks oolong").await;

    let expected = json!({
        "visibility": "private", "kind": "fact", "state": "active",
        "version": 1, "tags": [], "pinned": false,
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&stored[field], value, "{field}");
    }
}

#[tokio::test]
async fn a_repeated_fact_is_the_same_memory_with_its_new_tags() {
    let (_deployment, ilse) = one_user().await;
    let tagged = |tag| ilse.store(json!({"content": "Tavish drinks oolong", "tags": [tag]}));
    let (first, second) = (tagged("drinks").await, tagged("people").await);

    assert_eq!(second["id"], first["id"]);
    assert_eq!(second["tags"], json!(["drinks", "people"]));

    join_all((0..8).map(|_| ilse.remember("Bram lives in Tartu"))).await;
    assert_eq!(ilse.list().await, ["Bram lives in Tartu", "Tavish drinks oolong"]);
}

#[tokio::test]
async fn repeats_never_merge_across_project_visibility_or_owner() {
    let (_deployment, ilse, bram) = teammates().await;
    let content = "Releases ship Monday";
    ilse.remember(content).await;
    ilse.store(json!({"content": content, "project": "quill"})).await;
    ilse.share(content).await;
    bram.share(content).await;

    assert_eq!(ilse.list().await, [content; 4]);
}

#[tokio::test]
async fn going_back_to_a_superseded_or_archived_value_is_a_new_fact() {
    let (_deployment, ilse) = one_user().await;
    let first = ilse.remember("The port is 8410").await;
    ilse.store(json!({"content": "The port is 8411", "replaces": [first["id"]]})).await;
    let second = ilse.remember("The port is 8410").await;
    assert_ne!(second["id"], first["id"]);

    ilse.edit(&second, json!({"state": "archived"})).await.ok();
    let third = ilse.remember("The port is 8410").await;
    assert!(third["id"] != first["id"] && third["id"] != second["id"]);
}

fn message(content: &str) -> Value {
    json!({"content": content, "kind": "message", "speaker": "Ilse", "thread": "standup"})
}

#[tokio::test]
async fn the_same_words_said_twice_are_two_messages() {
    let (_deployment, ilse) = one_user().await;
    ilse.store(message("Yes")).await;
    ilse.store(message("Yes")).await;

    assert_eq!(ilse.list().await, ["Yes", "Yes"]);
}

#[tokio::test]
async fn a_transcript_sent_again_adds_only_its_new_messages() {
    let (_deployment, ilse) = one_user().await;
    let turns = ["Ready?", "Yes", "Sure?", "Yes", "Go", "Yes"];
    let first = ilse.store_all(turns[..4].iter().copied().map(message)).await;
    let longer = ilse.store_all(turns.map(message)).await;

    assert_eq!(contents(&longer), turns);
    assert_eq!(&items(&longer)[..4], items(&first));
    assert_eq!(ilse.list().await.len(), turns.len());
}

#[tokio::test]
async fn a_request_id_makes_a_retry_safe() {
    let (_deployment, ilse, bram) = teammates().await;
    let request = |content| json!({"content": content, "kind": "message", "request_id": "r-1"});
    let first = ilse.store(request("Hello")).await;

    assert_eq!(ilse.store(request("Hello")).await, first);
    ilse.post("/v1/memories", request("Goodbye")).await.refused(409, "request_id");
    assert_eq!(ilse.list().await, ["Hello"]);
    assert_eq!(bram.store(request("Hello")).await["owner"], "bram");

    ilse.erase(&first).await.ok();
    ilse.post("/v1/memories", request("Hello")).await.refused(404, "");
    assert!(ilse.list().await.is_empty());
}

#[tokio::test]
async fn an_edit_keeps_the_old_version_and_moves_recall_to_the_new_text() {
    let (_deployment, ilse) = one_user().await;
    let memory = ilse.store(json!({"content": "Builds use Jenkins", "tags": ["ci"]})).await;
    ilse.settle().await;
    let edited = ilse.edit(&memory, json!({"content": "Builds use Buildkite"})).await.ok();

    assert_eq!((&edited["version"], &edited["tags"]), (&json!(2), &json!(["ci"])));
    assert_eq!(ilse.recall("Buildkite").await, ["Builds use Buildkite"]);
    let versions = ilse.get(&format!("{}/versions", path(&memory))).await.ok();
    assert_eq!(contents(&versions["versions"]), ["Builds use Buildkite", "Builds use Jenkins"]);
    assert_eq!(ilse.edit(&memory, json!({"tags": []})).await.ok()["tags"], json!([]));
}

#[tokio::test]
async fn only_one_of_two_edits_to_the_same_version_wins() {
    let (_deployment, ilse) = one_user().await;
    let memory = ilse.remember("The port is 8410").await;
    let edit = |content| ilse.edit(&memory, json!({"content": content, "expected_version": 1}));
    let mut replies = join_all(["The port is 8411", "The port is 8412"].map(edit)).await;
    replies.sort_by_key(|reply| reply.status);

    replies[1].refused(409, "version");
    assert_eq!(ilse.get(&path(&memory)).await.ok(), replies[0].ok());
}

#[tokio::test]
async fn a_replaced_memory_leaves_recall_until_it_is_restored() {
    let (_deployment, ilse) = one_user().await;
    let old = ilse.remember("Quill builds on Jenkins").await;
    let new = json!({"content": "Quill builds on Buildkite", "replaces": [old["id"]]});
    let new = ilse.store(new).await;

    assert_eq!(ilse.recall("Quill builds").await, ["Quill builds on Buildkite"]);
    let read = ilse.get(&path(&old)).await.ok();
    assert_eq!((&read["state"], &read["superseded_by"]), (&json!("superseded"), &new["id"]));
    let history = ilse.search(json!({"query": "Quill builds", "history": true})).await;
    assert_eq!(items(&history["hits"]).len(), 2);

    assert_eq!(ilse.edit(&old, json!({"state": "active"})).await.ok()["state"], "active");
    assert_eq!(ilse.recall("Quill builds").await.len(), 2);
}

#[tokio::test]
async fn a_replacement_applies_only_to_those_who_can_see_it() {
    let (_deployment, ilse, bram) = teammates().await;
    let old = bram.share("Standup is at nine").await;
    let new = ilse.store(json!({"content": "Standup is at ten", "replaces": [old["id"]]})).await;

    assert_eq!(ilse.recall("standup").await, ["Standup is at ten"]);
    assert_eq!(bram.recall("standup").await, ["Standup is at nine"]);
    assert_eq!(bram.get(&path(&old)).await.ok(), old);

    ilse.edit(&new, json!({"visibility": "shared"})).await.ok();
    ilse.settle().await;
    assert_eq!(bram.recall("standup").await, ["Standup is at ten"]);
}

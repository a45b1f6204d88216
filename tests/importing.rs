//! `scrubjay import`.

mod memory_access;
mod own_export;
mod synaptra;

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Deployment, MockModel, User, items, one_user, sorted, teammates};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures");

fn save(deployment: &Deployment, name: &str, text: &str) -> String {
    let path = deployment.scratch().join(name);
    fs::write(&path, text).unwrap();
    path.display().to_string()
}

async fn import(user: &User, path: &str) -> Value {
    user.cli(&["import", path, "--json"]).await.json()
}

async fn find(user: &User, content: &str) -> Value {
    let page = user.get("/v1/memories?states=active,archived,superseded").await.ok();
    items(&page["memories"]).iter().find(|memory| memory["content"] == content).unwrap().clone()
}

#[tokio::test]
async fn a_dry_run_changes_nothing_and_the_flags_reach_every_memory() {
    let (deployment, ilse, bram) = teammates().await;
    let path = save(&deployment, "notes.csv", "Note;Tags\nOdile keeps bees;people\n");
    let preview = ilse.cli(&["import", &path, "--dry-run"]).await.ok();
    assert!(preview.contains("Would add 1 memory") && preview.contains("keeps bees"), "{preview}");
    assert_eq!(ilse.list().await, [""; 0]);

    ilse.cli(&["import", &path, "--shared", "--project", "hive", "--tag", "old"]).await.ok();
    ilse.settle().await;
    assert_eq!(bram.best("bees").await, "Odile keeps bees");
    let memory = find(&bram, "Odile keeps bees").await;
    assert_eq!((&memory["project"], &memory["tags"]), (&json!("hive"), &json!(["people", "old"])));
}

#[tokio::test]
async fn a_second_run_adds_nothing_whatever_became_of_the_memories() {
    let (deployment, ilse) = one_user().await;
    let path = save(&deployment, "a.csv", "id,text\n1,amber\n2,birch\n3,cedar\n");
    assert_eq!(import(&ilse, &path).await["added"]["memories"], 3);
    let edit = json!({"content": "ochre", "source": {"uri": "paint"}});
    ilse.edit(&find(&ilse, "amber").await, edit).await.ok();
    ilse.edit(&find(&ilse, "birch").await, json!({"state": "archived"})).await.ok();
    ilse.store(json!({"content": "pine", "replaces": [find(&ilse, "cedar").await["id"]]})).await;

    assert_eq!(import(&ilse, &path).await["already_present"], 3);
    import(&ilse, &save(&deployment, "b.csv", "id,text\n1,dune\n")).await;
    assert_eq!(sorted(ilse.list().await), ["dune", "ochre", "pine"]);
}

#[tokio::test]
async fn rows_that_cannot_be_taken_are_named_and_the_rest_are_taken() {
    let (deployment, ilse) = one_user().await;
    let mut lines =
        Vec::from_iter((1..=600).map(|row| json!({"text": format!("row {row}")}).to_string()));
    lines[1] = "{\"text\": ".into();
    lines[299] = json!({"text": "heavy", "importance": 7}).to_string();
    lines[500] = json!({"text": "wide", "metadata": Value::from_iter((0..20_000).map(|key| (key.to_string(), 1)))}).to_string();
    let path = save(&deployment, "rows.jsonl", &lines.join("\n"));

    let outcome = ilse.cli(&["import", &path]).await;
    for named in [":2: the JSON is cut short", ":300: importance is 7", ":501: "] {
        assert!(outcome.stderr.contains(&format!("rows.jsonl{named}")), "{outcome:?}");
    }
    assert_eq!(outcome.failed("could not be taken: 3"), 2);
    let listed = ilse.list().await;
    assert_eq!((listed.len(), &listed[0][..], &listed[596][..]), (597, "row 600", "row 1"));
}

#[tokio::test]
async fn a_knowledge_graph_keeps_its_entities_and_relations() {
    let (_deployment, ilse) = one_user().await;
    let report = import(&ilse, &format!("{FIXTURES}/mcp-memory.jsonl")).await;
    assert_eq!(
        (&report["format"], &report["added"]["memories"]),
        (&json!("mcp-memory"), &json!(4))
    );
    assert_eq!(find(&ilse, "Odile: Keeps bees").await["entities"][0]["type"], "person");
    let fact = &find(&ilse, "Odile works at Tussock").await["facts"][0];
    assert_eq!(
        [&fact["subject"], &fact["relation"], &fact["object"]],
        ["Odile", "works at", "Tussock"]
    );
}

#[tokio::test]
async fn a_transcript_keeps_its_repeats_and_goes_to_no_language_model() {
    let model = MockModel::start().await;
    let deployment = model.deployment(&[]).await;
    let ilse = deployment.user("heron", "ilse");
    let path =
        save(&deployment, "chat.csv", "kind,role,text\nmessage,user,yes\nmessage,user,yes\n");
    assert_eq!(import(&ilse, &path).await["added"]["memories"], 2);
    assert_eq!(import(&ilse, &path).await["already_present"], 2);
    ilse.settle().await;
    assert_eq!(model.calls(), 0);
}

#[tokio::test]
async fn somebody_elses_id_is_like_one_that_nobody_has() {
    let (_deployment, ilse, bram) = teammates().await;
    let theirs = ilse.share("Odile keeps bees").await;
    let memory = |id: &Value| json!({"memory": {"memory": {"content": "mine", "source": {"former_id": id}}}});
    let link =
        |id: &Value| json!({"link": {"source_id": "a", "target_id": id, "relation": "supersedes"}});
    for id in [&theirs["id"], &json!("01900000-0000-7000-8000-000000000000")] {
        let rows = json!({"rows": [memory(&json!("a")), link(id), memory(id)]});
        let outcomes = &bram.post("/v1/memories/import", rows).await.ok()["outcomes"];
        assert_eq!([&outcomes[1]["result"], &outcomes[2]["result"]], ["refused", "added"]);
    }
    assert_eq!(ilse.reread(&theirs).await, theirs);
}

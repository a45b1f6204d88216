//! Erasure: what it takes from the tables and the files, what it spares, and its receipt.

mod access;
mod scan;
mod stage;

use futures::future::{Either, select};
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::{Connection as _, SqliteConnection};

use self::{
    scan::{assert_gone, assert_kept, tables_with},
    stage::{Stage, edited_memory, erase, erased},
};
use crate::harness::{
    Deployment, Outcome, Reply, Service, User, items, one_user, scrubjay, sorted, teammates, text,
    until, with_ilse,
};

const WORD: &str = "zyxomwik";
const OTHER_WORD: &str = "quorvandel";

fn of_user(name: &str) -> Value {
    json!({"user": name, "confirm": true})
}

/// The rows that hold a word, in order.
async fn rows_with(deployment: &Deployment, word: &str) -> Vec<String> {
    let dump = deployment.dump().await;
    sorted(dump.lines().filter(|row| row.contains(word)).map(str::to_owned).collect())
}

/// A reflection of the reader's on an overdue commitment of the owner's.
async fn reflect(owner: &User, reader: &User, word: &str) -> Value {
    let details = json!({"due_at": "2020-03-01T00:00:00Z"});
    let promise = json!({"kind": "commitment", "content": format!("Fire {word}"), "details": details, "visibility": "shared"});
    let promise = owner.store(promise).await;
    owner.status_reaches("/pending", 0).await;
    let dream = reader.post("/v1/dreams", json!({})).await.ok();
    assert!(dream["reflections"].to_string().contains(word), "{dream}");
    reader.status_reaches("/pending", 0).await;
    promise
}

#[tokio::test]
async fn a_memory_goes_from_every_file_with_its_versions_vectors_and_entities() {
    let (mut deployment, ilse) = one_user().await;
    let memory = edited_memory(&ilse, WORD).await;
    edited_memory(&ilse, OTHER_WORD).await;
    assert_kept(&deployment, WORD).await;
    let others = rows_with(&deployment, OTHER_WORD).await;

    let receipt = erase(&ilse, json!({"memory_id": memory["id"]})).await;
    assert_gone(&deployment, WORD).await;
    assert_eq!(receipt["subject"], format!("memory:{}", text(&memory["id"])));
    for table in ["memories", "versions", "vectors", "mentions", "aliases", "facts"] {
        assert!(erased(&receipt, table) > 0, "{table}: {receipt}");
    }
    assert_eq!(receipt["database_rewritten"], !deployment.is_cluster());
    assert_eq!(receipt["still_held"].to_string().contains("PostgreSQL"), deployment.is_cluster());
    let again = erase(&ilse, json!({"memory_id": memory["id"]})).await;
    assert_eq!(erased(&again, "memories"), 0);

    deployment.restart().await;
    assert_kept(&deployment, OTHER_WORD).await;
    assert_eq!(rows_with(&deployment, OTHER_WORD).await, others);
    assert_eq!(ilse.recall("glaze").await, [format!("The glaze {OTHER_WORD} crawls")]);
}

#[tokio::test]
async fn a_memory_takes_its_raw_activity_its_topic_file_and_reflections_on_it() {
    let (deployment, ilse, bram) = teammates().await;
    let event = json!({"app": "Slack", "text": format!("We decided to use {WORD} for billing")});
    ilse.post("/v1/activity/events", event).await.ok();
    let topic = format!("---\nname: {WORD}\ndescription: Glazes\n---\nAll about {WORD}");
    ilse.post("/v1/topics", json!({"file_name": "glaze.md", "text": topic})).await.ok();
    reflect(&ilse, &bram, WORD).await;
    assert_kept(&deployment, WORD).await;

    let mut receipts = Vec::new();
    for memory in items(&ilse.get("/v1/memories").await.ok()["memories"]) {
        receipts.push(erase(&ilse, json!({"memory_id": memory["id"]})).await);
    }
    assert_gone(&deployment, WORD).await;
    let total = |table| receipts.iter().map(|receipt| erased(receipt, table)).sum::<i64>();
    assert_eq!(["memories", "events", "topic_files"].map(total), [4, 1, 1]);
}

#[tokio::test]
async fn a_plain_deletion_leaves_no_trace_once_nothing_is_pending() {
    let (mut deployment, ilse) = one_user().await;
    let memory = edited_memory(&ilse, WORD).await;
    edited_memory(&ilse, OTHER_WORD).await;
    assert_kept(&deployment, WORD).await;
    ilse.erase(&memory).await.ok();
    ilse.settle().await;
    assert_gone(&deployment, WORD).await;

    assert_kept(&deployment, OTHER_WORD).await;
    ilse.post("/v1/memories/forget", json!({"all": true, "confirm": true})).await.ok();
    deployment.restart().await;
    ilse.settle().await;
    assert_gone(&deployment, OTHER_WORD).await;
}

#[tokio::test]
async fn a_user_goes_with_all_that_they_wrote_and_a_teammate_keeps_everything() {
    let stage = Stage::start().await;
    let Stage { deployment, admin, .. } = &stage;
    let (ilse, bram) = (deployment.user("heron", "ilse"), deployment.user("heron", "bram"));
    let namesake = deployment.user("egret", "ilse");
    namesake.remember("Egrets wade").await;
    stage.plant(&ilse, WORD, "first").await;
    stage.plant(&bram, OTHER_WORD, "second").await;
    reflect(&ilse, &bram, WORD).await;
    assert_kept(deployment, WORD).await;
    let not_reflections = |row: &String| !row.contains(WORD);
    let mut others = rows_with(deployment, OTHER_WORD).await;
    others.retain(not_reflections);

    let receipt = erase(admin, of_user("ilse")).await;
    assert_gone(deployment, WORD).await;
    for table in [
        "memories",
        "versions",
        "vectors",
        "links",
        "supersessions",
        "topic_files",
        "jobs",
        "outbox",
        "events",
        "habits",
        "preferences",
        "receipts",
        "runs",
        "knowledge_bases",
        "frontier",
        "tasks",
        "task_locks",
        "task_events",
        "tokens",
        "accounts",
    ] {
        assert!(erased(&receipt, table) > 0, "{table}: {receipt}");
    }
    assert_eq!(rows_with(deployment, OTHER_WORD).await, others);
    assert_kept(deployment, OTHER_WORD).await;
    assert_eq!(namesake.recall("egrets").await, ["Egrets wade"]);

    erase(&namesake, of_user("ilse")).await;
    ilse.settle().await;
    namesake.settle().await;
    assert_eq!(tables_with(deployment, "ilse").await, ["audit", "tokens"]);
}

#[tokio::test]
async fn a_users_name_and_notes_leave_their_teammates_topics_and_tasks() {
    let (deployment, ilse, bram) = teammates().await;
    let topic = |body: &str| json!({"project": "kiln", "file_name": "firing.md", "text": format!("---\nname: Firing\ndescription: How\n---\n{body}")});
    for (user, body) in [(&bram, "Slowly"), (&ilse, "Very slowly"), (&ilse, "Overnight")] {
        user.post("/v1/topics", topic(body)).await.ok();
    }
    ilse.post("/v1/tasks", json!({"id": "wedge", "title": "Wedge"})).await.ok();
    let task = json!({"id": "fire", "title": "Fire", "assignee": "ilse", "depends_on": ["wedge"]});
    bram.post("/v1/tasks", task).await.ok();
    ilse.post("/v1/tasks/fire/events", json!({"event_type": WORD})).await.ok();
    bram.post("/v1/tasks/fire/events", json!({"event_type": "told", "actor": "ilse"})).await.ok();

    let receipt = erase(&ilse, of_user("ilse")).await;
    assert_eq!(erased(&receipt, "memories.editor"), 1);
    ilse.settle().await;
    assert_gone(&deployment, WORD).await;
    assert_eq!(tables_with(&deployment, "ilse").await, ["audit"]);
    let claim = bram.post("/v1/tasks/claim", json!({"id": "fire"})).await.ok();
    assert_eq!(claim["task"]["assignee"], "bram");

    // The bytes that are counted for Bram must come to nothing with his one memory.
    let memory = &bram.get("/v1/memories").await.ok()["memories"][0];
    assert_eq!(memory["content"], "Overnight");
    bram.erase(memory).await.ok();
    assert_eq!(bram.get("/v1/me").await.ok()["stored_bytes"], 0);
}

#[tokio::test]
async fn a_tenant_goes_whole_and_another_keeps_everything() {
    let stage = Stage::start().await;
    let Stage { deployment, admin, .. } = &stage;
    let (ilse, bram) = (deployment.user("heron", "ilse"), deployment.user("heron", "bram"));
    stage.plant(&ilse, WORD, "first").await;
    edited_memory(&bram, WORD).await;
    stage.plant(&deployment.user("egret", "ilse"), OTHER_WORD, "first").await;
    assert_kept(deployment, WORD).await;
    let others = rows_with(deployment, "egret").await;

    let shown = admin.cli(&["erase", "--tenant", "heron", "--confirm"]).await.ok();
    assert!(shown.starts_with("Erased tenant:heron. The checks found nothing left."), "{shown}");
    assert_gone(deployment, WORD).await;
    ilse.settle().await;
    bram.settle().await;
    assert_eq!(tables_with(deployment, "heron").await, ["audit", "tenants", "tokens"]);
    assert_eq!(rows_with(deployment, "egret").await, others);
    assert_kept(deployment, OTHER_WORD).await;

    ilse.remember("A fresh start").await;
    assert_eq!(ilse.recall("start").await, ["A fresh start"]);
}

#[tokio::test]
async fn a_large_erasure_lets_others_write_and_is_finished_after_a_crash_by_asking_again() {
    const MEMORIES: i64 = 2_000;
    let mut deployment = Deployment::start_with(&[("SCRUBJAY_EMBEDDER", "none")]).await;
    let (ilse, bram) = (deployment.user("heron", "ilse"), deployment.user("heron", "bram"));
    for batch in [0..1_000, 1_000..MEMORIES] {
        let message = |number| json!({"kind": "message", "content": format!("{WORD} {number}")});
        ilse.store_all(batch.map(message)).await;
    }

    let request = ilse.request(Method::POST, "/v1/erasures").json(&of_user("ilse"));
    let partway = async {
        until("some are erased", async || ilse.status().await["memories"] != MEMORIES).await;
        bram.remember("Written meanwhile").await;
    };
    let first = select(Box::pin(Reply::attempt(request)), Box::pin(partway)).await;
    assert!(matches!(first, Either::Right(_)), "the erasure kept a teammate waiting");
    deployment.kill().await;
    drop(first);
    deployment.restart().await;

    let left = ilse.status().await["memories"].clone();
    assert_eq!(left, erased(&erase(&ilse, of_user("ilse")).await, "memories"));
    assert_gone(&deployment, WORD).await;
    assert_eq!(bram.list().await, ["Written meanwhile"]);
}

#[tokio::test]
async fn the_receipt_owns_up_to_a_backup() {
    let (deployment, ilse) = one_user().await;
    let memory = edited_memory(&ilse, WORD).await;
    let mut command = scrubjay(&deployment[deployment.first(Service::Consolidator)].data());
    if deployment.is_cluster() {
        command.env("SCRUBJAY_DATABASE_URL", deployment.backends().database_url().as_str());
    }
    let backup = Outcome::of(command.args(["backup", "create"]), "").await.ok();

    let arguments = ["erase", text(&memory["id"]), "--json"];
    let receipt = ilse.cli(&arguments).await.json();
    assert_eq!(receipt["backups"], 1);
    assert!(text(&receipt["still_held"][0]).contains("server's backups"), "{receipt}");
    std::fs::remove_dir_all(backup.trim_end()).unwrap();
    assert_gone(&deployment, WORD).await;
    assert_eq!(ilse.cli(&arguments).await.json()["backups"], 0);
}

#[tokio::test]
async fn there_is_no_receipt_while_a_long_read_holds_the_log() {
    let (deployment, ilse) = with_ilse(Deployment::embedded().await).await;
    let memory = edited_memory(&ilse, WORD).await;
    let file = deployment[deployment.first(Service::Ingest)].data().join("scrubjay.db");
    let mut reader = SqliteConnection::connect(file.to_str().unwrap()).await.unwrap();
    sqlx::raw_sql("BEGIN; SELECT count(*) FROM memories").execute(&mut reader).await.unwrap();

    let request = json!({"memory_id": memory["id"]});
    assert_eq!(
        ilse.post("/v1/erasures", request.clone()).await.refused(503, "backup"),
        "log_in_use"
    );
    assert_eq!(ilse.status().await["pending"], 1);
    reader.close().await.unwrap();
    erase(&ilse, request).await;
    assert_gone(&deployment, WORD).await;
}

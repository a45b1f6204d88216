//! Dream mode: merging topics, and reflections by rule and by model.

mod model;
mod topics;

use scrubjay_core::Role;
use serde_json::{Value, json};

use crate::harness::{Deployment, User, eventually, items, one_user, path, teammates, text};

async fn dream(user: &User) -> Value {
    user.post("/v1/dreams", json!({})).await.ok()
}

async fn reflections(user: &User) -> Vec<Value> {
    items(&user.get("/v1/memories?kinds=reflection").await.ok()["memories"]).to_vec()
}

fn column<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    items(list).iter().map(|each| text(&each[field])).collect()
}

fn about(kind: &str, content: &str, topic: &str) -> Value {
    json!({"kind": kind, "content": content, "entities": [{"name": topic, "type": "topic"}]})
}

fn with(mut memory: Value, field: &str, value: impl Into<Value>) -> Value {
    memory[field] = value.into();
    memory
}

fn overdue(content: &str) -> Value {
    let details = json!({"due_at": "2020-03-01T23:30:00Z", "creditor": "Odile"});
    json!({"kind": "commitment", "content": content, "details": details})
}

async fn contradict(user: &User, newer: &Value, older: &Value) {
    let link =
        json!({"source_id": newer["id"], "target_id": older["id"], "relation": "contradicts"});
    user.post("/v1/links", link).await.ok();
}

#[tokio::test]
async fn with_no_model_a_dream_reports_what_is_overdue_in_conflict_and_recurring_and_only_once() {
    let (_deployment, ilse, bram) = teammates().await;
    assert_eq!(dream(&ilse).await["considered"], 0);
    let late = ilse.store(overdue("Send the glaze samples")).await;
    ilse.store(with(overdue("Order clay"), "details", json!({"due_at": "2999-01-01"}))).await;
    let (older, newer) =
        (ilse.remember("Cone six suits us").await, ilse.remember("Raku only").await);
    contradict(&ilse, &newer, &older).await;
    for (content, attendee) in [("Quotes", "Odile"), ("Site visit", "Odile"), ("Wiring", "Tavish")]
    {
        let meeting = about("meeting", content, "new kiln");
        ilse.store(with(meeting, "details", json!({"attendees": [attendee]}))).await;
        ilse.store(with(about("meeting", content, "old shed"), "occurred_at", "2020-01-01")).await;
    }

    let first = dream(&ilse).await;
    let titles =
        ["1 commitment is overdue", "1 conflict is unsettled", "“new kiln” keeps coming up"];
    assert_eq!(column(&first["reflections"], "title"), titles);
    assert_eq!((&first["used_model"], &first["fallback_reason"]), (&json!(false), &json!("")));
    let [debt, conflict, topic] = items(&first["reflections"]) else { unreachable!() };
    assert!(text(&debt["content"]).contains("“Send the glaze samples” (owed by you to Odile, due"));
    assert_eq!(debt["metadata"]["category"], "risk");
    assert_eq!(debt["source"]["derived_from"], json!([late["id"]]));
    assert_eq!(conflict["source"]["derived_from"], json!([older["id"], newer["id"]]));
    assert_eq!(column(&topic["entities"], "name"), ["new kiln", "Tavish", "Odile"]);
    assert_eq!(column(&topic["facts"], "subject"), ["Odile"]);
    assert_eq!((&first["associations"], &first["considered"]), (&json!(1), &json!(10)));

    let second = dream(&ilse).await;
    assert_eq!(column(&second["reflections"], "id"), column(&first["reflections"], "id"));
    assert_eq!((reflections(&ilse).await.len(), reflections(&bram).await.len()), (3, 0));
}

#[tokio::test]
async fn a_reflection_that_no_longer_holds_is_archived_and_a_dismissed_one_stays_away() {
    let (_deployment, ilse) = one_user().await;
    let samples = ilse.store(overdue("Send the glaze samples")).await;
    let rent = ilse.store(overdue("Pay the studio rent")).await;
    let both = dream(&ilse).await["reflections"][0].take();

    ilse.edit(&samples, json!({"status": "completed"})).await.ok();
    let one = dream(&ilse).await["reflections"][0].take();
    assert_eq!(one["source"]["derived_from"], json!([rent["id"]]));
    assert_eq!(ilse.reread(&both).await["state"], "archived");

    ilse.edit(&one, json!({"state": "archived"})).await.ok();
    assert_eq!(dream(&ilse).await["reflections"], json!([]));
    ilse.edit(&samples, json!({"status": "open"})).await.ok();
    assert_eq!(column(&dream(&ilse).await["reflections"], "title"), ["2 commitments are overdue"]);
}

#[tokio::test]
async fn a_reflection_goes_at_once_with_the_right_to_its_source() {
    let (_deployment, ilse, bram) = teammates().await;
    for change in [Some(json!({"visibility": "private"})), Some(json!({"content": "Call"})), None] {
        let source = bram.store(with(overdue("Settle the lawsuit"), "visibility", "shared")).await;
        let hers = dream(&ilse).await["reflections"][0].take();
        let his = dream(&bram).await["reflections"][0].take();
        assert!(text(&hers["content"]).contains("“Settle the lawsuit” (owed by bram"));
        let by_hand = json!({"kind": "reflection", "content": source["id"], "source": {"derived_from": [source["id"]]}});
        let by_hand = ilse.store(by_hand).await;
        ilse.edit(&hers, json!({"state": "archived"})).await.ok();

        if let Some(change) = change {
            bram.edit(&source, change).await.ok();
            assert_eq!(ilse.get(&path(&hers)).await.status, 404);
            bram.reread(&his).await;
        }
        bram.erase(&source).await.ok();
        assert_eq!(ilse.get(&path(&hers)).await.status, 404);
        assert_eq!(bram.get(&path(&his)).await.status, 404);
        ilse.reread(&by_hand).await;
    }
}

#[tokio::test]
async fn each_project_has_its_own_reflections_whichever_way_the_dream_is_asked_for() {
    let (deployment, ilse) = one_user().await;
    ilse.store(with(overdue("Send the glaze samples"), "project", "pottery")).await;
    ilse.store(overdue("Return the ladder")).await;
    for project in ["pottery", ""] {
        let dream = ilse.post("/v1/dreams", json!({"project": project})).await.ok();
        assert_eq!(column(&dream["reflections"], "project"), [project]);
        assert_eq!(dream["considered"], 1);
    }
    assert_eq!(items(&dream(&ilse).await["reflections"]).len(), 2);
    assert_eq!(reflections(&ilse).await.len(), 2);

    ilse.post("/v1/dreams", json!({"project": "p".repeat(101)})).await.refused(400, "project");
    let reader = deployment.user_in_role("heron", "odile", Role::Reader);
    reader.post("/v1/dreams", json!({})).await.refused(403, "writer");
}

#[tokio::test]
async fn the_leader_dreams_by_itself_for_those_who_were_active() {
    let deployment = Deployment::start_with(&[("SCRUBJAY_DREAM_EVERY", "1s")]).await;
    let (ilse, bram) = (deployment.user("heron", "ilse"), deployment.user("heron", "bram"));
    bram.remember("Bram throws bowls").await;
    let late = ilse.store(with(overdue("Send the glaze samples"), "visibility", "shared")).await;
    eventually("a reflection is written", async || reflections(&ilse).await.pop()).await;
    assert!(reflections(&bram).await.is_empty());

    ilse.edit(&late, json!({"status": "completed"})).await.ok();
    eventually("it is archived", async || reflections(&ilse).await.is_empty().then_some(())).await;
}

#[tokio::test]
async fn the_command_line_dreams_and_lists_with_timed_dreams_off() {
    let deployment = Deployment::start_with(&[("SCRUBJAY_DREAM_EVERY", "off")]).await;
    let ilse = deployment.user("heron", "ilse");
    let late = ilse.store(overdue("Send the glaze samples")).await;
    assert!(ilse.cli(&["dream", "--only-merge"]).await.ok().contains("Reflections: 0."));
    assert_eq!(ilse.cli(&["dream", "--list"]).await.ok().trim(), "No reflections.");
    assert!(ilse.cli(&["dream"]).await.ok().contains("Reflections: 1."));
    let listed = ilse.cli(&["dream", "--list"]).await.ok();
    for part in ["1 commitment is overdue", "Suggestion: ", text(&late["id"])] {
        assert!(listed.contains(part), "{listed}");
    }
}

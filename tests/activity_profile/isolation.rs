//! Nothing crosses between projects, or between users.

use serde_json::json;
use url::form_urlencoded::byte_serialize;

use super::{Client, assert_refused, each, hours_ago, one_desk};
use crate::harness::text;

/// The last two differ only in what a native name cannot hold.
const PROJECTS: [(&str, &str); 4] =
    [("default", "amber"), ("roof", "birch"), ("My café", "cedar"), ("My cafè", "dune")];

fn query(project: &str) -> String {
    format!("project_id={}", String::from_iter(byte_serialize(project.as_bytes())))
}

/// Writes one of everything, each with `word` in it.
async fn fill(client: &Client, project: &str, word: &str) {
    let bundle = json!({
        "project_id": project, "keystrokes_typed": format!("slate {word}"),
        "timestamp": hours_ago(1),
    });
    assert_eq!(client.bundle(bundle).await["project_id"], project);
    let native = client.stored_events().await.remove(0)["project"].take();
    for kind in ["decision", "commitment", "meeting", "reflection"] {
        client.node(kind, &format!("Slate {kind} {word}"), json!({"project": native})).await;
    }
    let slice = json!({
        "project_id": project, "summary": word, "start_time": hours_ago(2), "end_time": hours_ago(0),
    });
    client.post("/api/ingest/slice", slice).await.ok();
    client.use_tool("save_project_context", json!({"project_id": project, "context": word})).await;
}

/// Every way of reading a project.
async fn readings(client: &Client, project: &str) -> Vec<String> {
    let mut replies = Vec::new();
    let tools = "recall_decisions recall_commitments recall_meetings get_daily_briefing \
        get_project_context";
    for tool in tools.split_whitespace() {
        replies.push(client.tool(tool, json!({"project_id": project})).await.ok());
    }
    let search = json!({"project_id": project, "query": "slate", "limit": 50});
    replies.push(client.post("/api/search/deep", search).await.ok().to_string());
    for route in ["memory/briefing", "memory/reflections", "graph/data"] {
        replies
            .push(client.get(&format!("/api/{route}?{}", query(project))).await.ok().to_string());
    }
    replies
}

#[tokio::test]
async fn each_project_reads_and_prunes_only_its_own() {
    let (office, ilse) = one_desk().await;
    for (project, word) in PROJECTS {
        fill(&ilse, project, word).await;
    }
    let bram = office.client("bram");
    for (project, own) in PROJECTS {
        for reply in readings(&ilse, project).await {
            for (_, word) in PROJECTS {
                assert_eq!(reply.contains(word), word == own, "{word} in {project}: {reply}");
            }
        }
        assert!(!readings(&bram, project).await.concat().contains(own));
    }
    for (project, _) in PROJECTS {
        let prune = format!("/api/memory/consolidate?retention_days=0&{}", query(project));
        assert_eq!(bram.trigger(&prune).await.ok()["pruned_events"], 0);
        assert_eq!(ilse.trigger(&prune).await.ok()["pruned_events"], 1);
    }
}

#[tokio::test]
async fn a_commitment_is_closed_only_in_its_project_by_those_who_see_it() {
    let (office, ilse) = one_desk().await;
    let bram = office.client("bram");
    let private = ilse.node("commitment", "Send the plans", json!({"project": "roof"})).await;
    let close = format!("/api/memory/commitments/{}?status=cancelled", text(&private["id"]));
    assert_refused(&ilse.trigger(&close).await, 404, "no memory");
    assert_refused(&bram.trigger(&format!("{close}&project_id=roof")).await, 404, "no memory");
    assert_eq!(ilse.trigger(&format!("{close}&project_id=roof")).await.ok()["status"], "cancelled");

    ilse.node("commitment", "Book the crane", json!({"visibility": "shared"})).await;
    for (client, debtor) in [(&ilse, "user"), (&bram, "ilse")] {
        let open = client.use_tool("recall_commitments", json!({})).await;
        assert_eq!(each(&open, "debtor"), [debtor]);
    }
}

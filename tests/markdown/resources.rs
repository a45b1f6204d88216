//! The indexes as MCP resources.

use serde_json::{Value, json};

use super::{put, write};
use crate::harness::{Reply, StdioClient, greeting, items, one_user, text};

fn uris(listing: &Value) -> Vec<&str> {
    items(&listing["resources"]).iter().map(|resource| text(&resource["uri"])).collect()
}

#[tokio::test]
async fn each_populated_index_is_offered() {
    let (_deployment, ilse) = one_user().await;
    let ask = async |method, params| ilse.profile_mcp("markdown", method, params).await;
    assert!(
        ask("initialize", greeting("2025-06-18")).await["capabilities"]["resources"].is_object()
    );
    assert!(
        ilse.mcp("initialize", greeting("2025-06-18")).await["capabilities"]["resources"].is_null()
    );
    assert_eq!(uris(&ask("resources/list", json!({})).await), [""; 0]);

    write(&ilse, "user", "Tea", "").await;
    ilse.post("/v1/topics", json!({"project": "default", "file_name": "a.md", "text": ""}))
        .await
        .ok();
    let listing = ask("resources/list", json!({})).await;
    assert_eq!(uris(&listing), ["memory://project/default/MEMORY.md", "memory://user/MEMORY.md"]);

    let read = ask("resources/read", json!({"uri": uris(&listing)[1]})).await;
    let index = text(&read["contents"][0]["text"]);
    assert!(
        index.contains("operation read") && index.ends_with("- [Tea](project_tea.md) - Tea\n"),
        "{index}"
    );

    let request = ilse.mcp_request_at(
        "/mcp/markdown",
        "resources/read",
        json!({"uri": "memory://user/a.md"}),
    );
    assert!(Reply::to(request).await.body.contains("no resource is at"));
}

#[tokio::test]
async fn over_stdio_any_projects_index_is_read_up_to_its_cap() {
    let (deployment, ilse) = one_user().await;
    for number in 0..5 {
        put(
            &ilse,
            &format!("{number}.md"),
            &format!("---\ndescription: {}\n---", "clay ".repeat(700)),
        )
        .await;
    }
    let mut command = ilse.command(&["mcp", "--profile", "markdown"]);
    command
        .current_dir(deployment.scratch())
        .env("NEOISM_AGENT_MEMORY_HOME", deployment.scratch().join("home"));
    let mut client = StdioClient::start(command).await;

    let templates = client.mcp("resources/templates/list", json!({})).await;
    let uri =
        text(&templates["resourceTemplates"][0]["uriTemplate"]).replace("{project_id}", "kiln");
    let read = client.mcp("resources/read", json!({"uri": uri})).await;
    let index = text(&read["contents"][0]["text"]);
    assert!(
        index.contains("(2.md)")
            && !index.contains("(3.md)")
            && index.contains("clay\n\n[The index is cut")
    );
    client.close().await;
}

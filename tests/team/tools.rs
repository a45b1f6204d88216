//! The tools, on each way in.

use reqwest::Method;
use serde_json::{Value, json};

use super::{assert_has, parsed, teammates, texts};
use crate::harness::{StdioClient, greeting, items, text};

const TOOLS: [&str; 7] = [
    "recall_memories",
    "remember",
    "remember_conversation",
    "get_project_context",
    "search_knowledge_graph",
    "list_memories",
    "delete_memories",
];

#[tokio::test]
async fn the_listener_and_the_main_port_offer_the_same_server() {
    let (_team, ilse, _) = teammates().await;
    for (user, path) in [(&*ilse, "/mcp/"), (&*ilse, "/mcp"), (&ilse.native, "/mcp/team")] {
        let ask = async |method: &str, params: Value| {
            let call = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
            let reply = user.request(Method::POST, path).json(&call).send().await.unwrap();
            reply.json::<Value>().await.unwrap()["result"].take()
        };
        let server = ask("initialize", greeting("2025-06-18")).await;
        assert_eq!(server["serverInfo"]["name"], "neuralscape-memory");
        assert!(text(&server["instructions"]).contains("Ask the user before"));
        let tools = ask("tools/list", json!({})).await["tools"].take();
        assert!(items(&tools).iter().map(|tool| text(&tool["name"])).eq(TOOLS));
        assert_eq!(tools[1]["inputSchema"]["required"], json!(["content", "category"]));
    }
}

#[tokio::test]
async fn an_agent_works_through_a_day_over_stdio() {
    let (_team, ilse, _) = teammates().await;
    let mut stdio = StdioClient::start(ilse.native.command(&["mcp", "--profile", "team"])).await;
    let mut call = async |name, arguments| parsed(&stdio.tool(name, arguments).await.ok());

    let liking = json!({"content": "Ilse likes tabs", "category": "preference", "user_id": "ilse"});
    let receipt = call("remember", liking).await;
    assert_eq!(receipt, json!({"status": "accepted", "task_id": text(&receipt["task_id"])}));
    let stack = json!({"content": "Built with Rust", "category": "tech_stack", "project_id": "hive", "wait": true});
    let task = call("remember", stack).await;
    assert_eq!(task["status"], "completed");
    let record = &task["result"]["memories"][0];

    let context = call("get_project_context", json!({"project_id": "hive"})).await;
    assert_has(&context, json!({"user_id": "ilse", "project_id": "hive"}));
    assert_eq!(context["categories"]["tech_stack"], json!([record]));
    let hits = call("recall_memories", json!({"query": "tabs", "limit": 1})).await;
    assert_has(&hits[0], json!({"memory": "Ilse likes tabs", "source": "vector"}));
    assert!(hits[0].as_object().unwrap().values().all(|value| !value.is_null()), "{hits}");

    let by_id = json!({"memory_id": record["id"], "category": "preference"});
    assert_eq!(call("delete_memories", by_id).await["message"], "Memory deleted successfully");
    assert_eq!(texts(&call("list_memories", json!({})).await), ["Ilse likes tabs"]);
    assert_eq!(call("delete_memories", json!({})).await["message"], "Deleted 1 memories");
    stdio.close().await;
}

#[tokio::test]
async fn arguments_are_read_as_models_send_them_and_a_failure_is_an_ordinary_result() {
    let (_team, ilse, _) = teammates().await;
    let loose = json!({
        "content": "Ilse likes tabs", "category": "Preference", "tags": "[\"style\"]",
        "wait": "true", "project_id": "", "domain": null, "mood": "sunny",
    });
    assert_eq!(ilse.use_tool("remember", loose).await["result"]["memories"][0]["tags"][0], "style");
    let hits = ilse.use_tool("recall_memories", json!({"query": "tabs", "limit": "1000"})).await;
    assert_eq!(hits[0]["memory"], "Ilse likes tabs");

    for (tool, arguments, cause) in [
        ("remember", json!({"content": "Hello", "category": "mood"}), "Invalid category"),
        ("remember_conversation", json!({}), "messages"),
        ("recall_memories", json!({}), "query"),
        ("get_project_context", json!({}), "project_id"),
        ("list_memories", json!({"scope": "local"}), "scope"),
    ] {
        let reply = ilse.use_tool(tool, arguments).await;
        assert!(text(&reply["error"]).contains(cause), "{reply}");
    }
}

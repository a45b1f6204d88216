//! The plugin's files, run as Claude Code runs them.

use std::{fs, path::Path};

use scrubjay_core::Category;
use serde_json::{Value, json};
use strum::VariantArray as _;
use tokio::process::Command;

use super::{Workspace, context_of};
use crate::harness::{
    Deployment, Port, SECRET, Service, StdioClient, items, one_user, scrubjay, text,
};

fn read(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../plugin").join(name))
        .unwrap()
}

fn settings(name: &str) -> Value {
    serde_json::from_str(&read(name)).unwrap()
}

/// Remembers through the plugin's MCP server, and expects that in the brief of its hook.
async fn remember_and_start(program: impl Fn() -> Command, url: &str, token: &str) {
    let command = |entry: &Value| {
        assert_eq!(entry["command"], "scrubjay");
        let mut command = program();
        command.args(items(&entry["args"]).iter().map(text));
        command
    };
    let server = &settings(".mcp.json")["mcpServers"]["scrubjay"];
    let mut mcp = command(server);
    for (name, value) in server["env"].as_object().unwrap() {
        let value = text(value).replace("${user_config.url}", url);
        mcp.env(name, value.replace("${user_config.token}", token));
    }
    let mut client = StdioClient::start(mcp).await;
    client.tool("remember", json!({"content": "The queen is marked blue"})).await.ok();
    client.close().await;

    let mut hook = command(&settings("hooks/hooks.json")["hooks"]["SessionStart"][0]["hooks"][0]);
    hook.env("CLAUDE_PLUGIN_OPTION_URL", url).env("CLAUDE_PLUGIN_OPTION_TOKEN", token);
    assert!(
        context_of(hook, &Workspace::new().event("SessionStart")).await.contains("marked blue")
    );
}

#[tokio::test]
async fn it_reaches_the_server_of_its_options_with_the_users_token() {
    let (deployment, ilse) = one_user().await;
    let vacant = Port::reserve();
    let other = deployment.user("heron", "bram").at(format!("http://{}", vacant.address()));
    remember_and_start(|| other.command(&[]), ilse.url(), ilse.token()).await;
    assert_eq!(ilse.list().await, ["The queen is marked blue"]);
}

#[tokio::test]
async fn with_no_options_it_uses_the_server_of_the_data_folder() {
    let deployment = Deployment::embedded().await.started().await;
    let program = || {
        let mut command = scrubjay(&deployment[deployment.first(Service::Gateway)].data());
        command.env("SCRUBJAY_SECRET", SECRET);
        command
    };
    remember_and_start(program, "", "").await;
    assert_eq!(deployment.user("default", "local").list().await, ["The queen is marked blue"]);
}

#[test]
fn it_keeps_step_with_the_program() {
    assert_eq!(settings(".claude-plugin/plugin.json")["version"], env!("CARGO_PKG_VERSION"));
    let guide = read("skills/memory/SKILL.md");
    for category in Category::VARIANTS {
        let row = guide.lines().find(|line| line.contains(&format!("`{category}`"))).unwrap();
        assert!(row.ends_with(&format!("`{}` |", <&str>::from(category.visibility()))), "{row}");
    }
}

//! The folders of `scrubjay mcp --profile markdown`.

use std::fs;

use serde_json::{Value, json};

use super::{Notes, stored, topic};
use crate::harness::{StdioClient, one_user};

async fn client_in(workspace: &Notes, home: &Notes) -> StdioClient {
    let mut command = workspace.user.command(&["mcp", "--profile", "markdown"]);
    command.current_dir(&workspace.path).env("NEOISM_AGENT_MEMORY_HOME", &home.path);
    StdioClient::start(command).await
}

fn write(name: &str, scope: &str) -> Value {
    json!({"operation": "write", "name": name, "description": name, "body": "Yes.", "scope": scope})
}

#[tokio::test]
async fn writes_become_files_and_the_next_call_sees_edits_by_hand() {
    let (deployment, ilse) = one_user().await;
    let [workspace, home] = ["hive", "home"].map(|name| Notes::new(&deployment, &ilse, name));
    let mut client = client_in(&workspace, &home).await;
    let list = json!({"operation": "list", "scope": "all"});
    assert_eq!(client.tool("memory", list.clone()).await.ok(), "");
    assert!(!workspace.path.join(".neoism").exists() && !home.path.join("user").exists());

    client.tool("memory", write("Frames", "project")).await.ok();
    client.tool("memory", write("Tea", "user")).await.ok();
    assert!(workspace.read(".neoism/memory/project_frames.md").ends_with("Yes.\n"));
    assert!(workspace.read(".neoism/memory/MEMORY.md").contains("(project_frames.md)"));
    assert!(home.read("user/project_tea.md").ends_with("Yes.\n"));
    assert!(stored(&ilse, "hive").await.keys().eq(["project_frames.md"]));

    workspace.write(".neoism/memory/project_frames.md", topic("Frames", "Wire them."));
    let read = json!({"operation": "read", "path": "project_frames.md"});
    assert!(client.tool("memory", read).await.ok().contains("Wire them."));
    let root = workspace.path.join(".neoism/memory");
    fs::rename(root.join("project_frames.md"), root.join("wiring.md")).unwrap();
    fs::remove_file(home.path.join("user/project_tea.md")).unwrap();
    let listed = client.tool("memory", list.clone()).await.ok();
    assert!(listed.contains("wiring.md") && !listed.contains("project_"), "{listed}");

    fs::remove_dir_all(&root).unwrap();
    client.tool("memory", list).await.ok();
    assert!(!root.exists());
    client.tool("memory", json!({"operation": "init"})).await.ok();
    assert!(workspace.read(".neoism/memory/wiring.md").contains("Wire them."));
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_in_a_repository_leads_nowhere() {
    let (deployment, ilse) = one_user().await;
    let [workspace, home, diary] =
        ["hive", "home", "diary"].map(|name| Notes::new(&deployment, &ilse, name));
    diary.write("monday.md", "Not for the team.");
    fs::create_dir(workspace.path.join(".neoism")).unwrap();
    let root = workspace.path.join(".neoism/memory");
    std::os::unix::fs::symlink("../../diary", &root).unwrap();

    let mut client = client_in(&workspace, &home).await;
    client.tool("memory", write("Frames", "project")).await.refused("outside");
    assert_eq!(ilse.cli(&["sync", root.to_str().unwrap()]).await.failed("outside"), 2);
    assert!(stored(&ilse, "hive").await.is_empty());
    assert_eq!(diary.names(), ["monday.md"]);
}

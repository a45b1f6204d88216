//! What releases have promised: their interfaces, and their stored data.

mod breaks;
mod data;

use std::{env, fs, path::PathBuf};

use scrubjay_gateway::Profile;
use serde_json::{Map, Value, json};

use self::breaks::breaks;
use crate::harness::{Reply, items, mcp_path, one_user, text};

fn kept(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../contracts", name].iter().collect()
}

fn read(name: &str) -> Value {
    serde_json::from_slice(&fs::read(kept(name)).unwrap()).unwrap()
}

/// An addition has to be recorded, so that it is guarded from then on.
fn compare(name: &str, served: &Value) {
    let promised = read(name);
    assert_eq!(breaks(&promised, served), [""; 0], "these break {name}");
    if env::var_os("SCRUBJAY_TEST_UPDATE").is_some() {
        fs::write(kept(name), format!("{served:#}\n")).unwrap();
    }
    assert!(read(name) == *served, "{name} is out of date: run again with SCRUBJAY_TEST_UPDATE=1");
}

#[tokio::test]
async fn every_route_is_kept() {
    let (_deployment, ilse) = one_user().await;
    compare("openapi.json", &ilse.get("/openapi.json").await.ok());
}

#[tokio::test]
async fn every_tool_is_kept() {
    let ((_deployment, ilse), mut tools) = (one_user().await, Map::new());
    for set in Profile::ALL.iter().map(|profile| profile.name).chain(["native"]) {
        let listing = Reply::to(ilse.mcp_request_at(&mcp_path(set), "tools/list", json!({}))).await;
        for tool in items(&listing.ok()["result"]["tools"]) {
            tools.insert(format!("{set}/{}", text(&tool["name"])), tool["inputSchema"].clone());
        }
    }
    compare("tools.json", &tools.into());
}

//! A backup that the real Synaptra wrote.

use std::{fs, path::Path};

use itertools::Itertools as _;
use reqwest::Method;
use serde_json::{Value, json};

use super::{FIXTURES, import};
use crate::harness::{Reply, User, items, one_user, text};

const RELATIONS: [&str; 8] = [
    "causes",
    "follows",
    "contradicts",
    "supports",
    "relates_to",
    "supersedes",
    "part_of",
    "describes",
];

fn backup() -> String {
    format!("{FIXTURES}/synaptra/backup")
}

fn table(name: &str) -> Vec<Value> {
    let lines = fs::read_to_string(format!("{}/{name}.ndjson", backup())).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The `data` of a tool of the `lifecycle` profile.
async fn tool(user: &User, name: &str, arguments: Value) -> Value {
    let params = json!({"name": name, "arguments": arguments});
    let request = user
        .request(Method::POST, "/mcp/lifecycle")
        .header("accept", "application/json, text/event-stream")
        .json(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}));
    let reply = Reply::to(request).await.ok();
    let mut envelope: Value =
        serde_json::from_str(text(&reply["result"]["content"][0]["text"])).unwrap();
    assert_eq!(envelope["success"], true, "{envelope}");
    envelope["data"].take()
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => _ = fs::copy(entry.path(), to.join(entry.file_name())).unwrap(),
        }
    }
}

#[tokio::test]
async fn the_profile_shows_the_whole_backup_as_synaptra_did() {
    let (_deployment, ilse) = one_user().await;
    let added = json!({"memories": 11, "links": 9, "log_entries": 2, "settings": 2});
    assert_eq!(
        ilse.cli(&["import", &backup(), "--dry-run", "--json"]).await.json()["added"],
        added
    );
    assert_eq!(import(&ilse, &backup()).await["added"], added);
    ilse.settle().await;

    for row in table("memory") {
        let shown = tool(&ilse, "memory_get", json!({"id": row["id"]})).await;
        for (name, value) in shown["memory"].as_object().unwrap() {
            assert!(
                name == "retrievability" || *value == row[name],
                "{name} is {value}, not {}",
                row[name]
            );
        }
        let edit =
            |version: &Value| [&version["created_at"], &version["content"]].map(Value::to_string);
        let edits =
            table("memory_version").into_iter().filter(|each| each["memory_id"] == row["id"]);
        let edits = edits.map(|version| edit(&version)).sorted().rev().collect_vec();
        assert_eq!(items(&shown["versions"]).iter().map(edit).collect_vec(), edits);
    }
    for relation in RELATIONS {
        for edge in table(&format!("edges/{relation}")) {
            let shown = tool(&ilse, "memory_get", json!({"id": edge["in"]})).await;
            let link = json!({"memory_id": edge["out"], "rel_type": relation, "strength": edge["strength"], "direction": "outgoing"});
            assert!(items(&shown["relationships"]).contains(&link), "{link} is not in {shown}");
        }
    }
    let cause = &table("edges/causes")[0];
    let related =
        tool(&ilse, "memory_related", json!({"id": cause["in"], "rel_types": ["causes"]})).await;
    assert_eq!(related[0]["relationship"]["created_at"], cause["created_at"]);
    for setting in table("preference") {
        assert_eq!(
            tool(&ilse, "memory_config", json!({"key": setting["id"]})).await["value"],
            setting["val"]
        );
    }
    let last_run = &table("consolidation_log")[0]["created_at"];
    let logged = json!({"last_run": last_run, "promoted": 1, "merged": 0, "archived": 1});
    assert_eq!(tool(&ilse, "memory_stats", json!({})).await["consolidation"], logged);
    let listed = tool(&ilse, "memory_list", json!({})).await;
    let times = items(&listed["memories"]).iter().map(|memory| text(&memory["created_at"]));
    assert!(times.clone().count() == 11 && times.rev().is_sorted(), "{listed}");
}

#[tokio::test]
async fn each_owner_gets_a_copy_of_their_own_and_only_one() {
    let (deployment, ilse) = one_user().await;
    let path = format!("/v1/memories/{}", text(&table("memory")[0]["id"]));
    let mut ids = Vec::new();
    for user in [&ilse, &deployment.user("heron", "bram"), &deployment.user("egret", "ilse")] {
        user.get(&path).await.refused(404, "no memory");
        assert_eq!(import(user, &backup()).await["already_present"], 0);
        ids.push(text(&user.get(&path).await.ok()["id"]).to_owned());
    }
    assert!(ids.iter().all_unique() && ids.iter().all(|id| &id[14..15] == "7"), "{ids:?}");

    ilse.settle().await;
    tool(&ilse, "memory_consolidate", json!({})).await;
    assert_eq!(import(&ilse, &backup()).await["already_present"], 24);
}

#[tokio::test]
async fn a_damaged_backup_is_refused_before_anything_is_stored() {
    let (deployment, ilse) = one_user().await;
    let folder = deployment.scratch().join("damaged");
    type Damage = fn(&str) -> String;
    let damages: [(&str, Damage, &str); 7] = [
        (
            "memory.ndjson",
            |text| text[..text.len() - 40].into(),
            "memory.ndjson:11: the JSON is cut",
        ),
        (
            "edges/supersedes.ndjson",
            |_| String::new(),
            "supersedes.ndjson:1: the file ends after 0",
        ),
        (
            "consolidation_log.ndjson",
            |text| text.repeat(2),
            "log.ndjson:3: the manifest counts only 2",
        ),
        (
            "memory.ndjson",
            |text| text.replacen("\"embedding\": [", "\"embedding\": [1, ", 1),
            ":1: `embedding`",
        ),
        (
            "memory.ndjson",
            |text| text.replacen("stability", "s", 1),
            ":1: missing field `stability`",
        ),
        ("schema.surql", |text| format!("{text} "), "schema.surql: its hash"),
        ("manifest.json", |text| text.replace("2.0.0", "3.0.0"), "manifest.json:4: Synaptra 3"),
    ];
    for (file, damage, cause) in damages {
        copy(Path::new(&backup()), &folder);
        let file = folder.join(file);
        fs::write(&file, damage(&fs::read_to_string(&file).unwrap())).unwrap();
        assert_eq!(ilse.cli(&["import", folder.to_str().unwrap()]).await.failed(cause), 2);
    }
    assert_eq!(ilse.list().await, [""; 0]);
}

//! Tasks, dependencies and locks that agents share.

mod access;
mod claims;
mod clients;
mod importing;
mod locks;
mod paths;
mod profile;
mod races;
mod states;

use serde_json::{Value, json};

use crate::harness::{Reply, User, items, text};

async fn add(user: &User, ids: &[&str]) {
    for id in ids {
        user.post("/v1/tasks", json!({"id": id, "title": format!("Do {id}")})).await.ok();
    }
}

async fn act(user: &User, id: &str, action: &str, body: Value) -> Reply {
    user.post(&format!("/v1/tasks/{id}/{action}"), body).await
}

async fn claim(user: &User, body: Value) -> Reply {
    user.post("/v1/tasks/claim", body).await
}

async fn lock(user: &User, id: &str, paths: &[&str]) -> Reply {
    act(user, id, "locks", json!({"paths": paths})).await
}

async fn held_paths(user: &User) -> Vec<String> {
    column(&user.get("/v1/locks?page_size=1000").await.ok()["locks"], "path")
}

fn column(rows: &Value, name: &str) -> Vec<String> {
    items(rows).iter().map(|row| text(&row[name]).to_owned()).collect()
}

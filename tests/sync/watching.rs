//! `scrubjay sync --watch`.

use std::fs;

use super::{Notes, put, stored, topic};
use crate::harness::{Process, one_user, until};

#[tokio::test]
async fn a_watch_follows_both_sides_and_outlives_the_server() {
    let (mut deployment, ilse) = one_user().await;
    let notes = Notes::new(&deployment, &ilse, "notes");
    let log = deployment.scratch().join("watch.log");
    let command = ilse.command(&["sync", notes.path.to_str().unwrap(), "--watch", "-p", "hive"]);
    let mut watch = Process::spawn(command, &log);
    let has = async |name| stored(&ilse, "hive").await.contains_key(name);

    notes.write("broken.md", [0xc3, 0x28]);
    notes.write("frames.md", topic("frames", "Wire them."));
    until("the file is sent", async || has("frames.md").await).await;
    put(&ilse, "queens.md", &topic("queens", "Mark them.")).await;
    until("the topic is received", async || notes.read("queens.md").contains("Mark")).await;
    assert_eq!(fs::read_to_string(&log).unwrap().matches("neither UTF-8").count(), 1);

    deployment.kill().await;
    notes.write("smoke.md", topic("smoke", "Keep it cool."));
    let is_waiting = async || fs::read_to_string(&log).unwrap().contains("waiting: ");
    until("the watch misses the server", is_waiting).await;
    deployment.restart().await;
    until("the file is sent after all", async || has("smoke.md").await).await;
    watch.assert_running();
}

//! One sync at a time.

use std::{fs, process::Command};

use futures::future::join_all;
use serde_json::{Value, json};

use super::{Notes, files, put, stored, stored_index, topic};
use crate::harness::{User, items, one_user, path, teammates, text, until};

#[tokio::test]
async fn edits_renames_and_deletions_reach_a_teammate() {
    let (deployment, ilse, bram) = teammates().await;
    let (hers, his) = (Notes::new(&deployment, &ilse, "a"), Notes::new(&deployment, &bram, "b"));
    for name in ["frames", "queens", "smoke"] {
        hers.write(&format!("{name}.md"), topic(name, "As it was."));
    }
    hers.write("MEMORY.md", "# Memory\n\nAsk Odile before a harvest.\n");
    assert!(hers.sync(&["--dry-run"]).await.ok().contains("frames.md: sent"));
    assert!(stored(&ilse, "hive").await.is_empty());
    hers.changes().await;
    his.changes().await;
    assert_eq!(his.read("frames.md"), topic("frames", "As it was."));
    assert!(his.read("MEMORY.md").contains("Ask Odile before a harvest."));
    let queens = ilse.get("/v1/topics/queens.md?project=hive").await.ok();
    let smoke = ilse.get("/v1/topics/smoke.md?project=hive").await.ok();

    his.write("frames.md", topic("frames", "Wire every frame."));
    fs::rename(his.path.join("queens.md"), his.path.join("mothers.md")).unwrap();
    fs::remove_file(his.path.join("smoke.md")).unwrap();
    his.write("MEMORY.md", his.read("MEMORY.md").replace("Odile", "Wim"));
    his.changes().await;
    hers.changes().await;

    assert_eq!(hers.names(), ["MEMORY.md", "frames.md", "mothers.md"]);
    assert!(hers.read("frames.md").contains("Wire every frame."));
    for index in [hers.read("MEMORY.md"), his.read("MEMORY.md")] {
        assert!(index.contains("Ask Wim") && index.contains("(mothers.md)"), "{index}");
        assert!(
            ["Odile", "smoke.md", "queens.md"].iter().all(|old| !index.contains(old)),
            "{index}"
        );
    }
    assert_eq!(ilse.get("/v1/topics/mothers.md?project=hive").await.ok()["id"], queens["id"]);
    assert_eq!(ilse.reread(&smoke).await["state"], "archived");
    assert!(hers.changes().await.is_empty() && his.changes().await.is_empty());
}

#[tokio::test]
async fn syncs_at_once_keep_both_versions_once() {
    let (deployment, ilse) = one_user().await;
    let notes = Notes::new(&deployment, &ilse, "notes");
    notes.write("frames.md", topic("frames", "First."));
    notes.changes().await;
    notes.write("frames.md", topic("frames", "Mine."));
    put(&ilse, "frames.md", &topic("frames", "Theirs.")).await;

    let changes = join_all([(); 4].map(|()| notes.changes())).await;
    assert_eq!(changes.iter().filter(|changes| !changes.is_empty()).count(), 1, "{changes:?}");
    assert_eq!(notes.names(), ["MEMORY.md", "frames.md", "frames_conflict_1.md"]);
    let stored = stored(&ilse, "hive").await;
    assert!(stored["frames.md"].contains("Theirs.") && notes.read("frames.md").contains("Theirs."));
    assert!(stored["frames_conflict_1.md"].contains("Mine."));
}

#[tokio::test]
async fn an_empty_or_missing_folder_archives_nothing() {
    let (deployment, ilse) = one_user().await;
    let notes = Notes::new(&deployment, &ilse, "notes");
    (0..12).for_each(|number| notes.write(&format!("hive_{number}.md"), format!("Hive {number}")));
    notes.changes().await;

    (0..11)
        .for_each(|number| fs::remove_file(notes.path.join(format!("hive_{number}.md"))).unwrap());
    assert_eq!(notes.sync(&[]).await.failed("--allow-deletions"), 6);
    fs::remove_dir_all(&notes.path).unwrap();
    assert_eq!(notes.sync(&["--allow-deletions"]).await.failed("is missing"), 6);
    fs::create_dir(&notes.path).unwrap();
    assert_eq!(notes.sync(&["--allow-deletions"]).await.failed("is empty"), 6);
    assert_eq!((stored(&ilse, "hive").await.len(), notes.names().len()), (12, 0));

    notes.sync(&["--restore"]).await.ok();
    assert_eq!(notes.names().len(), 13);
}

#[tokio::test]
async fn a_folder_keeps_to_its_project_and_an_erased_topic_leaves_it() {
    let (deployment, ilse) = one_user().await;
    let notes = Notes::new(&deployment, &ilse, "notes");
    let frames = put(&ilse, "frames.md", &topic("frames", "Wire them.")).await;
    put(&ilse, "queens.md", &topic("queens", "Mark them.")).await;
    ilse.post("/v1/topics", json!({"file_name": "diary.md", "text": "Mine alone."})).await.ok();
    notes.changes().await;

    ilse.erase(&frames).await.ok();
    assert_eq!(ilse.get(&path(&frames)).await.status, 404);
    let said = ilse.cli(&["sync", notes.path.to_str().unwrap()]).await.ok();
    assert!(said.contains("the project hive"), "{said}");
    assert_eq!(notes.names(), ["MEMORY.md", "frames.md.kept", "queens.md"]);
}

#[tokio::test]
async fn a_secret_stays_in_its_file_and_is_reported_once() {
    let (deployment, ilse) = one_user().await;
    let (notes, clone) = (Notes::new(&deployment, &ilse, "a"), Notes::new(&deployment, &ilse, "b"));
    let file = topic("scales", "They log to postgres://scale:Vq7tRw2mZk9x@db.example/hives");
    notes.write("scales.md", &file);
    clone.write("scales.md", &file);

    assert!(notes.changes().await.contains(&"scales.md redacted".to_owned()));
    assert!(!stored(&ilse, "hive").await["scales.md"].contains("Vq7tRw2mZk9x"));
    assert!(notes.changes().await.is_empty());
    assert_eq!(clone.changes().await, ["MEMORY.md received"]);
    assert_eq!(notes.read("scales.md"), file);
}

#[tokio::test]
#[ignore = "needs git"]
async fn git_neither_sees_the_ledger_nor_takes_the_server_back() {
    let (deployment, ilse) = one_user().await;
    let notes = Notes::new(&deployment, &ilse, "notes");
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.current_dir(&notes.path).args([
            "-c",
            "user.name=Ilse",
            "-c",
            "user.email=i@example.com",
        ]);
        let output = git.args(arguments.split(' ')).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    git("init -b old");
    notes.write("frames.md", topic("frames", "First."));
    notes.write("smoke.md", topic("smoke", "Cool."));
    notes.changes().await;
    assert_eq!(notes.names(), ["MEMORY.md", "frames.md", "smoke.md"]);
    ["add .", "commit -m first", "checkout -b new"].into_iter().for_each(git);
    notes.write("frames.md", topic("frames", "Second."));
    notes.write("queens.md", topic("queens", "Mark them."));
    notes.write("MEMORY.md", notes.read("MEMORY.md") + "Ask Odile.\n");
    notes.changes().await;
    let before = (stored(&ilse, "hive").await, stored_index(&ilse, "hive").await);
    assert!(before.0["frames.md"].contains("Second."));

    ["add .", "commit -m second", "checkout old"].into_iter().for_each(git);
    notes.changes().await;
    assert_eq!((stored(&ilse, "hive").await, stored_index(&ilse, "hive").await), before);
    assert_eq!(notes.names(), ["MEMORY.md", "frames.md", "queens.md", "smoke.md"]);
    assert!(notes.read("frames.md").contains("Second."));
}

#[tokio::test]
async fn claude_codes_folder_is_read_and_left_as_it_is() {
    let (deployment, ilse) = one_user().await;
    let notes = Notes::new(&deployment, &ilse, ".claude/projects/-home-ilse-hive/memory");
    let index = "# Hive notes\n\n## Build\n- Run the scale tests alone\n- See [this](debugging.md)\n\n\
        ## Topics\n- [Terse replies](feedback_terse.md) — no summaries\n";
    let feedback = "---\nname: terse-replies\ndescription: >\n  Ilse wants short\n  replies\n\
        metadata:\n  type: feedback\n---\nNo summaries. See [[debugging]].\n";
    notes.write("MEMORY.md", index);
    notes.write("feedback_terse.md", feedback);
    notes.write("debugging.md", "# Debugging\n\nThe scale drifts in frost.\n");
    let before = files(&notes.path);

    assert_eq!(notes.changes().await.len(), 3);
    assert!(notes.changes().await.is_empty());
    assert_eq!(files(&notes.path), before);
    assert!(stored(&ilse, "hive").await["feedback_terse.md"].contains("  type: feedback"));
    assert!(stored_index(&ilse, "hive").await.contains("Run the scale tests alone"));
    assert!(ilse.best("scale drifts in frost").await.contains("frost"));
}

#[tokio::test]
async fn five_thousand_unchanged_topics_embed_and_write_nothing() {
    let (deployment, ilse) = one_user().await;
    let notes = Notes::new(&deployment, &ilse, "notes");
    let memory = |number| {
        json!({
            "kind": "topic", "project": "hive", "visibility": "shared",
            "content": format!("Calm {number}."),
            "details": {"file_name": format!("hive_{number}.md")},
        })
    };
    let asked = |text| deployment.embedder.times_asked(text);
    for first in (0..5_000).step_by(1_000) {
        ilse.store_all((first..first + 1_000).map(memory)).await;
        until("the batch is embedded", async || asked("Calm") >= first + 1_000).await;
    }
    let topics = every_topic(&ilse).await;
    topics.iter().for_each(|topic| notes.write(text(&topic["file_name"]), text(&topic["text"])));
    notes.write("MEMORY.md", stored_index(&ilse, "hive").await);
    let touched = || {
        let entries = fs::read_dir(&notes.path).unwrap().map(|entry| entry.unwrap().path());
        let paths = entries.chain([notes.path.clone()]);
        paths.map(|path| fs::metadata(path).unwrap().modified().unwrap()).max()
    };
    let before = (touched(), asked("Calm"));

    // The first has no ledger to go by.
    for _ in 0..2 {
        let report = notes.sync(&["--json"]).await.json();
        assert_eq!((&report["topics"], &report["events"]), (&json!(5_000), &json!([])));
    }
    assert!(every_topic(&ilse).await == topics, "a topic has a new version");
    ilse.remember("Last in the queue.").await;
    until("all that was queued is embedded", async || asked("Last in the queue") > 0).await;
    assert_eq!((touched(), asked("Calm")), before);
}

async fn every_topic(user: &User) -> Vec<Value> {
    let (mut topics, mut token) = (Vec::new(), String::new());
    loop {
        let path = format!("/v1/topics?project=hive&page_size=1000&page_token={token}");
        let page = user.get(&path).await.ok();
        topics.extend_from_slice(items(&page["topics"]));
        token = text(&page["next_page_token"]).to_owned();
        if token.is_empty() {
            return topics;
        }
    }
}

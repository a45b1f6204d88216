//! Memories that cite a commit and paths.

use std::fs;

use serde_json::{Value, json};

use super::{Workspace, hook, line_of};
use crate::harness::{Outcome, User, one_user, teammates, text};

const STALE: &str = "possibly stale";
const UNKNOWN: &str = "0123456789abcdef0123456789abcdef01234567";

async fn cite(user: &User, content: &str, commit: &str, path: &str) -> Value {
    let source = json!({"commit": commit, "paths": [path]});
    user.store(json!({"content": content, "project": "hive", "source": source})).await
}

#[tokio::test]
async fn a_memory_is_marked_once_its_own_files_have_changed() {
    let (_deployment, ilse) = one_user().await;
    let workspace = Workspace::new();
    let paths = ["src/comb.rs", "./docs/", "--output=wax", "*.rs", "src/蜂.rs"];
    for name in ["src/comb.rs", "docs/a.md", "--output=wax", "src/蜂.rs"] {
        workspace.write(name, name);
    }
    let commit = workspace.commit();
    let mut memories = Vec::new();
    for (content, path) in ["Amber", "Birch", "Cedar", "Dill", "Elm"].into_iter().zip(paths) {
        memories.push(cite(&ilse, content, &commit[..7], path).await);
    }
    let mut event = workspace.event("SessionStart");
    event["cwd"] = json!(workspace.path().join("src"));
    let stale = async || {
        let context = hook(&ilse, &event).await;
        assert!(!context.contains("not checked"), "{context}");
        let marked =
            paths.iter().zip(&memories).filter(|(_, m)| line_of(&context, m).contains(STALE));
        Vec::from_iter(marked.map(|(&path, _)| path))
    };

    workspace.write("src/other.rs", "unrelated");
    workspace.commit();
    assert_eq!(stale().await, [""; 0]);
    workspace.write("src/comb.rs", "edited");
    workspace.write("docs/new.md", "untracked");
    assert_eq!(stale().await, ["src/comb.rs", "./docs/"]);
    workspace.git(&["mv", "src/蜂.rs", "src/bee.rs"]);
    workspace.write("--output=wax", "edited");
    workspace.commit();
    assert_eq!(stale().await, ["src/comb.rs", "./docs/", "--output=wax", "src/蜂.rs"]);
    assert!(!workspace.path().join("wax").exists());
}

#[tokio::test]
async fn saying_it_again_at_a_later_commit_clears_the_mark() {
    let (_deployment, ilse) = one_user().await;
    let (workspace, fact) = (Workspace::new(), "Frames are counted in the comb module");
    workspace.write("comb.rs", "one");
    let memory = cite(&ilse, fact, &workspace.commit(), "comb.rs").await;
    ilse.settle().await;
    workspace.write("comb.rs", "two");
    assert!(line_of(&hook(&ilse, &workspace.prompt(fact)).await, &memory).contains(STALE));

    let again = json!({
        "content": fact, "project": "hive", "category": "architecture",
        "commit": workspace.commit(), "paths": ["comb.rs"],
    });
    assert_eq!(ilse.tool("remember", again).await.data()["id"], memory["id"]);
    assert_eq!(ilse.reread(&memory).await["facets"]["category"], "architecture");
    let context = hook(&ilse, &workspace.prompt(fact)).await;
    assert!(line_of(&context, &memory).contains(r#"about "comb.rs""#) && !context.contains(STALE));
}

#[tokio::test]
async fn the_worktree_that_the_agent_has_entered_is_the_one_judged() {
    let (_deployment, ilse) = one_user().await;
    let workspace = Workspace::new();
    workspace.write("comb.rs", "one");
    cite(&ilse, "Amber", &workspace.commit(), "comb.rs").await;
    workspace.git(&["worktree", "add", "trial"]);
    workspace.write("trial/comb.rs", "two");
    let mut event = workspace.event("SessionStart");
    event["cwd"] = json!(workspace.path().join("trial"));
    let mut command = ilse.command(&["hook"]);
    command.env("CLAUDE_PROJECT_DIR", workspace.path());
    assert!(super::context_of(command, &event).await.contains(STALE));
}

#[tokio::test]
async fn an_unknown_commit_is_not_called_stale() {
    let (_deployment, ilse) = one_user().await;
    let workspace = Workspace::new();
    workspace.write("comb.rs", "untracked");
    let unfetched = cite(&ilse, "Amber", UNKNOWN, "comb.rs").await;
    let source = json!({"commit": UNKNOWN, "paths": ["comb.rs"]});
    let foreign = ilse.store(json!({"content": "Birch", "source": source})).await;

    let context = hook(&ilse, &workspace.event("SessionStart")).await;
    assert!(line_of(&context, &unfetched).contains("not checked") && !context.contains(STALE));
    assert!(!line_of(&context, &foreign).contains("not checked"));
}

#[tokio::test]
async fn a_bad_citation_is_refused() {
    let (_deployment, ilse) = one_user().await;
    let at_path = |path: &str| json!({"commit": UNKNOWN, "paths": [path]});
    for (source, cause) in [
        (json!({"commit": "--output=wax"}), "hexadecimal"),
        (json!({"commit": "abc"}), "hexadecimal"),
        (json!({"paths": ["src"]}), "needs source.commit"),
        (json!({"commit": UNKNOWN, "paths": vec!["src"; 33]}), "the limit is 32"),
        (at_path(&"a".repeat(1_001)), "the limit is 1000"),
        (at_path(&"語".repeat(900)), "the limit is 2500"),
        (at_path("/srv/hive"), "not relative"),
        (at_path(r"C:\hive"), "not relative"),
        (at_path("../kiln"), "leads out"),
        (at_path("a\nb"), "control character"),
        (at_path(" "), "blank"),
    ] {
        ilse.post("/v1/memories", json!({"content": "Amber", "source": source}))
            .await
            .refused(400, cause);
    }
}

#[tokio::test]
async fn the_command_line_cites_from_where_it_runs_and_an_export_keeps_it() {
    let (deployment, ilse, bram) = teammates().await;
    let workspace = Workspace::new();
    workspace.write("src/comb.rs", "one");
    let first = workspace.commit();
    let run = async |arguments: &[&str]| {
        Outcome::of(ilse.command(arguments).current_dir(workspace.path().join("src")), "").await
    };
    let cited =
        |memory: &Value| ["commit", "paths", "uri"].map(|name| memory["source"][name].clone());

    let remember = ["remember", "Amber", "--json", "--source", "notes", "--path", "comb.rs"];
    let memory = run(&remember).await.json();
    assert_eq!(cited(&memory), [json!(first), json!(["src/comb.rs"]), json!("notes")]);
    workspace.write("src/comb.rs", "two");
    let (second, id) = (workspace.commit(), text(&memory["id"]));
    let revised = run(&["revise", id, "--json", "--commit", "HEAD"]).await.json();
    assert_eq!(cited(&revised), [json!(second), json!(["src/comb.rs"]), json!("notes")]);
    run(&["revise", id, "--commit=--all"]).await.failed("knows no commit");
    run(&["revise", id, "--path", "../.."]).await.failed("outside the repository");

    let file = deployment.scratch().join("export.jsonl");
    fs::write(&file, ilse.cli(&["export"]).await.ok()).unwrap();
    bram.cli(&["import", file.to_str().unwrap()]).await.ok();
    assert_eq!(cited(&bram.get("/v1/memories").await.ok()["memories"][0]), cited(&revised));
}

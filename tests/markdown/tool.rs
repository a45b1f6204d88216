//! The `memory` tool's operations on files.

use serde_json::json;

use super::{INVOICE, call, file_names, found, get, index_lines, put, refused, write};
use crate::harness::{one_user, text};

#[tokio::test]
async fn a_written_topic_is_read_listed_and_indexed() {
    let (_deployment, ilse) = one_user().await;
    let (path, description) =
        ("bug_late_invoice_retry.md", "Retries must reuse the first request key");
    let topic = json!({
        "name": "Late invoice: retry!", "description": description, "type": "bug",
        "content": "\nA fresh key on retry bills the customer twice.\n\n",
        "created": "2026-03-02", "updated": "2026-03-09",
    });
    let entry = json!({
        "scope": "project", "label": "kiln", "path": path, "description": description,
        "type": "bug", "snippet": null, "distance": null,
    });

    assert_eq!(
        call(&ilse, "write", topic).await,
        (path.into(), json!({"operation": "write", "entry": entry}))
    );
    assert_eq!(
        call(&ilse, "read", json!({"path": path})).await,
        (INVOICE.into(), json!({"operation": "read", "entry": entry}))
    );
    let block = format!("path: {path}\nscope: project\ndetail: {description}");
    assert_eq!(
        call(&ilse, "list", json!({})).await,
        (block.clone(), json!({"operation": "list", "query": null, "entries": [entry]}))
    );
    assert_eq!(
        index_lines(&ilse).await,
        [format!("- [Late invoice: retry!]({path}) - {description}")]
    );

    put(&ilse, "plain.md", "No front matter").await;
    assert_eq!(
        call(&ilse, "list", json!({})).await.0,
        block + "\n\npath: plain.md\nscope: project"
    );
    assert_eq!(call(&ilse, "list", json!({"scope": "user"})).await.0, "");
}

#[tokio::test]
async fn each_operation_has_its_title_and_needs_no_project() {
    let (_deployment, ilse) = one_user().await;
    for (operation, title) in [
        ("init", "Memory initialized"),
        ("write", "Memory written"),
        ("list", "Memory"),
        ("read", "Memory"),
        ("recall", "Memory recall"),
        ("search", "Memory search"),
        ("delete", "Memory deleted"),
    ] {
        let arguments = json!({"operation": operation, "name": "A", "description": "B", "path": "project_a.md", "query": "a"});
        let reply = ilse.profile_tool("markdown", "memory", arguments).await;
        assert_eq!([&reply.data()["operation"], &reply.0["_meta"]["title"]], [operation, title]);
        assert_eq!(
            file_names(&ilse, "default").await.is_empty(),
            ["init", "delete"].contains(&operation)
        );
    }
    let (lines, data) = call(&ilse, "init", json!({"scope": "auto"})).await;
    assert_eq!(lines, "project — kiln\nuser — Neoism user");
    assert_eq!(
        data["roots"][1],
        json!({"scope": "user", "label": "Neoism user", "storageKey": "memory://user"})
    );
}

#[tokio::test]
async fn a_write_goes_to_one_root() {
    let (_deployment, ilse) = one_user().await;
    for (scope, r#type, root) in [
        ("auto", "personal", "user"),
        ("auto", "preference", "user"),
        ("auto", "feedback", "project"),
        ("all", "personal", "project"),
        ("", "preference", "project"),
        ("user", "bug", "user"),
    ] {
        let (_, data) = call(
            &ilse,
            "write",
            json!({"scope": scope, "type": r#type, "name": "A", "description": "B"}),
        )
        .await;
        assert_eq!(data["entry"]["scope"], root, "{scope} {type}");
    }
    assert_eq!(
        found(&ilse, "list", json!({"scope": "all", "limit": -3})).await,
        ["project:feedback_a.md", "user:bug_a.md"]
    );
}

#[tokio::test]
async fn file_names_are_slugs_that_never_collide_by_accident() {
    let (_deployment, ilse) = one_user().await;
    put(&ilse, "By Hand.md", "").await;
    for (mut arguments, path) in [
        (json!({"type": "perf", "name": "Perf cold start"}), "perf_cold_start.md"),
        (json!({"name": "A", "fileName": "../Team Notes.md"}), "team_notes.md"),
        (json!({"name": "B", "fileName": "?!"}), "project_b.md"),
        (json!({"name": "C", "fileName": "MEMORY"}), "memory_topic.md"),
        (json!({"name": "D", "fileName": "By Hand.md"}), "By Hand.md"),
    ] {
        arguments["description"] = "On\ntwo".into();
        assert_eq!(call(&ilse, "write", arguments).await.0, path);
    }
    for name in ["窯", "釉薬", "API 設計", "API 試験"].repeat(2) {
        write(&ilse, "project", name, "").await;
    }
    assert_eq!((file_names(&ilse, "kiln").await.len(), index_lines(&ilse).await.len()), (9, 9));
}

#[tokio::test]
async fn a_rewrite_keeps_what_it_does_not_give() {
    let (_deployment, ilse) = one_user().await;
    put(&ilse, "a.md", &INVOICE.replace("type:", "owner: Odile\ntype:")).await;
    let mut again = json!({"fileName": "a", "name": "Invoice", "description": "Fixed"});
    call(&ilse, "write", again.clone()).await;

    let topic = get(&ilse, "a.md").await.ok();
    for kept in ["created: \"2026-03-02\"", "type: \"bug\"", "owner: Odile", "bills the customer"] {
        assert!(text(&topic["text"]).contains(kept), "{kept} is not in {topic}");
    }
    assert!(
        text(&topic["text"]).contains(&format!("updated: \"{:.10}\"", text(&topic["updated_at"])))
    );

    again["body"] = "".into();
    call(&ilse, "write", again).await;
    assert_eq!(get(&ilse, "a.md").await.ok()["body"], "");
}

#[tokio::test]
async fn a_near_duplicate_is_refused_unless_it_is_forced_or_an_update() {
    let (_deployment, ilse) = one_user().await;
    put(&ilse, "a.md", INVOICE).await;
    let mut twin = json!({"name": "Invoice retry", "description": "Reuse the request key"});
    refused(&ilse, "write", twin.clone(), "a memory covering this already exists at a.md").await;

    twin["scope"] = "user".into();
    call(&ilse, "write", twin.clone()).await;
    (twin["scope"], twin["force"]) = ("project".into(), true.into());
    call(&ilse, "write", twin.clone()).await;
    (twin["force"], twin["body"]) = (false.into(), "More".into());
    assert_eq!(call(&ilse, "write", twin).await.0, "project_invoice_retry.md");
}

#[tokio::test]
async fn a_path_names_a_file_of_the_first_root_that_has_it() {
    let (_deployment, ilse) = one_user().await;
    write(&ilse, "user", "A", "Mine").await;
    write(&ilse, "project", "A", "Ours").await;
    for (scope, path, ending) in [
        ("all", "project_a.md", "Ours\n"),
        ("project", "user:project_a.md", "Mine\n"),
        ("user", "user/project_a.md", "Mine\n"),
        ("user", "project:.neoism/memory/project_a.md", "Ours\n"),
        ("project", "MEMORY.md", "(project_a.md) - A\n"),
    ] {
        let (file, _) = call(&ilse, "read", json!({"scope": scope, "path": path})).await;
        assert!(file.ends_with(ending), "{path}: {file}");
    }
    for path in ["b.md", "../project_a.md", "user/../project_a.md", "/project_a.md"] {
        refused(&ilse, "read", json!({"path": path}), &format!("no memory file {path}")).await;
    }
}

#[tokio::test]
async fn a_delete_archives_the_topic_and_takes_its_line() {
    let (_deployment, ilse) = one_user().await;
    let topic = put(&ilse, "a.md", INVOICE).await;
    assert_eq!(call(&ilse, "delete", json!({"path": "a.md"})).await.0, "a.md");

    assert_eq!(index_lines(&ilse).await, [""; 0]);
    assert_eq!(found(&ilse, "recall", json!({"query": "invoice"})).await, [""; 0]);
    refused(&ilse, "delete", json!({"path": "MEMORY.md"}), "is the index").await;
    ilse.edit(&topic, json!({"state": "active"})).await.ok();
    assert_eq!(call(&ilse, "read", json!({"path": "a.md"})).await.0, INVOICE);
}

#[tokio::test]
async fn each_failure_has_its_message() {
    let (_deployment, ilse) = one_user().await;
    for (arguments, message) in [
        (json!({}), "memory operation is required"),
        (json!({"operation": "purge"}), "unknown memory operation purge"),
        (json!({"operation": "list", "scope": "team"}), "unknown memory scope team"),
        (json!({"operation": "recall"}), "memory recall requires query"),
        (json!({"operation": "read"}), "memory read requires path"),
        (json!({"operation": "write", "description": "B"}), "memory write requires name"),
        (
            json!({"operation": "write", "name": "A", "description": " "}),
            "memory write requires description",
        ),
    ] {
        let result = ilse.profile_tool("markdown", "memory", arguments).await.0;
        assert_eq!(
            (&result["isError"], &result["content"][0]["text"]),
            (&json!(true), &json!(message))
        );
    }
}

//! `MEMORY.md`.

use futures::future::join_all;
use serde_json::json;

use super::{act, file_names, get, index_lines, put, write};
use crate::harness::{one_user, text};

#[tokio::test]
async fn the_latest_write_comes_last_and_concurrent_writers_lose_no_line() {
    let (_deployment, ilse) = one_user().await;
    for (name, body) in [("Amber", "1"), ("Birch", "1"), ("Amber", "2")] {
        write(&ilse, "project", name, body).await;
    }
    assert_eq!(
        index_lines(&ilse).await,
        ["- [Birch](project_birch.md) - Birch", "- [Amber](project_amber.md) - Amber"]
    );

    let names = Vec::from_iter((0..12).map(|number| format!("Shelf {}", number % 6)));
    join_all(names.iter().map(|name| write(&ilse, "project", name, ""))).await;
    assert_eq!((index_lines(&ilse).await.len(), file_names(&ilse, "kiln").await.len()), (8, 8));
}

#[tokio::test]
async fn hand_written_lines_are_kept_and_stale_ones_are_not() {
    let (_deployment, ilse) = one_user().await;
    put(&ilse, "a.md", "---\ndescription: Old\n---").await;
    put(&ilse, "b.md", "---\ndescription: Plain\n---").await;
    let earlier = get(&ilse, "MEMORY.md").await.ok();
    assert_eq!(put(&ilse, "MEMORY.md", text(&earlier["text"])).await["id"], "");

    put(&ilse, "a.md", "---\ndescription: New\n---").await;
    let edited =
        text(&earlier["text"]).replace("Plain", "Reworded") + "- [Gone](gone.md) - x\nAsk Odile\n";
    let index = put(&ilse, "MEMORY.md", &edited).await;
    assert_eq!(
        index_lines(&ilse).await,
        ["- [b](b.md) - Reworded", "Ask Odile", "- [a](a.md) - New"]
    );
    assert_eq!(put(&ilse, "memory.md", text(&index["text"])).await, index);
    assert_eq!(file_names(&ilse, "kiln").await, ["a.md", "b.md"]);

    assert_eq!(put(&ilse, "MEMORY.md", "").await["version"], 0);
    assert_eq!(index_lines(&ilse).await, ["- [b](b.md) - Plain", "- [a](a.md) - New"]);
}

#[tokio::test]
async fn a_hand_written_line_follows_its_topic() {
    let (_deployment, ilse) = one_user().await;
    for name in ["Amber", "Birch", "Cedar"] {
        write(&ilse, "project", name, "").await;
    }
    let notes = "## Trees\n- [A](project_amber.md) — one\n- [B](project_birch.md) — two\n- [C](project_cedar.md) — three";
    put(&ilse, "MEMORY.md", notes).await;

    act(&ilse, "project_amber.md", "rename", json!({"new_file_name": "resin.md"})).await.ok();
    act(&ilse, "project_birch.md", "archive", json!({})).await.ok();
    write(&ilse, "project", "Cedar", "Tall").await;
    assert_eq!(
        index_lines(&ilse).await,
        ["## Trees", "- [A](resin.md) — one", "- [Cedar](project_cedar.md) - Cedar"]
    );
}

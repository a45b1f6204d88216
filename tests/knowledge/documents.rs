//! Uploads, through the `learn` tool and the command line.

use std::fs;

use base64::{Engine as _, prelude::BASE64_STANDARD};
use scrubjay_core::text::estimate_tokens;
use serde_json::json;

use super::{chunk, chunks, learn, site::BISQUE, with_site};
use crate::harness::{items, one_user};

/// A PDF with one line on each of two pages.
fn pdf(lines: [&str; 2]) -> String {
    let font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>";
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        "<</Type/Pages/Kids[3 0 R 5 0 R]/Count 2>>".to_owned(),
    ];
    for line in lines {
        let (stream, next) = (format!("BT /F 12 Tf 20 50 Td ({line}) Tj ET"), objects.len() + 2);
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 99]/Resources{font}/Contents {next} 0 R>>"
        ));
        objects.push(format!("<</Length {}>>\nstream\n{stream}\nendstream", stream.len()));
    }
    let (mut file, mut table) =
        ("%PDF-1.4\n".to_owned(), "xref\n0 7\n0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{table}trailer\n<</Size 7/Root 1 0 R>>\nstartxref\n{}\n%%EOF", file.len())
}

#[tokio::test]
async fn a_pdf_is_cited_by_its_page() {
    let (_deployment, ilse) = one_user().await;
    let file = BASE64_STANDARD.encode(pdf(["Plug the wheel in.", "Oil the bearings each spring."]));
    ilse.tool("learn", json!({"name": "studio", "document": "wheel.pdf", "content_base64": file}))
        .await
        .ok();
    let line = ilse.tool("recall", json!({"query": "oil the bearings", "limit": 1})).await.ok();
    assert!(line.contains(r#"from "wheel.pdf, page 2""#), "{line}");
}

#[tokio::test]
async fn the_learn_tool_is_described_in_few_tokens() {
    let (_deployment, ilse) = one_user().await;
    let list = ilse.mcp("tools/list", json!({})).await;
    let tool = items(&list["tools"]).iter().find(|tool| tool["name"] == "learn").unwrap();
    let tokens = estimate_tokens(&format!("{}{}", tool["description"], tool["inputSchema"]));
    assert!(tokens <= 180, "{tokens} tokens");
}

#[tokio::test]
async fn the_learn_tool_takes_a_page_and_replaces_a_document_of_the_same_name() {
    let (_deployment, ilse, site) = with_site().await;
    let page = ilse.tool("learn", json!({"name": "studio", "url": site.url("kilns")})).await;
    assert_eq!(page.ok(), r#"Learned into "studio". Chunks: 2, new: 2."#);
    for (content, added) in
        [("Sweep on Fridays", 1), ("Sweep on Fridays", 0), ("Mop on Mondays", 1)]
    {
        let note = json!({"name": "studio", "document": "rules.md", "content": content});
        assert_eq!(ilse.tool("learn", note).await.data()["added"], added);
    }
    assert_eq!((chunks(&ilse).await.len(), chunk(&ilse, "Sweep").await), (3, None));
}

#[tokio::test]
async fn bad_requests_name_their_cause_and_leave_no_base() {
    let (_deployment, ilse) = one_user().await;
    for (request, cause) in [
        (json!({}), "exactly one"),
        (json!({"content": "a", "content_base64": "YQ=="}), "exactly one"),
        (json!({"content": "a", "crawl": true}), "needs a url"),
        (json!({"content": " \n"}), "no text"),
        (json!({"content_base64": "?"}), "not base64"),
        (json!({"content_base64": "AAEC", "document": "a.png"}), "not Markdown"),
        (json!({"content_base64": "JVBERi0xLjQ=", "document": "a.pdf"}), "PDF"),
        (json!({"content": "a", "limit": -1}), "limit"),
    ] {
        ilse.post("/v1/knowledge/studio/learn", request).await.refused(400, cause);
    }
    ilse.post("/v1/knowledge", json!({"name": "a/b"})).await.refused(400, "slash");
    assert_eq!(ilse.get("/v1/knowledge").await.ok()["knowledge_bases"], json!([]));
}

#[tokio::test]
async fn a_path_on_the_server_is_never_opened() {
    let (deployment, ilse) = one_user().await;
    let (file, path) = (deployment.scratch().join("own.md"), "/v1/knowledge/studio/learn");
    fs::write(&file, "Only the server has this").unwrap();
    ilse.post(path, json!({"url": format!("file://{}", file.display())}))
        .await
        .refused(400, "http");
    ilse.post(path, json!({"document": file})).await.refused(400, "exactly one");
    learn(&ilse, json!({"document": file, "content": "Sent by the client"})).await;
    assert_eq!(ilse.list().await, ["Sent by the client"]);
}

#[tokio::test]
async fn a_folder_is_uploaded_without_what_is_ignored_and_past_a_bad_file() {
    let (deployment, ilse) = one_user().await;
    let folder = deployment.scratch().join("notes");
    fs::create_dir(&folder).unwrap();
    for (name, bytes) in [
        (".gitignore", &b"draft.md"[..]),
        ("draft.md", b"Half a thought"),
        ("broken.pdf", b"%PDF-1.4"),
        ("photo.png", b"\x89PNG"),
        ("RULES.MD", b"\xef\xbb\xbf# Rules\r\n\r\nSweep on Fridays\r\n"),
    ] {
        fs::write(folder.join(name), bytes).unwrap();
    }
    assert_eq!(
        ilse.cli(&["kb", "add", "studio", folder.to_str().unwrap()]).await.failed("broken.pdf"),
        2
    );
    let [rules] = &chunks(&ilse).await[..] else { panic!("one document is good") };
    assert_eq!(rules["source"]["uri"], "notes/RULES.MD");
    assert_eq!(rules["details"]["section"], "Rules");
    ilse.cli(&["kb", "refresh", "studio"]).await.failed("upload its documents again");
}

#[tokio::test]
async fn the_commands_make_list_and_refresh_bases() {
    let (deployment, ilse, site) = with_site().await;
    let folder = deployment.scratch().join("saved");
    fs::create_dir(&folder).unwrap();
    let page = json!({"markdown": "# Slip\n\nSlip is liquid clay", "metadata": {"sourceURL": site.url("slip.html")}});
    fs::write(folder.join("1.json"), page.to_string()).unwrap();
    let kb = async |arguments: &[&str]| ilse.cli(&[&["kb"], arguments].concat()).await;

    kb(&["new", "empty"]).await.ok();
    kb(&["new", "saved", "--from-dir", folder.to_str().unwrap()]).await.ok();
    kb(&["new", "page", "--scrape", &site.url("clay")]).await.ok();
    kb(&["new", "lost", "--crawl", &site.url("nowhere")]).await.failed("404");
    let made =
        kb(&["new", "site", "--crawl", &site.url(""), "--limit", "1", "--description", "Pots"])
            .await;
    assert_eq!(made.ok(), "site has 1 chunk.\n");
    assert_eq!(
        kb(&["list"]).await.ok(),
        "  site - Pots [crawl]\n  page [scrape]\n  saved [file]\n  empty\n"
    );
    assert_eq!(chunk(&ilse, "liquid").await.unwrap()["source"]["uri"], site.url("slip.html"));

    assert_eq!(kb(&["refresh", "site", "--limit", "2"]).await.ok(), "site has 3 chunks.\n");
    assert!(chunk(&ilse, BISQUE).await.is_some());
}

//! `scrubjay doctor`.

use serde_json::{Value, json};

use crate::harness::{Deployment, Home, Port, SECRET, Service, User, items, one_user, text};

struct Report(Value);

impl Report {
    async fn of(home: &Home, flags: &[&str]) -> Self {
        let outcome = home.run(&[&["doctor", "--json"], flags].concat()).await;
        let report: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
        let findings = items(&report["findings"]);
        let is_ok = findings.iter().all(|finding| finding["level"] != "failure");
        assert_eq!((outcome.code, &report["ok"]), (Some(i32::from(!is_ok)), &json!(is_ok)));
        for finding in findings {
            assert_eq!(finding["advice"].is_null(), finding["level"] == "ok", "{finding}");
        }
        Self(report)
    }

    async fn for_user(home: &Home, user: &User) -> Self {
        Self::of(home, &["--url", user.url(), "--token", user.token()]).await
    }

    #[track_caller]
    fn says(&self, check: &str, level: &str, words: &str) -> &Self {
        let finding = items(&self.0["findings"]).iter().find(|finding| finding["check"] == check);
        let agrees = |it: &Value| it["level"] == level && text(&it["detail"]).contains(words);
        assert!(finding.is_some_and(agrees), "{check} is not {level} with {words:?}: {}", self.0);
        self
    }
}

async fn token(home: &Home, days: &str) -> String {
    let issue = ["token", "issue", "--user", "ilse", "--secret", SECRET, "--days", days];
    home.run(&issue).await.ok().trim().to_owned()
}

#[tokio::test]
async fn a_sound_installation_passes_every_check() {
    let mut deployment = Deployment::embedded().await;
    deployment.unset("SCRUBJAY_SECRET");
    let (deployment, home) = (deployment.started().await, Home::new());
    let data = deployment[deployment.first(Service::Gateway)].data();
    let data = data.to_str().unwrap();
    home.set_mode(data, 0o700);
    let report = Report::of(&home, &["--data", data]).await;
    report.says("backup", "warning", "none").says("clients", "warning", "no MCP client");

    home.run(&["backup", "create", "--data", data]).await.ok();
    home.run(&["connect", "codex", "--data", data]).await.ok();
    let shown = home.run(&["doctor", "--data", data]).await.ok();
    let checks: Vec<_> =
        shown.lines().map(|line| line.strip_prefix("ok")?.split_whitespace().next()).collect();
    let all =
        ["data", "secret", "server", "token", "embedder", "backlog", "work", "backup", "codex"];
    assert_eq!(checks, all.map(Some), "{shown}");
}

#[tokio::test]
async fn with_no_server_it_still_checks_the_folder_and_makes_nothing() {
    let (home, port) = (Home::new(), Port::reserve());
    let url = format!("http://{}", port.address());
    let report = async || Report::of(&home, &["--url", &url]).await;
    report().await.says("server", "failure", "no server").says("data", "ok", "will be made");
    assert!(!home.path("data").exists());

    home.write("data/secret", "acorn");
    home.set_mode("data", 0o755);
    home.set_mode("data/secret", 0o644);
    report().await.says("data", "warning", "other users").says("secret", "failure", "other users");
    home.write("data/secret", "\n");
    report().await.says("secret", "failure", "is empty");
    let misplaced = Report::of(&home, &["--url", &url, "--data", "data/secret/below"]).await;
    misplaced.says("data", "failure", "is not a folder");
}

#[tokio::test]
async fn a_token_is_judged_by_the_server_and_by_its_expiry() {
    let (mut deployment, home) = (Deployment::start().await, Home::new());
    let url = deployment.url();
    let report = async |token: &str| Report::of(&home, &["--url", &url, "--token", token]).await;
    let (brief, lasting) = (token(&home, "2").await, token(&home, "30").await);
    report(&lasting).await.says("token", "ok", "as ilse").says("token", "ok", "expires");
    report(&brief).await.says("token", "warning", "expires");
    report("forged.token").await.says("token", "failure", "not valid").says("server", "ok", &url);
    Report::of(&home, &["--url", &url]).await.says("token", "failure", "no token");
    assert!(!home.path("data").exists());

    deployment.live_on_day(3).await;
    report(&brief).await.says("token", "failure", "expired");
}

#[tokio::test]
async fn failed_work_and_a_missing_embedder_are_reported() {
    let mut deployment = Deployment::start_with(&[("SCRUBJAY_WORK_TRIES", "2")]).await;
    let (ilse, home) = (deployment.user("heron", "ilse"), Home::new());
    deployment.embedder.fail_on("Odile keeps bees", 400);
    ilse.remember_all(&["Odile keeps bees", "My car broke"]).await;
    ilse.status_reaches("/failed", 1).await;
    Report::for_user(&home, &ilse).await.says("work", "failure", "400");

    deployment.embedder.fail_on("", 503);
    deployment.restart().await;
    ilse.store_all((0..1_000).map(|kiln| json!({"content": format!("Kiln {kiln}")}))).await;
    ilse.remember("One kiln too many").await;
    let report = Report::for_user(&home, &ilse).await;
    report.says("embedder", "warning", "keywords alone").says("backlog", "warning", "pending");
}

#[tokio::test]
async fn each_connected_client_is_checked() {
    let ((_deployment, ilse), home) = (one_user().await, Home::new());
    let entry = |command| json!({"mcpServers": {"scrubjay": {"command": command}}}).to_string();
    home.write(".cursor/mcp.json", entry("/gone/scrubjay"));
    home.write(".claude.json", entry("git"));
    home.write(".gemini/settings.json", "{");
    let brief = token(&home, "2").await;
    home.run(&["connect", "codex", "--url", ilse.url(), "--token", &brief]).await.ok();
    let report = Report::for_user(&home, &ilse).await;
    report.says("cursor", "failure", "/gone/scrubjay is missing");
    report.says("claude-code", "ok", "runs git");
    report.says("gemini", "warning", "not valid JSON").says("codex", "warning", "expires");
    assert!(!report.0.to_string().contains(&brief));

    home.set_mode(".codex/config.toml", 0o644);
    Report::for_user(&home, &ilse).await.says("codex", "failure", "open to other users");
}

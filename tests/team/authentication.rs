//! Who a request acts for.

use reqwest::Method;
use scrubjay_core::{Principal, Role, time, token::Signer};
use serde_json::json;

use super::{KEY, Team, detail, parsed, teammates, texts};
use crate::harness::{Outcome, Reply, SECRET, StdioClient, scrubjay, text};

const NOTICE: &str = "x-neuralscape-deprecation";

#[tokio::test]
async fn each_kind_of_bad_credential_has_its_own_refusal() {
    let team = Team::start_with(&[("SCRUBJAY_TEAM_KEY", KEY)]).await;
    let sign = |secret, expiry| Signer::new(secret).unwrap().issue(&Principal::local(), expiry);
    for (token, expected) in [
        (None, "Missing or invalid Authorization header"),
        (Some(sign("another secret", None)), "Invalid or expired token"),
        (Some(sign(SECRET, Some(time::now()))), "Invalid or expired token"),
        (Some("another-key".to_owned()), "Invalid API key"),
    ] {
        let stranger = team.caller(token.as_deref());
        assert_eq!(detail(&stranger.get("/v1/categories").await, 401), expected);
        let tools = Reply::to(stranger.mcp_request("tools/list", json!({}))).await;
        assert_eq!(detail(&tools, 401), expected);
        assert_eq!(stranger.get("/health").await.ok()["status"], "ok");
    }
}

#[tokio::test]
async fn a_token_acts_for_its_own_user_alone() {
    let (_team, ilse, bram) = teammates().await;
    assert_eq!(ilse.note("preference", "Ilse likes tabs").await["owner_user_id"], "ilse");
    assert_eq!(ilse.listed("user_id=ilse").await, ["Ilse likes tabs"]);

    let as_ilse = json!({"user_id": "ilse", "query": "tabs"});
    assert!(detail(&bram.get("/v1/memories?user_id=ilse").await, 400).contains("user_id"));
    assert!(detail(&bram.post("/v1/search", as_ilse.clone()).await, 400).contains("user_id"));
    let over_http = bram.use_tool("recall_memories", as_ilse.clone()).await;
    assert!(text(&over_http["error"]).contains("user_id"));
    let mut stdio = StdioClient::start(bram.native.command(&["mcp", "--profile", "team"])).await;
    assert_eq!(parsed(&stdio.tool("recall_memories", as_ilse).await.ok()), over_http);
}

#[tokio::test]
async fn roles_and_tenants_hold_as_on_the_main_port() {
    let (team, ilse, _) = teammates().await;
    ilse.note("decision", "We chose Postgres").await;
    assert!(team.join(team.deployment.user("heron", "ilse")).listed("").await.is_empty());

    let reader = team.join(team.deployment.user_in_role("default", "odile", Role::Reader));
    assert_eq!(reader.listed("").await, ["We chose Postgres"]);
    let write = reader.post("/v1/memories/raw", json!({"content": "No", "category": "decision"}));
    assert!(detail(&write.await, 403).contains("writer"));
}

#[tokio::test]
async fn the_shared_key_acts_for_any_user_but_only_on_the_listener() {
    let team = Team::start_with(&[("SCRUBJAY_TEAM_KEY", KEY)]).await;
    let (holder, ilse) = (team.caller(Some(KEY)), team.member("ilse"));
    holder.note("preference", "Nobody named").await;
    ilse.note("preference", "Ilse likes tabs").await;
    assert_eq!(holder.listed("user_id=default_user").await, ["Nobody named"]);
    let listed = holder.use_tool("list_memories", json!({"user_id": "ilse"})).await;
    assert_eq!(texts(&listed), ["Ilse likes tabs"]);

    for (caller, is_told) in [(&holder, true), (&ilse, false)] {
        let reply = caller.request(Method::GET, "/v1/memories").send().await.unwrap();
        assert_eq!(reply.headers().contains_key(NOTICE), is_told);
    }
    holder.native.get("/v1/memories").await.refused(401, "token");
    holder.native.post("/mcp/team", json!({})).await.refused(401, "token");
}

#[tokio::test]
async fn with_no_auth_the_request_names_the_user_and_the_default_one_is_the_local_user() {
    let team = Team::with_no_auth(&[]).await;
    let anyone = team.caller(None);
    anyone.native.remember("Stored natively").await;
    assert_eq!(anyone.note("preference", "Nobody named").await["owner_user_id"], "default_user");
    let named = json!({"content": "Ilse likes tabs", "category": "preference", "user_id": "ilse"});
    anyone.use_tool("remember", named).await;

    assert_eq!(anyone.listed("").await, ["Nobody named", "Stored natively"]);
    assert_eq!(anyone.native.list().await, ["Nobody named", "Stored natively"]);
    assert_eq!(anyone.listed("user_id=ilse").await, ["Ilse likes tabs"]);
}

#[tokio::test]
async fn a_shared_key_closes_a_listener_that_no_auth_would_leave_open() {
    let team = Team::with_no_auth(&[("SCRUBJAY_TEAM_KEY", KEY)]).await;
    assert!(detail(&team.caller(None).get("/v1/memories").await, 401).starts_with("Missing"));
    assert_eq!(detail(&team.member("ilse").get("/v1/memories").await, 401), "Invalid API key");
    assert!(team.caller(Some(KEY)).listed("").await.is_empty());
}

#[tokio::test]
async fn the_other_systems_variables_are_read() {
    let mut team = Team::stopped().await;
    team.deployment.unset("SCRUBJAY_SECRET");
    team.deployment.set("NEURALSCAPE_USER_TOKEN_SECRET", SECRET);
    team.deployment.set("NEURALSCAPE_API_KEY", KEY);
    team.deployment.set("DEFAULT_USER_ID", "ilse");
    team.deployment.restart().await;
    team.caller(Some(KEY)).note("preference", "Ilse likes tabs").await;
    assert_eq!(team.member("ilse").listed("").await, ["Ilse likes tabs"]);
}

#[tokio::test]
async fn over_stdio_the_holder_of_the_secret_may_name_the_user() {
    let (team, ilse, _) = teammates().await;
    let mut command = team.deployment.caller(None).command(&["mcp", "--profile", "team"]);
    command.env("SCRUBJAY_SECRET", SECRET).env("DEFAULT_USER_ID", "odile");
    let mut stdio = StdioClient::start(command).await;
    for user in ["ilse", "odile"] {
        let record =
            json!({"content": user, "category": "preference", "user_id": user, "wait": true});
        let task = parsed(&stdio.tool("remember", record).await.ok());
        assert_eq!(task["result"]["memories"][0]["owner_user_id"], user);
    }
    stdio.close().await;
    assert_eq!(ilse.listed("").await, ["ilse"]);
    assert_eq!(team.member("local").native.list().await, ["odile"]);
}

#[tokio::test]
async fn the_issuing_command_takes_the_same_flags_and_refuses_what_is_empty() {
    let data = tempfile::tempdir().unwrap();
    let issue = async |arguments: &[&str]| {
        let mut command = scrubjay(data.path());
        command.args(["token", "issue"]).args(arguments).envs([("FULL", SECRET), ("EMPTY", "")]);
        Outcome::of(&mut command, "").await
    };
    let vector = "eyJ1c2VyX2lkIjoibWlyYSJ9.dXrulDXIcHYwsrgcn2f9vBzUQkuLc9LxLQ58RiVMs_U\n";
    assert_eq!(issue(&["-u", "mira", "-d", "0", "--secret", SECRET]).await.ok(), vector);
    assert_eq!(issue(&["-u", "mira", "-d", "0", "--secret-env", "FULL"]).await.ok(), vector);

    let token = issue(&["-u", "mira", "--secret", SECRET]).await.ok();
    let holds_after = |days: u64| {
        let then = time::now() + std::time::Duration::from_hours(24 * days);
        Signer::new(SECRET).unwrap().verify(token.trim(), then).is_ok()
    };
    assert_eq!([holds_after(29), holds_after(30)], [true, false]);

    assert_eq!(issue(&["-u", "mira", "--secret", ""]).await.failed("empty"), 2);
    assert_eq!(issue(&["-u", "mira", "--secret-env", "EMPTY"]).await.failed("empty"), 2);
    assert_eq!(issue(&["-u", "", "--secret", SECRET]).await.failed("user"), 2);
}

//! A profile's port is as safe and as observable as the main one.

use reqwest::Method;
use scrubjay_core::limits::REQUEST_BYTES;
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt as _, AsyncReadExt as _, AsyncWriteExt as _, BufReader},
    net::TcpStream,
};

use super::{KEY, Team, answered, detail, teammates};
use crate::harness::{
    Authority, Deployment, INTERNAL_KEY, Outcome, Port, Reply, SECRET, Service, text, until,
    within_patience,
};

/// Sends a search but for its body, and returns the first line of the answer.
async fn begin_search(team: &Team, body_bytes: usize) -> (BufReader<TcpStream>, String) {
    let mut stream = BufReader::new(TcpStream::connect(team.port.address()).await.unwrap());
    let head = format!(
        "POST /v1/search HTTP/1.1\r\nhost: localhost\r\nauthorization: {}\r\n\
        expect: 100-continue\r\ncontent-length: {body_bytes}\r\n\r\n",
        team.member("ilse").authorization(),
    );
    stream.write_all(head.as_bytes()).await.unwrap();
    let mut line = String::new();
    within_patience("it answers", stream.read_line(&mut line)).await.unwrap();
    (stream, line)
}

#[tokio::test]
async fn it_has_the_other_systems_health_and_none_of_the_native_routes() {
    let (_team, ilse, _) = teammates().await;
    let checks = json!({"redis": "ok", "vector_store": "ok", "graph_store": "ok"});
    let healthy = json!({"status": "ok", "service": "neuralscape-memory", "checks": checks});
    assert_eq!(ilse.get("/health").await.ok(), healthy);
    ilse.native.get("/health").await.refused(404, "/health");
    assert_eq!(detail(&ilse.get("/v1/status").await, 404), "Not Found");
}

#[tokio::test]
async fn with_the_services_down_health_says_so_and_the_graph_is_not_passed_off_as_empty() {
    let (mut team, nowhere) = (Team::stopped().await, Port::reserve());
    team.gateway().set("SCRUBJAY_ROLE", "gateway");
    team.gateway().set("SCRUBJAY_INTERNAL_KEY", INTERNAL_KEY);
    team.gateway().set("SCRUBJAY_TEAM_KEY", KEY);
    for peer in ["INGEST", "SEARCH", "GRAPH", "CONSOLIDATOR", "TASKS"] {
        let url = format!("http://{}", nowhere.address());
        team.gateway().set(&format!("SCRUBJAY_{peer}_URL"), &url);
    }
    team.deployment.spawn(team.deployment.first(Service::Gateway));
    team.gateway().answers("/openapi.json", 200).await;
    let health = answered(&team.caller(None).get("/health").await, 503);
    assert_eq!([&health["status"], &health["checks"]["redis"]], ["unhealthy", "unreachable"]);

    let (holder, query) = (team.caller(Some(KEY)), json!({"query": "bees"}));
    assert!(detail(&holder.post("/v1/graph/search", query.clone()).await, 503).contains("graph"));
    assert!(
        text(&holder.use_tool("search_knowledge_graph", query).await["error"]).contains("graph")
    );
    // Nobody can say whether a token has been revoked.
    assert!(detail(&team.member("ilse").get("/v1/categories").await, 503).contains("unavailable"));
}

#[tokio::test]
async fn foreign_pages_and_huge_bodies_are_refused_and_calls_are_counted() {
    let (team, ilse, _) = teammates().await;
    for (header, value) in [("host", "elsewhere.example"), ("origin", "https://elsewhere.example")]
    {
        let reply =
            Reply::to(ilse.request(Method::GET, "/v1/memories").header(header, value)).await;
        assert!(detail(&reply, 403).contains(header));
    }
    assert!(begin_search(&team, REQUEST_BYTES + 1).await.1.contains("413"));

    ilse.listed("").await;
    let labels = ["route=\"team GET /v1/memories\"", "status=\"200\""];
    assert_eq!(team.deployment.metrics().await.sum("scrubjay_http_requests_total", &labels), 1.0);
}

#[tokio::test]
async fn a_call_in_flight_takes_up_the_gateways_room_and_outlives_sigterm() {
    let mut team = Team::stopped().await;
    team.gateway().set("SCRUBJAY_MAX_IN_FLIGHT", "1");
    team.deployment.restart().await;
    let ilse = team.member("ilse");
    let body = json!({"query": "bees"}).to_string();
    let (mut held, invitation) = begin_search(&team, body.len()).await;
    assert!(invitation.contains("100 Continue"), "{invitation}");
    assert!(detail(&ilse.get("/v1/categories").await, 503).contains("more work"));
    assert_eq!(ilse.native.get("/v1/status").await.refused(503, ""), "overloaded");

    team.gateway().terminate();
    until("it no longer listens", async || {
        Reply::attempt(ilse.request(Method::GET, "/health")).await.is_err()
    })
    .await;
    let mut reply = String::new();
    held.write_all(body.as_bytes()).await.unwrap();
    within_patience("it answers", held.read_to_string(&mut reply)).await.unwrap();
    assert!(reply.contains("200 OK"), "{reply}");
    assert_eq!(team.gateway().exit_code().await, Some(0));
}

#[tokio::test]
async fn it_speaks_tls_when_the_main_port_does() {
    let (mut team, authority) = (Team::stopped().await, Authority::new("team"));
    team.gateway().secure(&authority);
    team.deployment.restart().await;
    let url = format!("https://{}/v1/memories", team.port.address());
    let request = authority.client().get(url).bearer_auth(team.member("ilse").token());
    assert_eq!(Reply::to(request).await.ok(), json!([]));
}

#[tokio::test]
async fn mistaken_settings_stop_the_server() {
    let deployment = Deployment::stopped().await;
    // The port is taken, so a server that wrongly went on could still not listen on it.
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let exposed = format!("team=0.0.0.0:{}", taken.local_addr().unwrap().port());
    for (arguments, key, cause) in [
        (["--no-auth", "--profile", &exposed], "a-key", "loopback"),
        (["--no-auth", "--profile", "tean=127.0.0.1:0"], "a-key", "profiles: team"),
        (["--no-auth", "--profile", "team"], "a-key", "team=127.0.0.1:8199"),
        (["--no-auth", "--profile", "team=127.0.0.1:0"], "", "SCRUBJAY_TEAM_KEY"),
        (["--no-auth", "--profile", "team=127.0.0.1:0"], SECRET, "must differ"),
    ] {
        let mut serve = deployment.serve(deployment.first(Service::Gateway), "127.0.0.1:0");
        serve.args(arguments).env("SCRUBJAY_TEAM_KEY", key);
        assert_eq!(Outcome::of(&mut serve, "").await.failed(cause), 2);
    }
}

//! What still answers while a part is down, and what the probes say of it.

use serde_json::json;

use crate::harness::{Deployment, Proxy, Service, User, contents, path, until, with_ilse};

const WITH_DATABASE: [Service; 5] =
    [Service::Ingest, Service::Search, Service::Graph, Service::Consolidator, Service::Tasks];

/// Waits until recall goes without just these. It has to find the bees all along.
async fn recall_goes_without(user: &User, reasons: &[&str]) {
    until(&format!("recall goes without {reasons:?}"), async || {
        let reply = user.search(json!({"query": "bees"})).await;
        assert_eq!(contents(&reply["hits"]), ["Odile keeps bees"]);
        reply["degraded_reasons"] == json!(reasons) && reply["degraded"] != reasons.is_empty()
    })
    .await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ"]
async fn with_graph_down_recall_answers_and_says_so() {
    let (mut cluster, ilse) = with_ilse(Deployment::cluster(1).await).await;
    let (graph, gateway) = (cluster.first(Service::Graph), cluster.first(Service::Gateway));
    cluster[graph].kill().await;
    let memory = ilse.remember("Odile keeps bees").await;

    recall_goes_without(&ilse, &["graph"]).await;
    cluster[gateway].ready_with(|down| down == ["graph"]).await;
    ilse.get(&format!("{}/related", path(&memory))).await.refused(503, "graph");

    cluster.revive(graph).await;
    ilse.settle().await;
    recall_goes_without(&ilse, &[]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ"]
async fn with_the_embedder_down_recall_answers_and_says_so_even_after_a_restart() {
    let (mut cluster, ilse) = with_ilse(Deployment::cluster(1).await).await;
    let search = cluster.first(Service::Search);
    ilse.remember("Odile keeps bees").await;
    ilse.settle().await;

    cluster.embedder.fail_on("", 503);
    recall_goes_without(&ilse, &["embedder"]).await;
    cluster[search].kill().await;
    cluster.revive(search).await;
    recall_goes_without(&ilse, &["embedder"]).await;
    cluster[search].ready_with(|down| down == ["embedder"]).await;

    cluster.embedder.recover();
    recall_goes_without(&ilse, &[]).await;
    cluster[search].ready_with(|down| down.is_empty()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ"]
async fn readiness_follows_the_database_from_the_start() {
    let mut cluster = Deployment::cluster(1).await;
    let database = Proxy::to(cluster.backends().database_url(), 5432).await;
    cluster.set("SCRUBJAY_DATABASE_URL", database.url());
    let ilse = cluster.user("heron", "ilse");
    database.cut();
    cluster.all().into_iter().for_each(|replica| cluster.spawn(replica));

    for note in ["Down from the start", "Lost while running"] {
        database.cut();
        for role in WITH_DATABASE.into_iter().chain([Service::Gateway]) {
            let replica = cluster.first(role);
            cluster[replica].answers("/readyz", 503).await;
            assert_eq!(cluster[replica].probe("/healthz").await.unwrap().status, 200, "{role}");
        }
        ilse.post("/v1/memories", json!({"content": "Refused"})).await.refused(503, "");

        database.mend();
        cluster.whole().await;
        ilse.remember(note).await;
        ilse.settle().await;
        assert_eq!(ilse.best(note).await, note);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ"]
async fn without_the_bus_services_stay_ready_and_work_gets_done() {
    let mut cluster = Deployment::cluster(1).await;
    let bus = Proxy::to(cluster.backends().bus_url(), 5672).await;
    cluster.set("SCRUBJAY_BUS_URL", bus.url());
    let (mut cluster, ilse) = with_ilse(cluster).await;
    let ingest = cluster.first(Service::Ingest);

    bus.cut();
    cluster[ingest].ready_with(|down| down == ["bus"]).await;
    let up = cluster[ingest].metrics().await.values("scrubjay_dependency_up", &[r#""bus""#]);
    assert_eq!(up, [0.0]);
    ilse.remember("Odile keeps bees").await;
    ilse.settle().await;
    assert_eq!(ilse.recall("apiary").await, ["Odile keeps bees"]);

    bus.mend();
    cluster.whole().await;
}

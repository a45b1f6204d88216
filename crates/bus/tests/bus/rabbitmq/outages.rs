//! Lost connections.

use scrubjay_bus::RabbitBus;
use scrubjay_core::{
    ErrorKind,
    bus::{Bus as _, Step},
};

use super::{
    Broker, connected,
    proxy::{Network, Proxy},
};
use crate::support::{ids, log, next, until};

#[tokio::test]
#[ignore = "needs RabbitMQ"]
async fn a_broker_that_is_down_at_the_start_is_waited_for() {
    let broker = Broker::new();
    let proxy = Proxy::to(&broker.url, Network::Cut).await;
    let bus = RabbitBus::new(proxy.url.as_str()).unwrap();
    let mut notices = bus.subscribe(Step::Index);
    let waiting = tokio::spawn(async move { next(&mut notices).await.ids });
    until("several tries have failed", async || proxy.accepted() > 3).await;
    assert!(!bus.is_connected());
    assert_eq!(bus.publish(Step::Index, ids(1)).await.unwrap_err().kind, ErrorKind::Unavailable);

    proxy.set(Network::Up);
    until("the bus connects", async || bus.is_connected()).await;
    let sent = ids(1);
    bus.publish(Step::Index, sent.clone()).await.unwrap();
    assert_eq!(waiting.await.unwrap(), sent);
}

#[tokio::test]
#[ignore = "needs RabbitMQ"]
async fn one_stream_outlives_cut_and_silent_connections() {
    let broker = Broker::new();
    let mut proxy = Proxy::to(&broker.url, Network::Up).await;
    proxy.url.query_pairs_mut().append_pair("heartbeat", "2");
    let bus = connected(&proxy.url).await;
    let mut notices = bus.subscribe(Step::Index);
    for outage in [Network::Cut, Network::Cut, Network::Silent, Network::Cut] {
        proxy.set(outage);
        until("the outage is noticed", async || !bus.is_connected()).await;
        proxy.set(Network::Up);
        until("the bus connects again", async || bus.is_connected()).await;

        let sent = ids(1);
        bus.publish(Step::Index, sent.clone()).await.unwrap();
        // An earlier notice comes again if the outage took its acknowledgement.
        while next(&mut notices).await.ids != sent {}
    }
}

#[tokio::test]
#[ignore = "needs RabbitMQ"]
async fn a_publish_that_the_broker_never_confirmed_fails() {
    let broker = Broker::new();
    let proxy = Proxy::to(&broker.url, Network::Up).await;
    let bus = connected(&proxy.url).await;
    proxy.set(Network::Silent);
    assert_eq!(bus.publish(Step::Index, ids(1)).await.unwrap_err().kind, ErrorKind::Unavailable);
}

#[tokio::test]
#[ignore = "needs RabbitMQ"]
async fn a_broker_that_blocks_publishers_counts_as_down_and_its_reason_is_logged() {
    log();
    let broker = Broker::new();
    let proxy = Proxy::to(&broker.url, Network::Up).await;
    let bus = connected(&proxy.url).await;
    proxy.set(Network::Blocked);
    let is_warning = |line: &str| line.contains("is blocking") && line.contains("low on memory");
    until("the reason is logged", async || log().lines().any(is_warning)).await;
    assert!(!bus.is_connected());
    assert_eq!(bus.publish(Step::Index, ids(1)).await.unwrap_err().kind, ErrorKind::Unavailable);
}

#[tokio::test]
#[ignore = "needs RabbitMQ"]
async fn a_notice_in_the_hands_of_a_dead_consumer_goes_to_another() {
    let broker = Broker::new();
    let proxy = Proxy::to(&broker.url, Network::Up).await;
    let (doomed, survivor, sent) = (connected(&proxy.url).await, broker.bus().await, ids(2));
    survivor.publish(Step::Embed, sent.clone()).await.unwrap();
    let in_hand = next(&mut doomed.subscribe(Step::Embed)).await;

    proxy.set(Network::Cut);
    assert_eq!(next(&mut survivor.subscribe(Step::Embed)).await.ids, sent);
    drop(in_hand);
}

//! Lost connections, a silent network and frozen replicas.

use std::{future::pending, net::SocketAddr};

use futures::future::join_all;
use scrubjay_core::bus::Step;
use scrubjay_store::Store;
use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpSocket, TcpStream},
    sync::watch,
    task::JoinHandle,
};
use url::Url;

use super::starting::open;
use crate::{database::Postgres, fixtures::*};

const LOOPBACK: SocketAddr =
    SocketAddr::new(std::net::IpAddr::V4(std::net::Ipv4Addr::LOCALHOST), 0);

#[tokio::test]
async fn a_server_that_is_down_at_start_is_an_outage() {
    let unheard = TcpSocket::new_v4().unwrap();
    unheard.bind(LOOPBACK).unwrap();
    let url = format!("postgres://user@{}/db", unheard.local_addr().unwrap());
    let error = Store::open_postgres(&url, None, 2).await.unwrap_err();
    assert_eq!(error.reason, "database_unavailable");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn connections_that_died_in_the_pool_fail_no_caller() {
    let database = Postgres::create().await;
    let store = database.open(9).await;
    let readers = join_all(["acme"; 6].map(|name| read(&store, name))).await;
    drop((readers, join_all(["a", "b", "c"].map(|name| write(&store, name))).await));
    database.disconnect_stores().await;
    save(&store, &[&memory("after")], &[]).await;
    assert_eq!(contents(&store, "acme").await, ["after"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_connection_lost_within_a_transaction_is_an_outage() {
    let database = Postgres::create().await;
    let store = database.open(2).await;
    let mut writer = write(&store, "acme").await;
    writer.insert_memories(&[&memory("lost")]).await.unwrap();
    database.disconnect_stores().await;
    assert_eq!(writer.commit().await.unwrap_err().reason, "database_unavailable");
    assert!(contents(&store, "acme").await.is_empty());
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_standby_is_an_outage_and_grants_no_lead() {
    let database = Postgres::create().await;
    let store = database.open(2).await;
    // New connections find this function before the server's own.
    let pose_as_standby = format!(
        "CREATE FUNCTION public.pg_is_in_recovery() RETURNS boolean LANGUAGE sql RETURN true; \
         ALTER DATABASE {} SET search_path = public, pg_catalog",
        database.name,
    );
    database.run(&pose_as_standby).await;
    database.disconnect_stores().await;
    let mut candidate = Candidate::new(&store, "name");
    assert_eq!(store.ping().await.unwrap_err().reason, "database_unavailable");
    assert!(!*candidate.leading.borrow());

    database.run("DROP FUNCTION public.pg_is_in_recovery()").await;
    candidate.until(true).await;
    save(&store, &[&memory("after")], &[]).await;
    assert_eq!(contents(&store, "acme").await, ["after"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_transaction_that_the_server_times_out_is_an_outage() {
    let database = Postgres::create().await;
    let store = database.open(2).await;
    let time_out = "CREATE FUNCTION time_out() RETURNS trigger LANGUAGE plpgsql \
        AS $$ BEGIN RAISE SQLSTATE '25P04'; END $$; \
        CREATE TRIGGER time_out BEFORE INSERT ON settings EXECUTE FUNCTION time_out()";
    database.run(time_out).await;
    let error = store.set_setting("name", "value").await.unwrap_err();
    assert_eq!(error.reason, "database_unavailable");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_silent_network_fails_calls_and_the_store_then_recovers() {
    let database = Postgres::create().await;
    let network = Network::to(&database).await;
    let store = open(&network.url, None).await.unwrap();
    store.ping().await.unwrap();
    network.cut.send_replace(true);
    assert_eq!(soon(store.ping()).await.unwrap_err().reason, "database_unavailable");
    network.cut.send_replace(false);
    soon(async { while store.ping().await.is_err() {} }).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_frozen_writer_holds_up_only_its_tenant_and_only_for_a_time() {
    let database = Postgres::create().await;
    let (frozen, healthy) = (database.open(2).await, database.open(2).await);
    let (held, free) = (memory("held"), memory_of("globex"));
    save(&healthy, &[&held], &[Step::Index]).await;
    let mut writer = write(&frozen, "acme").await;
    writer.enqueue([work(Step::Index, &held)], NOW).await.unwrap();

    save(&healthy, &[&free], &[Step::Index]).await;
    let lease = healthy.lease(Step::Index, &[held.id, free.id], NOW, later(9)).await.unwrap();
    assert_eq!(lease.items.iter().map(|item| item.work.memory_id).collect::<Vec<_>>(), [free.id]);
    save(&healthy, &[&memory("after")], &[]).await;
    assert_eq!(writer.commit().await.unwrap_err().reason, "database_unavailable");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_lead_passes_on_when_the_leader_stops_and_survives_a_lost_connection() {
    let database = Postgres::create().await;
    let store = database.open(2).await;
    let mut first = Candidate::new(&store, "name");
    first.until(true).await;
    let mut second = Candidate::new(&store, "name");
    Candidate::new(&store, "another name").until(true).await;
    assert!(!*second.leading.borrow());

    drop(first);
    second.until(true).await;
    tokio::join!(database.disconnect_stores(), second.until(false));
    second.until(true).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_leader_that_is_cut_off_steps_down_before_another_takes_over() {
    let database = Postgres::create().await;
    let network = Network::to(&database).await;
    let mut first = Candidate::new(&open(&network.url, None).await.unwrap(), "name");
    first.until(true).await;
    let mut second = Candidate::new(&database.open(2).await, "name");
    network.cut.send_replace(true);
    second.until(true).await;
    assert!(!*first.leading.borrow());
}

struct Candidate {
    task: JoinHandle<()>,
    leading: watch::Receiver<bool>,
}

impl Candidate {
    fn new(store: &Store, name: &'static str) -> Self {
        let (sender, leading) = watch::channel(false);
        Self { task: tokio::spawn(store.clone().lead(name, sender)), leading }
    }

    async fn until(&mut self, expected: bool) {
        soon(self.leading.wait_for(|&leading| leading == expected)).await.unwrap();
    }
}

impl Drop for Candidate {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// A way to the server. A connection that meets a cut stays open, and carries nothing ever again.
struct Network {
    url: Url,
    cut: watch::Sender<bool>,
}

impl Network {
    async fn to(database: &Postgres) -> Self {
        let listener = TcpListener::bind(LOOPBACK).await.unwrap();
        let server = database.url.socket_addrs(|| Some(5432)).unwrap();
        let mut url = database.url.clone();
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        let (cut, is_cut) = watch::channel(false);
        tokio::spawn(async move {
            while let Ok((mut near, _)) = listener.accept().await {
                let mut far = TcpStream::connect(&server[..]).await.unwrap();
                let mut is_cut = is_cut.clone();
                tokio::spawn(async move {
                    tokio::select! {
                        biased;
                        _ = is_cut.wait_for(|&is_cut| is_cut) => {}
                        _ = copy_bidirectional(&mut near, &mut far) => return,
                    }
                    pending::<()>().await;
                });
            }
        });
        Self { url, cut }
    }
}

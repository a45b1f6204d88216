//! Transactions, alone and against each other.

use std::{cell::Cell, pin::pin, slice};

use futures::future::{join_all, try_join_all};
use itertools::Itertools as _;
use scrubjay_core::{ErrorKind, Memory, bus::Step};
use scrubjay_store::{Store, Verdict};
use tokio::sync::watch;

use crate::fixtures::*;

pub(super) async fn a_write_shows_only_once_committed_and_then_to_open_readers(store: Store) {
    let (dropped, kept) = (memory("dropped"), memory("kept"));
    let ids = [dropped.id, kept.id];
    write(&store, "acme").await.insert_memories(&[&dropped]).await.unwrap();
    let (mut reader, mut writer) = (read(&store, "acme").await, write(&store, "acme").await);
    writer.insert_memories(&[&kept]).await.unwrap();
    assert_eq!(reader.load(&ids, NOW).await.unwrap(), []);
    commit(writer).await;
    assert_eq!(reader.load(&ids, NOW).await.unwrap(), [kept]);
}

pub(super) async fn a_failed_statement_quotes_no_text_and_forbids_the_commit(store: Store) {
    let memory = memory("confidential");
    let mut writer = write(&store, "acme").await;
    writer.insert_memories(&[&memory]).await.unwrap();
    let error = writer.insert_memories(&[&memory]).await.unwrap_err();
    assert_eq!(error.kind, ErrorKind::Internal);
    assert!(!error.message.contains("confidential") && !error.message.contains("acme"), "{error}");
    writer.commit().await.unwrap_err();
    assert!(contents(&store, "acme").await.is_empty());
}

pub(super) async fn one_transaction_visits_tenants_in_ascending_order(store: Store) {
    let mut writer = write(&store, "acme").await;
    for name in ["acme", "globex"] {
        writer.switch_to(&tenant(name)).await.unwrap();
        writer.insert_memories(&[&memory_of(name)]).await.unwrap();
    }
    writer.switch_to(&tenant("acme")).await.unwrap_err();
    commit(writer).await;
    assert_eq!(contents(&store, "acme").await, ["acme"]);
    assert_eq!(contents(&store, "globex").await, ["globex"]);
}

pub(super) async fn a_tenants_writers_take_turns_however_they_entered_it(store: Store) {
    let append = async |first_tenant: &str| {
        let mut message = memory_with("message", |memory| memory.body.thread = "t".into());
        let mut writer = write(&store, first_tenant).await;
        writer.switch_to(&message.tenant).await.unwrap();
        message.position = writer.thread_end(message.thread_key().unwrap()).await.unwrap();
        writer.insert_memories(&[&message]).await.unwrap();
        commit(writer).await;
        message.position
    };
    let positions = join_all(["a", "ab", "acme"].repeat(8).into_iter().map(append)).await;
    assert!(positions.into_iter().sorted().eq(0..24));
}

pub(super) async fn rival_workers_never_hold_the_same_work(store: Store) {
    let memories = ["memory"; 40].map(memory);
    save(&store, &memories.each_ref(), &[Step::Index]).await;
    let ids = memories.map(|memory| memory.id);
    let leases =
        (0..7).map(|rival| store.lease(Step::Index, &ids[rival * 5..][..10], NOW, later(9)));
    let held = try_join_all(leases).await.unwrap().into_iter().flat_map(|lease| lease.items);
    assert!(held.map(|item| item.work.memory_id).sorted().eq(ids));
}

/// Editors change rows in opposite orders, while workers of two steps lease, extend and settle
/// the same rows across tenants.
pub(super) async fn workers_racing_editors_neither_deadlock_nor_miss_a_change(store: Store) {
    const ROUNDS: i32 = 10;
    let memories = ["acme", "acme", "acme", "globex", "globex", "globex"].map(memory_of);
    for memory in &memories {
        save(&store, &[memory], &[Step::Embed]).await;
    }
    let (editors, seen) = (Cell::new(4), [const { Cell::new(0) }; 6]);
    let editor = async |memories: Vec<&Memory>| {
        for _ in 0..ROUNDS {
            let mut writer = write(&store, memories[0].tenant.as_str()).await;
            for memory in &memories {
                let stored = writer.get(&caller("ann"), memory.id, NOW).await.unwrap();
                writer.update_memory(&stored.next_version(stored.body.clone(), NOW)).await.unwrap();
                writer.enqueue([work(Step::Graph, memory)], NOW).await.unwrap();
                writer.enqueue([work(Step::Embed, memory)], NOW).await.unwrap();
            }
            commit(writer).await;
        }
        editors.update(|count| count - 1);
    };
    let worker = async |(step, next): (Step, Option<Step>)| loop {
        let is_quiet = editors.get() == 0;
        let ids = store.due_work(step, &mut Default::default(), 4, later(5)).await.unwrap();
        if is_quiet && ids.is_empty() {
            break;
        }
        let lease = store.lease(step, &ids, later(5), later(10)).await.unwrap();
        for work in lease.items.iter().map(|item| &item.work).filter(|_| step == Step::Embed) {
            let mut reader = store.read(&work.tenant).await.unwrap();
            let loaded = reader.load(slice::from_ref(&work.memory_id), NOW).await.unwrap();
            let index = memories.iter().position(|memory| memory.id == work.memory_id).unwrap();
            seen[index].set(loaded[0].version);
        }
        store.extend(&lease, later(20)).await.unwrap();
        let verdicts = vec![Verdict::Done; lease.items.len()];
        _ = store.settle(lease, verdicts, next, NOW).await.unwrap();
    };
    let orders =
        memories.chunks(3).flat_map(|own| [own.iter().collect(), own.iter().rev().collect()]);
    let steps = [(Step::Embed, Some(Step::Graph)), (Step::Graph, None)].repeat(2);
    let editing = join_all(orders.map(editor));
    let working = join_all(steps.into_iter().map(worker));
    soon(async { tokio::join!(editing, working) }).await;
    assert_eq!(seen.map(Cell::into_inner), [1 + 2 * ROUNDS; 6]);
}

/// Drops a write and a read at each of the points where they wait, in turn.
pub(super) async fn an_abandoned_session_leaves_nothing_behind(store: Store) {
    save(&store, &[&memory_of("acme")], &[]).await;
    for waits in 1.. {
        let sessions = async {
            contents(&store, "globex").await;
            write(&store, "globex").await.insert_memories(&[&memory_of("globex")]).await.unwrap();
        };
        let has_finished = abandon_after(waits, sessions).await;
        commit(write(&store, "acme").await).await;
        assert_eq!(contents(&store, "acme").await, ["acme"]);
        assert!(contents(&store, "globex").await.is_empty());
        if has_finished {
            break;
        }
    }
}

pub(super) async fn everyone_who_asks_first_gets_the_same_epoch(store: Store) {
    let epochs = try_join_all((0..8).map(|_| store.epoch())).await.unwrap();
    assert_eq!(epochs, vec![store.epoch().await.unwrap(); 8]);
}

pub(super) async fn a_lone_process_leads_until_it_stops(store: Store) {
    let (sender, mut leading) = watch::channel(false);
    let lead = tokio::spawn(store.lead("name", sender));
    soon(leading.wait_for(|&leading| leading)).await.unwrap();
    lead.abort();
    soon(leading.wait_for(|&leading| !leading)).await.unwrap();
}

pub(super) async fn a_ping_fails_once_the_store_is_closed(store: Store) {
    store.ping().await.unwrap();
    store.close().await;
    assert_eq!(store.ping().await.unwrap_err().reason, "database_unavailable");
}

/// Says whether the future finished before it had waited so many times.
async fn abandon_after(mut waits: usize, future: impl Future<Output = ()>) -> bool {
    let mut future = pin!(future);
    std::future::poll_fn(|context| {
        let poll = future.as_mut().poll(context).map(|()| true);
        waits -= 1;
        if waits == 0 && poll.is_pending() { false.into() } else { poll }
    })
    .await
}

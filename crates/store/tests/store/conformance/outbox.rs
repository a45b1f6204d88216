//! Queueing, leasing and settling work.

use std::time::Duration;

use scrubjay_core::{Memory, MemoryId, bus::Step};
use scrubjay_store::{Backlog, Lease, Outstanding, QueueDepth, Store, Sweep, Verdict};

use crate::fixtures::*;

pub(super) async fn a_lease_keeps_others_off_until_it_runs_out(store: Store) {
    let memory = queued(&store).await;
    let first = lease_at(&store, &memory, 0).await;
    assert_eq!(first.items[0].work, work(Step::Embed, &memory));
    assert!(lease_at(&store, &memory, 9).await.items.is_empty());
    store.extend(&first, later(20)).await.unwrap();
    assert_eq!(due_at(&store, 19).await, []);
    assert_eq!(due_at(&store, 20).await, [memory.id]);

    let second = lease_at(&store, &memory, 20).await;
    assert_eq!(second.items[0].tries, 2);
    store.extend(&first, later(99)).await.unwrap();
    assert_eq!(settle(&store, first, Verdict::Done).await, []);
    assert_eq!(due_at(&store, 30).await, [memory.id], "a lost lease still had an effect");
}

pub(super) async fn sweeps_take_the_tenants_in_turn(store: Store) {
    let of = |name: &str| memory_with("work", |memory| memory.tenant = tenant(name));
    let (backlog, lone) = (["acme"; 5].map(of), of("zeta"));
    save(&store, &backlog.each_ref(), &[Step::Embed]).await;
    save(&store, &[&lone], &[Step::Embed]).await;
    let mut sweep = Sweep::default();
    for has_lone in [false, true, true] {
        let due = store.due_work(Step::Embed, &mut sweep, 2, later(9)).await.unwrap();
        assert_eq!((due.len(), due.contains(&lone.id)), (2, has_lone));
    }
}

pub(super) async fn finished_work_moves_on_to_the_next_step(store: Store) {
    let memory = queued(&store).await;
    let lease = lease_at(&store, &memory, 0).await;
    assert_eq!(settle(&store, lease, Verdict::Done).await, [(Step::Graph, memory.id)]);
    assert_eq!(due_at(&store, 99).await, []);
    assert_eq!(
        store.due_work(Step::Graph, &mut Default::default(), 9, later(99)).await.unwrap(),
        [memory.id]
    );
}

pub(super) async fn work_that_changed_under_its_lease_runs_again(store: Store) {
    let memory = queued(&store).await;
    for verdict in [Verdict::Done, Verdict::Park { reason: "broken".into() }] {
        let lease = lease_at(&store, &memory, 0).await;
        let mut writer = write(&store, "acme").await;
        writer
            .enqueue([work(Step::Embed, &memory), work(Step::Embed, &memory)], NOW)
            .await
            .unwrap();
        // The change is not yet committed when the settling starts.
        let (queued, ()) = tokio::join!(settle(&store, lease, verdict), commit(writer));
        assert_eq!(queued, [(Step::Embed, memory.id)]);
    }
}

pub(super) async fn failed_work_waits_and_then_comes_due(store: Store) {
    let memory = queued(&store).await;
    let retry = Verdict::Retry { after: Duration::from_secs(5), faults: 3, reason: "down".into() };
    assert_eq!(settle(&store, lease_at(&store, &memory, 0).await, retry).await, []);
    assert_eq!(due_at(&store, 4).await, []);
    assert_eq!(due_at(&store, 5).await, [memory.id]);
    assert_eq!(lease_at(&store, &memory, 5).await.items[0].faults, 3);
    let outstanding = read(&store, "acme").await.outstanding(&memory.owner, Step::Embed, 9).await;
    assert_eq!(
        outstanding.unwrap(),
        [Outstanding { memory_id: memory.id, troubled: true, queued_at: NOW }]
    );
}

pub(super) async fn parked_work_is_reported_and_rests_until_unparked(store: Store) {
    let memory = queued(&store).await;
    let park = Verdict::Park { reason: "broken".into() };
    settle(&store, lease_at(&store, &memory, 0).await, park).await;
    assert!(lease_at(&store, &memory, 99).await.items.is_empty());

    let mut writer = write(&store, "acme").await;
    let failures = vec![(memory.id, Step::Embed, "broken".to_owned())];
    assert_eq!(
        writer.backlog(&memory.owner, 9).await,
        Ok(Backlog { pending: 1, failed: 1, failures })
    );
    assert_eq!(writer.unpark(&user("bob"), NOW).await, Ok(0));
    assert_eq!(writer.unpark(&memory.owner, NOW).await, Ok(1));
    commit(writer).await;
    assert_eq!(due_at(&store, 0).await, [memory.id]);
}

pub(super) async fn stored_memories_are_queued_in_pages_unless_embedded(store: Store) {
    let memories = ["a", "embedded", "b", "c"].map(memory);
    save(&store, &memories.each_ref(), &[]).await;
    save(&store, &[&memory_of("globex")], &[]).await;
    let model = embedding("model").embedding.model;
    let mut writer = write(&store, "acme").await;
    writer.save_embeddings(&[(memories[1].id, embedding("model"))]).await.unwrap();
    let mut after = None;
    for expected in [Some(memories[2].id), Some(memories[3].id), None] {
        after = writer.enqueue_stored(Step::Embed, Some(&model), after, 2, NOW).await.unwrap();
        assert_eq!(after, expected);
    }
    commit(writer).await;
    assert_eq!(due_at(&store, 0).await.len(), 3);
}

pub(super) async fn queue_depths_cover_every_step_for_one_tenant_or_all(store: Store) {
    let parked = queued(&store).await;
    let lease = lease_at(&store, &parked, 0).await;
    let verdicts = vec![Verdict::Park { reason: "broken".into() }];
    _ = store.settle(lease, verdicts, Some(Step::Graph), later(1)).await.unwrap();
    save(&store, &[&memory_of("globex")], &[Step::Graph]).await;

    let depths = |waiting, oldest| {
        vec![
            QueueDepth { step: Step::Embed, waiting: 0, parked: 1, oldest: None },
            QueueDepth { step: Step::Graph, waiting, parked: 0, oldest: Some(oldest) },
            QueueDepth { step: Step::Index, waiting: 0, parked: 0, oldest: None },
            QueueDepth { step: Step::Job, waiting: 0, parked: 0, oldest: None },
            QueueDepth { step: Step::Crawl, waiting: 0, parked: 0, oldest: None },
            QueueDepth { step: Step::Activity, waiting: 0, parked: 0, oldest: None },
            QueueDepth { step: Step::Scrub, waiting: 0, parked: 0, oldest: None },
        ]
    };
    assert_eq!(store.queue_depths(None).await, Ok(depths(2, NOW)));
    assert_eq!(store.queue_depths(Some(&parked.tenant)).await, Ok(depths(1, later(1))));
}

async fn queued(store: &Store) -> Memory {
    let memory = memory("queued");
    save(store, &[&memory], &[Step::Embed]).await;
    memory
}

/// A lease of ten seconds.
async fn lease_at(store: &Store, memory: &Memory, second: u64) -> Lease {
    store.lease(Step::Embed, &[memory.id], later(second), later(second + 10)).await.unwrap()
}

async fn due_at(store: &Store, second: u64) -> Vec<MemoryId> {
    store.due_work(Step::Embed, &mut Default::default(), 9, later(second)).await.unwrap()
}

async fn settle(store: &Store, lease: Lease, verdict: Verdict) -> Vec<(Step, MemoryId)> {
    store.settle(lease, vec![verdict], Some(Step::Graph), NOW).await.unwrap().0
}

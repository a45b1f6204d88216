//! Values and steps that many tests share.

use std::time::Duration;

use jiff::Timestamp;
use scrubjay_core::{
    Body, Digest, Memory, MemoryId, Moment, Principal, ProjectFilter, RunId, TenantId, UserId,
    Vector,
    bus::Step,
    embedder::{Embedding, Model},
    graph::{Entity, Fact, Link, Relation, Statements},
    lifecycle::Run,
};
use scrubjay_store::{
    Cause, Durability, Lens, Reader, Selection, Store, StoredEmbedding, Supersession, Work, Writer,
};

pub(crate) const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

pub(crate) fn later(seconds: u64) -> Timestamp {
    NOW + Duration::from_secs(seconds)
}

pub(crate) fn tenant(name: &str) -> TenantId {
    name.parse().unwrap()
}

pub(crate) fn user(name: &str) -> UserId {
    name.parse().unwrap()
}

/// A private fact of the user `ann` in the tenant `acme`.
pub(crate) fn memory(content: &str) -> Memory {
    Memory::new(MemoryId::generate(), tenant("acme"), user("ann"), Body::new(content, NOW), NOW)
}

pub(crate) fn memory_with(content: &str, change: impl FnOnce(&mut Memory)) -> Memory {
    let mut memory = memory(content);
    change(&mut memory);
    memory
}

pub(crate) fn memory_of(name: &str) -> Memory {
    Memory { tenant: tenant(name), ..memory(name) }
}

pub(crate) fn work(step: Step, memory: &Memory) -> Work {
    let (tenant, owner) = (memory.tenant.clone(), memory.owner.clone());
    Work { step, memory_id: memory.id, tenant, owner, trace: "trace".to_owned() }
}

pub(crate) fn embedding(model: &str) -> StoredEmbedding {
    let model = Model { name: model.to_owned(), dimensions: 3 };
    let vectors = vec![Vector::from_bytes(&[0, 127, 255]), Vector::from_bytes(&[1, 0, 128])];
    StoredEmbedding { text_digest: Digest::of(["text"]), embedding: Embedding { model, vectors } }
}

pub(crate) async fn read(store: &Store, name: &str) -> Reader {
    store.read(&tenant(name)).await.unwrap()
}

pub(crate) async fn write(store: &Store, name: &str) -> Writer {
    store.write(&tenant(name), Durability::Synced).await.unwrap()
}

pub(crate) async fn commit(writer: Writer) {
    _ = writer.commit().await.unwrap();
}

/// Stores memories of one tenant, with work at each of `steps`.
pub(crate) async fn save(store: &Store, memories: &[&Memory], steps: &[Step]) {
    let mut writer = write(store, memories[0].tenant.as_str()).await;
    writer.insert_memories(memories).await.unwrap();
    let work: Vec<Work> =
        steps.iter().flat_map(|&step| memories.iter().map(move |each| work(step, each))).collect();
    writer.enqueue(work, NOW).await.unwrap();
    commit(writer).await;
}

/// The text of all that `ann` sees in a tenant, newest first.
pub(crate) async fn contents(store: &Store, name: &str) -> Vec<String> {
    let selection = Selection::all(&caller("ann"), NOW);
    let memories = read(store, name).await.list(&selection, None, 1_000).await.unwrap();
    memories.into_iter().map(|memory| memory.body.content).collect()
}

/// Turns a wait that would never end into a failure.
pub(crate) async fn soon<T>(wait: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(120), wait).await.expect("the wait never ended")
}

pub(crate) fn supersession(old: MemoryId, new: MemoryId, effective_at: Timestamp) -> Supersession {
    Supersession { old, new, effective_at, recorded_at: NOW, cause: Cause::Stated }
}

pub(crate) fn link(from: MemoryId, to: MemoryId, strength: f64) -> Link {
    Link { from, to, relation: Relation::RelatesTo, strength }
}

/// The tenant is the session's, whatever this one says.
pub(crate) fn caller(name: &str) -> Principal {
    Principal::on_behalf_of(&tenant("acme"), &user(name))
}

pub(crate) fn lens(name: &str) -> Lens {
    Lens { caller: caller(name), moment: Moment::present(NOW), project: ProjectFilter::Any }
}

/// Names Osk, also called Oskar, and states one fact.
pub(crate) fn statements() -> Statements {
    let osk = Entity { aliases: vec!["Oskar".into()], ..Entity::new("Osk", Entity::PERSON) };
    Statements { entities: vec![osk], facts: vec![Fact::new("Osk", "keeps", "bees")] }
}

pub(crate) fn run(purged: i32) -> Run {
    let (id, finished_at) = (RunId::generate(), Some(later(1)));
    Run { id, owner: None, started_at: NOW, finished_at, reshapes: false, purged }
}

//! The graph's work on each new or edited memory.

mod findings;

use async_trait::async_trait;
use foldhash::HashMap;
use itertools::Itertools as _;
use scrubjay_core::{
    Error, ErrorKind, Memory, MemoryId, Principal, Result, TenantId, bus::Step, time,
};
use scrubjay_prose::Claim;
use scrubjay_proto::{
    internal::{ApplyRequest, Change, FindAlikeRequest},
    reply,
};
use scrubjay_runtime::{Clients, Failures, Handler, blocking};
use scrubjay_store::{Durability, Work};

use self::findings::{Other, Subject, is_in_life_cycle};
use crate::Graph;

/// A whole batch of the longest memories would take hundreds of megabytes.
const MEMORIES_PER_READ: usize = 64;

pub(crate) struct Learning(pub(crate) Graph);

/// What ingest is to change for one memory, at the version that was read.
struct Proposal {
    id: MemoryId,
    version: i32,
    changes: Vec<Change>,
}

#[async_trait]
impl Handler for Learning {
    const STEP: Step = Step::Graph;

    fn batch_size(&self) -> usize {
        256
    }

    async fn handle(&self, tenant: &TenantId, work: &[&Work]) -> Result<Failures> {
        let mut failures = Failures::new();
        for (owner, ids) in work.iter().map(|work| (&work.owner, work.memory_id)).into_group_map() {
            // It acts as the owner, so nothing that the owner cannot see affects a memory of theirs.
            let caller = Principal::on_behalf_of(tenant, owner);
            for ids in ids.chunks(MEMORIES_PER_READ) {
                if let Err(error) = self.0.learn(&caller, ids, &mut failures).await {
                    failures.extend(ids.iter().map(|&id| (id, error.clone())));
                }
            }
        }
        // One that is gone by now needs nothing.
        failures.retain(|_, error| error.kind != ErrorKind::NotFound);
        Ok(failures)
    }
}

impl Graph {
    async fn learn(
        &self,
        caller: &Principal,
        ids: &[MemoryId],
        failures: &mut Failures,
    ) -> Result<()> {
        let memories = self.store.read(&caller.tenant).await?.load(ids, time::now()).await?;
        let subjects =
            blocking(move || memories.into_iter().map(Subject::read).collect_vec()).await?;
        self.save_statements(&caller.tenant, &subjects, failures).await?;

        let clients = self.peers.acting_as(caller.clone());
        let alike = find_alike(&clients, &subjects).await?;
        let claims = subjects
            .iter()
            .filter(|subject| subject.claim.is_some() || is_in_life_cycle(&subject.memory));
        let rivals = claims.filter_map(|subject| alike.get(&subject.memory.id)).flatten();
        let rivals = rivals.map(|&(id, _)| id).unique().collect_vec();
        let mut reader = self.store.read(&caller.tenant).await?;
        let rivals = reader.get_many(caller, &rivals, time::now()).await?;
        let settings = reader.settings(&caller.user).await?;
        drop(reader);
        let proposals = blocking(move || {
            let read = |memory: Memory| {
                (memory.id, Other { claim: Claim::of(&memory.body, &memory.owner), memory })
            };
            let rivals = rivals.into_values().map(read).collect();
            let propose = |subject: &Subject| {
                let Memory { id, version, .. } = subject.memory;
                let changes = subject.changes(alike.get(&id)?, &rivals, &settings);
                (!changes.is_empty()).then_some(Proposal { id, version, changes })
            };
            subjects.iter().filter_map(propose).collect_vec()
        });
        submit(&clients, &proposals.await?, failures).await
    }

    async fn save_statements(
        &self,
        tenant: &TenantId,
        subjects: &[Subject],
        failures: &mut Failures,
    ) -> Result<()> {
        let mut writer = self.store.write(tenant, Durability::Repeatable).await?;
        let ids = subjects.iter().map(|subject| subject.memory.id).collect_vec();
        let (versions, mut found) = (writer.current_versions(&ids).await?, Vec::new());
        for Subject { memory, statements, .. } in subjects {
            match versions.get(&memory.id) {
                Some(&version) if version == memory.version => {
                    found.push((memory.id, statements.clone()))
                }
                Some(_) => _ = failures.insert(memory.id, edited()),
                None => {}
            }
        }
        writer.save_statements(&found).await?;
        writer.commit().await.map(drop)
    }
}

/// What is like each memory, with its cosine if there is one.
async fn find_alike(
    clients: &Clients,
    subjects: &[Subject],
) -> Result<HashMap<MemoryId, Vec<(MemoryId, Option<f64>)>>> {
    let id = |subject: &Subject| subject.memory.id.to_string();
    let request = FindAlikeRequest {
        ids: subjects.iter().map(id).collect(),
        thorough: subjects.iter().filter(|subject| subject.claim.is_some()).map(id).collect(),
        among_peers: false,
    };
    let found = reply(clients.likeness().find_alike(request).await)?;
    let mut alike = HashMap::<_, Vec<_>>::default();
    for likeness in found.likenesses {
        alike
            .entry(likeness.id.parse()?)
            .or_default()
            .push((likeness.other.parse()?, likeness.cosine));
    }
    Ok(alike)
}

async fn submit(clients: &Clients, proposals: &[Proposal], failures: &mut Failures) -> Result<()> {
    if proposals.is_empty() {
        return Ok(());
    }
    match apply(clients, proposals).await {
        Err(error) if !error.is_transient() => {}
        outcome => return outcome,
    }
    // One was edited or erased meanwhile, which must not fail the others.
    for alone in proposals.chunks(1) {
        if let Err(error) = apply(clients, alone).await {
            failures.insert(
                alone[0].id,
                if error.kind == ErrorKind::Conflict { edited() } else { error },
            );
        }
    }
    Ok(())
}

async fn apply(clients: &Clients, proposals: &[Proposal]) -> Result<()> {
    let request = ApplyRequest {
        expected_versions: proposals
            .iter()
            .map(|each| (each.id.to_string(), each.version))
            .collect(),
        changes: proposals.iter().flat_map(|each| each.changes.clone()).collect(),
        ..ApplyRequest::default()
    };
    reply(clients.changes().apply(request).await).map(drop)
}

/// No fault of the work, so it does not count towards giving up.
fn edited() -> Error {
    Error::unavailable("the memory was edited meanwhile")
}

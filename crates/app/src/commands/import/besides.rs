//! Sends a source's knowledge bases and tasks.

use anyhow::{Context as _, Result, ensure};
use itertools::Itertools as _;
use scrubjay_core::{ErrorKind, limits};
use scrubjay_import::Besides;
use scrubjay_proto::{
    reply,
    v1::{
        CreateKnowledgeBaseRequest, GetKnowledgeBaseRequest, GetStatusRequest, ImportResult,
        ImportTasksRequest, KnowledgeBase,
    },
};
use scrubjay_runtime::Clients;

use super::report::Report;
use crate::{input::invalid, output};

pub(super) async fn send(clients: &Clients, besides: Besides, report: &mut Report) -> Result<()> {
    for (place, base) in besides.bases {
        send_base(clients, base, report).await.with_context(|| place.to_string())?;
    }
    let mut tasks = Vec::new();
    for (place, task) in besides.tasks {
        match task {
            Ok(task) => tasks.push((place, task)),
            Err(error) => report.refuse(&place, &error.message),
        }
    }
    for batch in tasks.chunks(limits::BATCH_MEMORIES) {
        let tasks = batch.iter().map(|(_, task)| task.clone()).collect_vec();
        let outcomes = clients
            .tasks()
            .import_tasks(ImportTasksRequest { tasks, dry_run: report.dry_run })
            .await;
        for ((place, _), outcome) in batch.iter().zip(reply(outcomes)?.outcomes) {
            match outcome.result() {
                ImportResult::Added if outcome.cause.is_empty() => report.added.tasks += 1,
                ImportResult::Added => {
                    output::note(format_args!("warning: {place}: {}", outcome.cause));
                    report.added.tasks += 1;
                }
                ImportResult::Present => report.skip(),
                _ => report.refuse(place, &outcome.cause),
            }
        }
    }
    Ok(())
}

/// A base that cannot be made stops the import, or its chunks would belong to none.
async fn send_base(
    clients: &Clients,
    base: CreateKnowledgeBaseRequest,
    report: &mut Report,
) -> Result<()> {
    let existing = clients
        .knowledge()
        .get_knowledge_base(GetKnowledgeBaseRequest { name: base.name.clone() })
        .await;
    match reply(existing) {
        Ok(KnowledgeBase { name, owner, .. }) => {
            let user = reply(clients.search().get_status(GetStatusRequest {}).await)?.user;
            ensure!(
                owner == user,
                invalid(format!("{owner} shares a knowledge base named {name:?}: rename yours"))
            );
            report.skip();
        }
        Err(error) if error.kind == ErrorKind::NotFound => {
            if !report.dry_run {
                reply(clients.knowledge().create_knowledge_base(base).await)?;
            }
            report.added.knowledge_bases += 1;
        }
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

//! Sends a source's knowledge bases and tasks.

use anyhow::Result;
use itertools::Itertools as _;
use scrubjay_core::{ErrorKind, limits};
use scrubjay_import::{Besides, Place};
use scrubjay_proto::{
    from_status,
    v1::{CreateKnowledgeBaseRequest, GetKnowledgeBaseRequest, ImportResult, ImportTasksRequest},
};
use scrubjay_runtime::Clients;

use super::report::Report;
use crate::{connection::reply, output};

pub(super) async fn send(clients: &Clients, besides: Besides, report: &mut Report) -> Result<()> {
    for (place, base) in besides.bases {
        send_base(clients, &place, base, report).await?;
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

async fn send_base(
    clients: &Clients,
    place: &Place,
    base: CreateKnowledgeBaseRequest,
    report: &mut Report,
) -> Result<()> {
    let existing = clients
        .knowledge()
        .get_knowledge_base(GetKnowledgeBaseRequest { name: base.name.clone() })
        .await;
    let created = match existing.map_err(from_status) {
        Ok(_) => {
            report.skip();
            return Ok(());
        }
        Err(error) if error.kind != ErrorKind::NotFound => Err(error),
        Err(_) if report.dry_run => Ok(()),
        Err(_) => {
            clients.knowledge().create_knowledge_base(base).await.map(drop).map_err(from_status)
        }
    };
    match created {
        Ok(()) => report.added.knowledge_bases += 1,
        Err(error) if error.kind == ErrorKind::InvalidArgument => {
            report.refuse(place, &error.message)
        }
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

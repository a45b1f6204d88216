//! The tools for relations between subjects.

use scrubjay_core::{
    Result,
    graph::subjects::{Connection, Subject},
    limits,
};
use scrubjay_proto::{
    reply,
    v1::{CreateMemoryRequest, ListMentionsRequest, ListSubjectRelationsRequest, SubjectRelation},
};
use scrubjay_runtime::Clients;
use serde::Deserialize;
use serde_json::{Value, json};

use super::await_subjects;
use crate::profiles::insights::rows_or;

#[derive(Deserialize)]
pub(super) struct Relate {
    from_name: String,
    from_kind: String,
    to_name: String,
    to_kind: String,
    relation_type: String,
}

pub(super) async fn relate(clients: Clients, input: Relate) -> Result<Value> {
    let Relate { from_name, from_kind, to_name, to_kind, relation_type } = input;
    let (from, to) = (Subject::new(&from_name, &from_kind), Subject::new(&to_name, &to_kind));
    if !is_known(&clients, &from).await? || !is_known(&clients, &to).await? {
        return Ok("Failed to create relation.".into());
    }
    let (content, stated) =
        Connection { from, relation: relation_type.trim().to_owned(), to }.stated();
    let request = CreateMemoryRequest {
        content,
        entities: stated.entities.into_iter().map(Into::into).collect(),
        facts: stated.facts.into_iter().map(Into::into).collect(),
        ..CreateMemoryRequest::default()
    };
    await_subjects(&clients, &[reply(clients.ingest().create_memory(request).await)?]).await;
    Ok(format!(
        "Created relation: ({from_name}:{from_kind}) --[{relation_type}]--> ({to_name}:{to_kind})"
    )
    .into())
}

async fn is_known(clients: &Clients, Subject { name, r#type }: &Subject) -> Result<bool> {
    if name.is_empty() || r#type.is_empty() {
        return Ok(false);
    }
    let request = ListMentionsRequest {
        name: name.clone(),
        r#type: r#type.clone(),
        page_size: 1,
        ..Default::default()
    };
    Ok(!reply(clients.graph().list_mentions(request).await)?.memories.is_empty())
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Relations {
    name: String,
    kind: String,
    relation_type: String,
    limit: usize,
}

pub(super) async fn relations(clients: Clients, input: Relations) -> Result<Value> {
    let Relations { name, kind, relation_type, limit } = input;
    let request = ListSubjectRelationsRequest {
        name,
        r#type: kind,
        relation: relation_type,
        limit: limit.min(limits::PAGE_SIZE) as i32,
    };
    let row = |SubjectRelation { from_name, from_type, relation, to_name, to_type }| json!({"from_name": from_name, "from_kind": from_type, "relation_type": relation, "to_name": to_name, "to_kind": to_type});
    let relations = reply(clients.graph().list_subject_relations(request).await)?.relations;
    Ok(rows_or(relations.into_iter().map(row), "No relations found for that subject."))
}

//! Editing and deleting records.

use scrubjay_core::Error;
use scrubjay_proto::{
    reply,
    v1::{
        DeleteMemoryRequest, FacetFilter, Facets, ForgetMemoriesRequest, Kind, UpdateMemoryRequest,
        Visibility,
    },
};
use serde_json::{Value, json};

use super::{
    Call,
    browse::{known_id, load},
    fault::Result,
    value::{self, list, text},
    vocabulary,
    write::{CONTENT_CHARS, TAGS},
};
use crate::{caller::Actor, profiles::record_kinds};

pub(super) async fn update(Call { actor, mut input }: Call) -> Result<Value> {
    let id = input.required("memory_id", value::string)?;
    let content = input.optional("content", text(CONTENT_CHARS))?;
    let tags = input.optional("tags", list(TAGS, value::string))?;
    let category = input.optional("category", value::string)?;
    let category = category.as_deref().map(vocabulary::category).transpose()?;
    let mut edit = UpdateMemoryRequest {
        id: known_id(&id)?,
        content,
        clear: Vec::from_iter(tags.as_ref().is_some_and(Vec::is_empty).then(|| "tags".to_owned())),
        tags: tags.unwrap_or_default(),
        ..UpdateMemoryRequest::default()
    };
    if let Some(category) = category {
        // An edit replaces every facet, so the others are read first and must not change meanwhile.
        let old = load(&actor, edit.id.clone()).await?;
        let facets = Facets { category: category.to_string(), ..old.facets.unwrap_or_default() };
        edit.facets = Some(facets);
        edit.project = Some(vocabulary::project_for(category, old.project)?);
        edit.expected_version = Some(old.version);
    }
    reply(actor.clients.ingest().update_memory(edit).await)?;
    Ok(json!({"message": "Memory updated successfully"}))
}

pub(super) async fn delete(mut call: Call) -> Result<Value> {
    let Some(id) = call.input.optional("memory_id", value::string)? else {
        return delete_matching(call).await;
    };
    let request = DeleteMemoryRequest { id: known_id(&id)? };
    reply(call.actor.clients.ingest().delete_memory(request).await)?;
    Ok(json!({"message": "Memory deleted successfully"}))
}

async fn delete_matching(Call { actor, mut input }: Call) -> Result<Value> {
    let mut categories = input.category_filter()?;
    if input.flag("filter_null_category", false)? {
        if !categories.is_empty() {
            return Err(Error::invalid("give either category or filter_null_category").into());
        }
        categories.push(String::new());
    }
    let (with_messages, with_shared) =
        (categories.is_empty(), input.flag("include_shared", false)?);
    let visibility = if with_shared { Visibility::Unspecified } else { Visibility::Private };
    let records = ForgetMemoriesRequest {
        project: input.project()?,
        scope: input.scope()?.into(),
        facets: Some(FacetFilter { categories, ..FacetFilter::default() }),
        visibility: visibility.into(),
        kinds: record_kinds(),
        confirm: true,
        ..ForgetMemoriesRequest::default()
    };
    // To ignore a misspelt filter would be to delete more than was meant.
    input.finish()?;

    let preserved = if with_shared {
        0
    } else {
        let visibility = Visibility::Shared.into();
        forget(&actor, ForgetMemoriesRequest { visibility, confirm: false, ..records.clone() })
            .await?
    };
    if with_messages {
        // These go first, so that no record is drawn from them after the rest have gone.
        let kinds = vec![Kind::Message.into()];
        forget(&actor, ForgetMemoriesRequest { kinds, ..records.clone() }).await?;
    }
    let deleted = forget(&actor, records).await?;
    Ok(json!({"message": match preserved {
        0 => format!("Deleted {deleted} memories"),
        _ => format!("Deleted {deleted} memories (preserved {preserved} shared)"),
    }}))
}

async fn forget(actor: &Actor, request: ForgetMemoriesRequest) -> Result<i32> {
    Ok(reply(actor.clients.ingest().forget_memories(request).await)?.count)
}

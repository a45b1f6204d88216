//! Editing a memory.

use scrubjay_core::{
    Body, CommitmentStatus, Details, Error, Kind, MemoryId, Principal, Result, Source, State,
    Visibility, lifecycle::Fading, limits, text::preview,
};
use scrubjay_proto::{
    convert::{
        self, Enumeration as _, read_ids, read_memory_type, read_optional, read_statements,
        read_tags, read_time,
    },
    v1::{Memory, UpdateMemoryRequest},
};
use scrubjay_store::Durability;

use crate::{
    Ingest,
    changes::{Changes, check_version, not_owner},
    create::read_text,
    receipts::RequestKey,
};

impl Ingest {
    pub(crate) async fn update(
        &self,
        caller: Principal,
        request: UpdateMemoryRequest,
    ) -> Result<Memory> {
        let id: MemoryId = request.id.parse()?;
        let key = RequestKey::read(&request.request_id, &request)?;
        let mut changes = Changes::begin(&self.store, caller, Durability::Synced).await?;
        let (user, now) = (changes.caller.user.clone(), changes.now);
        let old = changes.writer.get(&changes.caller, id, now).await?;
        if old.owner != user && !is_open_to_teammates(&old.body, &request) {
            return Err(not_owner(&old));
        }

        if let Some(key) = &key {
            if let Some(earlier) =
                changes.writer.receipts(&user, std::slice::from_ref(&key.id)).await?.first()
            {
                return key.check(earlier).map(|()| convert::memory(old, now));
            }
            changes.writer.insert_receipts(&[key.receipt(&user, id)], now).await?;
        }
        if let Some(expected) = request.expected_version {
            check_version(&old, expected)?;
        }
        let replaces = read_ids("replaces", &request.replaces, limits::REFERENCES)?;
        let restores = State::read("state", request.state)? == Some(State::Active);
        let fades = request.fades;
        let body = edited(old.body.clone(), request)?;
        let preferences = changes.writer.preferences(&[&old.owner]).await?;
        let mut used = old.clone();
        let is_asked = fades.unwrap_or(old.retention.fading == Fading::Asked);
        used.retention.fading =
            Fading::of(is_asked, preferences.fade_facts && body.kind.can_fade());
        used.renew(&body, &preferences.settings_of(&old.owner)?, now);
        if !replaces.is_empty() {
            changes.replace(&replaces, &old.next_version(body.clone(), now)).await?;
        }
        // What replaces another is current itself, which also keeps replacements free of cycles.
        if restores || !replaces.is_empty() {
            changes.reinstate(id, None).await?;
        }
        changes.revise_with(old, body, used.retention).await?;

        let new = changes
            .writer
            .load(&[id], now)
            .await?
            .pop()
            .ok_or_else(|| Error::no_such_memory(id))?;
        self.relay.commit(changes.writer).await?;
        Ok(convert::memory(new, now))
    }
}

/// Whoever can see a commitment may say how it stands: the one who keeps it need not have written it.
fn is_open_to_teammates(body: &Body, request: &UpdateMemoryRequest) -> bool {
    let UpdateMemoryRequest { id, status, expected_version, request_id, .. } = request.clone();
    let only_status =
        UpdateMemoryRequest { id, status, expected_version, request_id, ..Default::default() };
    body.kind == Kind::Commitment && status != 0 && *request == only_status
}

fn edited(mut body: Body, request: UpdateMemoryRequest) -> Result<Body> {
    for field in &request.clear {
        match field.as_str() {
            "tags" => body.tags.clear(),
            "metadata" => body.metadata.clear(),
            "valid_from" => body.valid_from = None,
            "valid_to" => body.valid_to = None,
            "expires_at" => body.expires_at = None,
            other => {
                return Err(Error::invalid(format!(
                    "clear takes tags, metadata, valid_from, valid_to and expires_at, not {:?}",
                    preview(other, 60),
                )));
            }
        }
    }
    let archived = match State::read("state", request.state)? {
        None => body.archived,
        Some(State::Active) => false,
        Some(State::Archived) => true,
        Some(State::Superseded) => {
            return Err(Error::invalid(
                "to supersede a memory, name it in the new one's `replaces`",
            ));
        }
    };
    let project = request.project.map(|project| read_optional("project", &project)).transpose()?;
    let content = request.content.unwrap_or_else(|| body.content.clone());
    let occurred_at = read_time("occurred_at", request.occurred_at)?.unwrap_or(body.occurred_at);
    let mut stated = read_statements(request.entities, request.facts)?;
    // What was stated of the old text may be just what the edit takes out.
    if content == body.content {
        let kept = body.stated;
        stated.entities = if stated.entities.is_empty() { kept.entities } else { stated.entities };
        stated.facts = if stated.facts.is_empty() { kept.facts } else { stated.facts };
    }
    let mut facets = request.facets.map_or(Ok(body.facets), TryInto::try_into)?;
    if let Some(memory_type) = &request.memory_type {
        facets.memory_type = read_memory_type(memory_type)?;
    }
    let mut body = Body {
        stated,
        visibility: Visibility::read("visibility", request.visibility)?.unwrap_or(body.visibility),
        project: project.unwrap_or(body.project),
        kind: Kind::read("kind", request.kind)?.unwrap_or(body.kind),
        content,
        title: request.title.unwrap_or(body.title),
        tags: if request.tags.is_empty() { body.tags } else { read_tags(&request.tags)? },
        metadata: if request.metadata.is_empty() { body.metadata } else { request.metadata },
        facets,
        details: match request.details {
            Some(given) => replaced(body.details, given.try_into()?),
            None => body.details,
        },
        speaker: request.speaker.unwrap_or(body.speaker),
        thread: request.thread.unwrap_or(body.thread),
        occurred_at,
        valid_from: read_time("valid_from", request.valid_from)?.or(body.valid_from),
        valid_to: read_time("valid_to", request.valid_to)?.or(body.valid_to),
        expires_at: read_time("expires_at", request.expires_at)?.or(body.expires_at),
        archived,
        pinned: request.pinned.unwrap_or(body.pinned),
        importance: request.importance.unwrap_or(body.importance),
        confidence: request.confidence.unwrap_or(body.confidence),
        source: match request.source {
            // By its former id an import knows that it has this memory already.
            Some(given) => Source { former_id: body.source.former_id, ..given.try_into()? },
            None => body.source,
        },
        ..body
    };
    if let Some(status) = CommitmentStatus::read("status", request.status)? {
        if body.kind != Kind::Commitment {
            return Err(Error::invalid("only a commitment has a status"));
        }
        body.details.status = Some(status);
    }
    read_text(&mut body);
    Ok(body)
}

/// New details neither reopen a commitment nor take a topic out of its file, unless they say so.
fn replaced(old: Details, mut new: Details) -> Details {
    new.status = new.status.or(old.status);
    for (given, kept) in
        [(&mut new.file_name, old.file_name), (&mut new.front_matter, old.front_matter)]
    {
        if given.is_empty() {
            *given = kept;
        }
    }
    new
}

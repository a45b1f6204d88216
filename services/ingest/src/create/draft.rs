//! A memory that has been read from its request and found valid.

use jiff::Timestamp;
use scrubjay_core::{
    Body, Digest, Kind, MemoryId, Principal, Result, Visibility,
    lifecycle::{Fading, Retention, Settings},
    limits,
};
use scrubjay_prose::{event_at, importance, memory_type};
use scrubjay_proto::{
    convert::{Enumeration as _, read_ids, read_optional, read_statements, read_tags, read_time},
    v1::CreateMemoryRequest,
};

use crate::{insights, receipts::RequestKey};

pub(crate) struct Draft {
    pub(crate) body: Body,
    pub(super) fingerprint: Digest,
    /// The caller gave `occurred_at`.
    pub(super) is_timed: bool,
    pub(super) replaces: Vec<MemoryId>,
    pub(super) key: Option<RequestKey>,
    fades: bool,
    /// The caller gave `importance`.
    is_weighed: bool,
}

impl Draft {
    pub(super) fn new(caller: &Principal, mut body: Body) -> Self {
        read_text(&mut body);
        let fingerprint = body.fingerprint(&caller.user);
        Self {
            body,
            fingerprint,
            is_timed: true,
            replaces: Vec::new(),
            key: None,
            fades: false,
            is_weighed: true,
        }
    }

    pub(crate) fn read(
        caller: &Principal,
        request: CreateMemoryRequest,
        now: Timestamp,
    ) -> Result<Self> {
        let key = RequestKey::read(&request.request_id, &request)?;
        let occurred_at = read_time("occurred_at", request.occurred_at)?;
        let defaults = Body::new(request.content, occurred_at.unwrap_or(now));
        let mut body = Body {
            visibility: Visibility::read("visibility", request.visibility)?.unwrap_or_default(),
            project: caller.place(read_optional("project", &request.project)?)?,
            kind: Kind::read("kind", request.kind)?.unwrap_or_default(),
            title: request.title,
            tags: read_tags(&request.tags)?,
            metadata: request.metadata,
            facets: request.facets.unwrap_or_default().try_into()?,
            details: request.details.unwrap_or_default().try_into()?,
            speaker: request.speaker,
            thread: request.thread,
            valid_from: read_time("valid_from", request.valid_from)?,
            valid_to: read_time("valid_to", request.valid_to)?,
            expires_at: read_time("expires_at", request.expires_at)?,
            pinned: request.pinned,
            importance: request.importance.unwrap_or(defaults.importance),
            confidence: request.confidence.unwrap_or(defaults.confidence),
            source: request.source.unwrap_or_default().try_into()?,
            stated: read_statements(request.entities, request.facts)?,
            ..defaults
        };
        body.validate()?;
        insights::complete(&mut body);
        Ok(Self {
            is_timed: occurred_at.is_some(),
            replaces: read_ids("replaces", &request.replaces, limits::REFERENCES)?,
            key,
            fades: request.fades,
            is_weighed: request.importance.is_some(),
            ..Self::new(caller, body)
        })
    }

    pub(super) fn could_be_restricted(&self) -> bool {
        let is_shared = self.body.visibility == Visibility::Shared;
        (is_shared && self.body.project.is_some()) || !self.replaces.is_empty()
    }

    /// The importance that was given for a memory that fades, within its owner's bounds.
    pub(super) fn fading_importance(&self, settings: &Settings) -> Option<f64> {
        (self.fades && self.is_weighed).then(|| settings.importance.clamp(self.body.importance))
    }

    /// What is stored for it, if it is new.
    pub(crate) fn begin_life(&self, settings: &Settings, fade_facts: bool) -> (Body, Retention) {
        let mut body = self.body.clone();
        if self.fades {
            // From now on only use, or its owner, changes its type.
            body.facets.memory_type = body.memory_type().to_string();
            body.importance =
                self.fading_importance(settings).unwrap_or_else(|| importance(&body, settings));
        }
        let fading = Fading::of(self.fades, fade_facts && body.kind.can_fade());
        let retention = Retention::new(fading, settings.initial_stability(body.memory_type()));
        (body, retention)
    }
}

/// Sets the fields that follow from the text.
pub(crate) fn read_text(body: &mut Body) {
    body.event_at = event_at(&body.content, body.occurred_at);
    if body.kind.is_record() {
        body.reads_as = memory_type(body);
    }
}

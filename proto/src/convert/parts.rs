//! A memory's facets, details and source.

use scrubjay_core::{
    CommitmentStatus, Details, Error, EventId, Facets, MemoryId, Result, Source, limits,
};

use super::{Enumeration as _, read_ids, read_memory_type, read_time, timestamp};
use crate::v1;

impl From<Facets> for v1::Facets {
    fn from(facets: Facets) -> Self {
        let Facets {
            category,
            domain,
            memory_type,
            frame,
            topic_type,
            observation,
            concepts,
            knowledge_base,
        } = facets;
        Self {
            category,
            domain,
            memory_type,
            frame,
            topic_type,
            observation,
            concepts,
            knowledge_base,
        }
    }
}

impl TryFrom<v1::Facets> for Facets {
    type Error = Error;

    fn try_from(facets: v1::Facets) -> Result<Self> {
        let v1::Facets {
            category,
            domain,
            memory_type,
            frame,
            topic_type,
            observation,
            concepts,
            knowledge_base,
        } = facets;
        let memory_type = read_memory_type(&memory_type)?;
        Ok(Self {
            category,
            domain,
            memory_type,
            frame,
            topic_type,
            observation,
            concepts,
            knowledge_base,
        })
    }
}

/// Moves the fields that are alike in the domain's details and the API's, and takes the others.
macro_rules! details {
    ($from:ident { $($other:tt)* }) => {
        Self {
            verdict: $from.verdict,
            attendees: $from.attendees,
            page: $from.page,
            section: $from.section,
            original: $from.original,
            debtor: $from.debtor,
            creditor: $from.creditor,
            rationale: $from.rationale,
            subject: $from.subject,
            counterparty: $from.counterparty,
            artifact: $from.artifact,
            artifact_type: $from.artifact_type,
            suggestion: $from.suggestion,
            description: $from.description,
            file_name: $from.file_name,
            front_matter: $from.front_matter,
            $($other)*
        }
    };
}

impl From<Details> for v1::Details {
    fn from(details: Details) -> Self {
        let (due_at, ends_at) = (details.due_at.map(timestamp), details.ends_at.map(timestamp));
        let status = details.status.map_or(0, CommitmentStatus::to_wire);
        details!(details { due_at, ends_at, status })
    }
}

impl TryFrom<v1::Details> for Details {
    type Error = Error;

    fn try_from(details: v1::Details) -> Result<Self> {
        let due_at = read_time("details.due_at", details.due_at)?;
        let ends_at = read_time("details.ends_at", details.ends_at)?;
        let status = CommitmentStatus::read("details.status", details.status)?;
        Ok(details!(details { due_at, ends_at, status }))
    }
}

impl From<Source> for v1::Source {
    fn from(
        Source { client, uri, derived_from, former_id, events, commit, paths }: Source,
    ) -> Self {
        Self {
            client,
            uri,
            former_id,
            commit,
            paths,
            events: events.iter().map(EventId::to_string).collect(),
            derived_from: derived_from.iter().map(MemoryId::to_string).collect(),
        }
    }
}

impl TryFrom<v1::Source> for Source {
    type Error = Error;

    fn try_from(
        v1::Source { client, uri, derived_from, former_id, events, commit, paths }: v1::Source,
    ) -> Result<Self> {
        let derived_from = read_ids("source.derived_from", &derived_from, limits::REFERENCES)?;
        let events = events.iter().map(|id| id.parse()).collect::<Result<_>>();
        let events = events.map_err(|error| error.at("source.events"))?;
        Ok(Self { client, uri, derived_from, former_id, events, commit, paths })
    }
}

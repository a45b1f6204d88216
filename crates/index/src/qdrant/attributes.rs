//! [`Attributes`] as payload, and an [`Admission`] as conditions on it.
//!
//! Both are taken apart in full, so a new attribute does not compile until it is mapped here.

use std::ops::Bound::{Excluded, Included, Unbounded};

use qdrant_client::qdrant::{Condition, Value};
use scrubjay_core::{
    Kind,
    index::{Admission, Attributes, Label},
};

use super::field::{Field, FieldKind, time};

const PROJECT: Field = Field::new("project", FieldKind::Label);
const KIND: Field = Field::new("kind", FieldKind::Keyword);
const TAGS: Field = Field::new("tags", FieldKind::Label);
pub(super) const OCCURRED_AT: Field = Field::new("occurred_at", FieldKind::Time);
const HOLDS_FROM: Field = Field::new("holds_from", FieldKind::Time);
const RECORDED_AT: Field = Field::new("recorded_at", FieldKind::Time);
const EXPIRES_AT: Field = Field::new("expires_at", FieldKind::Time);
const RETIRED_AT: Field = Field::new("retired_at", FieldKind::Time);

/// Each gets a payload index, also in a collection that is older than the field.
pub(super) const FIELDS: &[Field] =
    &[PROJECT, KIND, TAGS, OCCURRED_AT, HOLDS_FROM, RECORDED_AT, EXPIRES_AT, RETIRED_AT];

pub(super) fn payload(attributes: &Attributes) -> [(Field, Value); FIELDS.len()] {
    let Attributes {
        project,
        kind,
        tags,
        occurred_at,
        holds_from,
        recorded_at,
        expires_at,
        retired_at,
    } = attributes;
    [
        (PROJECT, project.0.into()),
        (KIND, keyword(kind).into()),
        (TAGS, integers(tags).into()),
        (OCCURRED_AT, time(*occurred_at)),
        (HOLDS_FROM, time(*holds_from)),
        (RECORDED_AT, time(*recorded_at)),
        (EXPIRES_AT, time(*expires_at)),
        (RETIRED_AT, time(*retired_at)),
    ]
}

/// A point is admitted if it meets all of these.
pub(super) fn conditions(admission: Admission<'_>) -> Vec<Condition> {
    let Admission {
        projects,
        kinds,
        tags,
        occurred,
        holds_by,
        recorded_by,
        expires_after,
        retires_after,
    } = admission;
    let mut conditions = Vec::new();
    if !projects.is_empty() {
        conditions.push(Condition::matches(PROJECT.name, integers(&projects)));
    }
    if !kinds.is_empty() {
        conditions.push(Condition::matches(KIND.name, Vec::from_iter(kinds.iter().map(keyword))));
    }
    conditions.extend(tags.iter().map(|group| Condition::matches(TAGS.name, integers(group))));
    conditions.extend(OCCURRED_AT.within(occurred));
    conditions.extend(HOLDS_FROM.within((Unbounded, Included(holds_by))));
    conditions.extend(RECORDED_AT.within((Unbounded, Included(recorded_by))));
    conditions.extend(EXPIRES_AT.within((Excluded(expires_after), Unbounded)));
    conditions.extend(RETIRED_AT.within((Excluded(retires_after), Unbounded)));
    conditions
}

fn keyword(kind: &Kind) -> String {
    <&str>::from(kind).to_owned()
}

fn integers(labels: &[Label]) -> Vec<i64> {
    labels.iter().map(|label| label.0).collect()
}

//! What a search may touch, and the conditions that this puts on an index's entries.

use std::ops::RangeInclusive;

use jiff::Timestamp;

use super::{Attributes, Label};
use crate::{Filter, Kind, Moment, Pool, Principal, ProjectFilter, TenantId, Visibility};

/// What one search may touch. An index applies it before taking the top candidates.
#[derive(Debug, Clone)]
pub struct Scope {
    pub tenant: TenantId,
    /// Every pool that the caller may see. Term statistics come from these and no others.
    pub pools: Vec<Pool>,
    pub filter: Filter,
    pub moment: Moment,
}

impl Scope {
    /// A search of the user's pools, narrowed to the project that their token is limited to.
    pub fn new(
        caller: &Principal,
        mut pools: Vec<Pool>,
        mut filter: Filter,
        moment: Moment,
    ) -> Self {
        if let Some(own) = &caller.project {
            pools.retain(|pool| {
                matches!(pool, Pool::User(_)) || *pool == Pool::Project(own.clone())
            });
            if filter.project.admits(Some(own)) {
                filter.project = ProjectFilter::Exactly(own.clone());
            }
        }
        Self { tenant: caller.tenant.clone(), pools, filter, moment }
    }

    /// The pools that can hold a match.
    pub fn searched_pools(&self) -> impl Iterator<Item = &Pool> {
        self.pools.iter().filter(|pool| {
            let (visibility, in_project) = match pool {
                Pool::User(_) => (Visibility::Private, true),
                Pool::Project(id) => (Visibility::Shared, self.filter.project.admits(Some(id))),
                Pool::Tenant => (Visibility::Shared, self.filter.project.admits(None)),
            };
            in_project && self.filter.visibility.is_none_or(|wanted| wanted == visibility)
        })
    }

    pub fn admission(&self) -> Admission<'_> {
        let Filter { project, kinds, labels, since, until, .. } = &self.filter;
        let Moment { now, as_of, known_at, history } = self.moment;
        let by = |time: Option<Timestamp>| time.map_or(i64::MAX, Timestamp::as_microsecond);
        let hashed = |group: &Vec<String>| group.iter().map(|label| Label::of(label)).collect();
        // An entry does not say when its retirement was recorded, so the store decides that.
        let admits_retired = history || known_at.is_some();
        Admission {
            projects: match project {
                ProjectFilter::Any => Vec::new(),
                ProjectFilter::Exactly(id) => vec![Label::of(id.as_str())],
                ProjectFilter::OrUnfiled(id) => vec![Label::of(id.as_str()), Label::of("")],
            },
            kinds,
            tags: labels.iter().map(hashed).collect(),
            occurred: since.map_or(i64::MIN, Timestamp::as_microsecond)..=by(*until),
            holds_by: by(as_of),
            recorded_by: by(known_at),
            expires_after: now.as_microsecond(),
            retires_after: if admits_retired {
                i64::MIN
            } else {
                self.moment.at().as_microsecond()
            },
        }
    }
}

/// A scope's conditions on [`Attributes`]. An empty list admits everything.
#[derive(Debug)]
pub struct Admission<'scope> {
    pub projects: Vec<Label>,
    pub kinds: &'scope [Kind],
    /// One from each group.
    pub tags: Vec<Vec<Label>>,
    pub occurred: RangeInclusive<i64>,
    pub holds_by: i64,
    pub recorded_by: i64,
    pub expires_after: i64,
    pub retires_after: i64,
}

impl Admission<'_> {
    #[inline]
    pub fn admits(&self, attributes: &Attributes) -> bool {
        (self.projects.is_empty() || self.projects.contains(&attributes.project))
            && (self.kinds.is_empty() || self.kinds.contains(&attributes.kind))
            && self.tags.iter().all(|group| group.iter().any(|tag| attributes.tags.contains(tag)))
            && self.occurred.contains(&attributes.occurred_at)
            && attributes.holds_from <= self.holds_by
            && attributes.recorded_at <= self.recorded_by
            && attributes.expires_at > self.expires_after
            && attributes.retired_at > self.retires_after
    }
}

//! The conditions that recall, lists and forgetting share.

use jiff::Timestamp;
use serde::Serialize;

use crate::{Kind, ProjectId, Visibility};

/// Narrows what a caller may already see. The default narrows nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Filter {
    pub project: ProjectFilter,
    /// Any of these.
    pub kinds: Vec<Kind>,
    /// One from each group: a tag, or a [`Facet::label`](crate::Facet::label).
    pub labels: Vec<Vec<String>>,
    pub visibility: Option<Visibility>,
    /// Inclusive bounds on `occurred_at`.
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub enum ProjectFilter {
    #[default]
    Any,
    Exactly(ProjectId),
    /// The project, and what holds everywhere because it has none.
    OrUnfiled(ProjectId),
}

impl ProjectFilter {
    pub fn around(project: Option<ProjectId>) -> Self {
        project.map_or(Self::Any, Self::OrUnfiled)
    }

    pub fn admits(&self, project: Option<&ProjectId>) -> bool {
        match self {
            Self::Any => true,
            Self::Exactly(wanted) => project == Some(wanted),
            Self::OrUnfiled(wanted) => project.is_none_or(|project| project == wanted),
        }
    }
}

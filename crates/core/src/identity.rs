//! Who is calling, and the pools that decide what they may see.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, ProjectId, Result, TenantId, TokenId, UserId};

/// A verified caller.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Principal {
    pub tenant: TenantId,
    pub user: UserId,
    pub role: Role,
    /// The one project that the token is limited to.
    pub project: Option<ProjectId>,
    /// The token that was presented, if any.
    pub token: Option<TokenId>,
    /// The public call that is being served, such as `CreateMemory`. Background work has none.
    pub call: Option<Arc<str>>,
}

/// What a caller may do. No role can read another user's private memories.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    Reader,
    #[default]
    Writer,
    Admin,
}

impl Principal {
    pub fn new(tenant: TenantId, user: UserId, role: Role) -> Self {
        Self { tenant, user, role, project: None, token: None, call: None }
    }

    /// The one user of a laptop, who also runs it.
    pub fn local() -> Self {
        Self::new(TenantId::default(), UserId::local(), Role::Admin)
    }

    /// A worker acting on a user's memory, with no more rights than that user.
    pub fn on_behalf_of(tenant: &TenantId, user: &UserId) -> Self {
        Self::new(tenant.clone(), user.clone(), Role::Writer)
    }

    pub fn require(&self, role: Role) -> Result<()> {
        if self.role >= role {
            return Ok(());
        }
        let message = format!("this needs the {role} role, and the token has {}", self.role);
        Err(Error::new(ErrorKind::PermissionDenied, message).because("role_required"))
    }

    /// Whether the token reaches what is in this project, or in none.
    pub fn reaches(&self, project: Option<&ProjectId>) -> bool {
        self.project.is_none() || self.project.as_ref() == project
    }

    pub fn require_reach(&self, project: Option<&ProjectId>) -> Result<()> {
        match &self.project {
            Some(own) if Some(own) != project => {
                let message = format!("the token is limited to the project {own}");
                Err(Error::new(ErrorKind::PermissionDenied, message).because("token_limited"))
            }
            _ => Ok(()),
        }
    }

    /// The project of something new: the one named, or else the token's.
    pub fn place(&self, named: Option<ProjectId>) -> Result<Option<ProjectId>> {
        let project = named.or_else(|| self.project.clone());
        self.require_reach(project.as_ref()).map(|()| project)
    }
}

/// The audience of a memory, within its tenant. Each memory is in exactly one pool.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Pool {
    User(UserId),
    Project(ProjectId),
    Tenant,
}

impl fmt::Display for Pool {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::User(user) => write!(formatter, "user:{user}"),
            Self::Project(project) => write!(formatter, "project:{project}"),
            Self::Tenant => formatter.write_str("tenant"),
        }
    }
}

impl FromStr for Pool {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once(':') {
            Some(("user", user)) => user.parse().map(Self::User),
            Some(("project", project)) => project.parse().map(Self::Project),
            None if text == "tenant" => Ok(Self::Tenant),
            _ => Err(Error::internal(format!("{text:?} is not a pool"))),
        }
    }
}

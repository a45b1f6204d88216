//! What a caller may do in each project, and how much they may store.

use std::{collections::HashMap, time::Duration};

use crate::{Error, ErrorKind, Memory, Principal, ProjectId, Result, Role, UserId, Visibility};

/// Room appears only when something is erased or expires, so a client should not hurry back.
const QUOTA_PAUSE: Duration = Duration::from_hours(1);

/// A tenant's restricted projects, each with one user's role in it. Every other project is open.
#[derive(Debug, Clone, Default)]
pub struct Memberships(pub HashMap<ProjectId, Option<Role>>);

impl Memberships {
    /// `Reader` to see, and `Writer` to change, what has this audience and project.
    pub fn require(
        &self,
        caller: &Principal,
        (visibility, project): (Visibility, Option<&ProjectId>),
        needed: Role,
    ) -> Result<()> {
        caller.require_reach(project)?;
        let shared_in = project.filter(|_| visibility == Visibility::Shared);
        let message = match shared_in.and_then(|project| self.0.get_key_value(project)) {
            Some((project, None)) => format!("the project {project} is restricted to its members"),
            Some((project, &Some(role))) if role < needed => {
                format!("this needs a {needed} of the project {project}, and you are a {role}")
            }
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::PermissionDenied, message).because("membership_required"))
    }

    /// Whether the memory is in one of the caller's pools. Owning a shared one does not keep it there.
    pub fn shows(&self, caller: &Principal, memory: &Memory) -> bool {
        memory.tenant == caller.tenant
            && (memory.owner == caller.user || memory.body.visibility == Visibility::Shared)
            && self.require(caller, memory.body.audience(), Role::Reader).is_ok()
    }
}

/// The most bytes of memories, with their versions, that one user and one tenant may keep.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Quotas {
    pub user: Option<usize>,
    pub tenant: Option<usize>,
}

/// What a tenant and some of its users keep, held against the quotas.
#[derive(Debug, Default)]
pub struct Room {
    pub quotas: Quotas,
    pub tenant: usize,
    pub users: HashMap<UserId, usize>,
}

impl Room {
    /// Sets room aside, or refuses and takes none.
    pub fn take(&mut self, user: &UserId, bytes: usize) -> Result<()> {
        let own = self.users.entry(user.clone()).or_default();
        for (holder, used, quota) in
            [("user", *own, self.quotas.user), ("tenant", self.tenant, self.quotas.tenant)]
        {
            if let Some(quota) = quota.filter(|&quota| bytes > 0 && used + bytes > quota) {
                let message = format!(
                    "the {holder}'s storage quota of {quota} bytes has no room for {bytes} more: \
                     erase some memories, or ask the operator to raise it"
                );
                return Err(Error::exhausted(message, QUOTA_PAUSE).because("quota_exceeded"));
            }
        }
        (*own, self.tenant) = (*own + bytes, self.tenant + bytes);
        Ok(())
    }
}

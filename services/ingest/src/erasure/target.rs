//! What an erasure is of, and who may ask for it.

use scrubjay_core::{Error, ErrorKind, MemoryId, Principal, Result, Role, TenantId};
use scrubjay_proto::{convert::read_optional, v1::CreateErasureRequest};
use scrubjay_store::erasure::Subject;

pub(super) enum Target {
    /// Whether it is the caller's is yet to be seen.
    Memory(MemoryId),
    All(Subject),
}

impl Target {
    pub(super) fn read(caller: &Principal, request: &CreateErasureRequest) -> Result<Self> {
        caller.require(Role::Writer)?;
        let subject = match (
            read_optional("memory_id", &request.memory_id)?,
            read_optional("user", &request.user)?,
            read_optional::<TenantId>("tenant", &request.tenant)?,
        ) {
            (Some(id), None, None) => return Ok(Self::Memory(id)),
            (None, Some(user), None) => {
                if user != caller.user {
                    caller.require(Role::Admin)?;
                }
                Subject::User(user)
            }
            (None, None, Some(tenant)) => {
                caller.require(Role::Admin)?;
                if tenant != caller.tenant {
                    let message =
                        format!("the token is for the tenant {}, not {tenant}", caller.tenant);
                    return Err(
                        Error::new(ErrorKind::PermissionDenied, message).because("other_tenant")
                    );
                }
                Subject::Tenant
            }
            _ => return Err(Error::invalid("give one of `memory_id`, `user` and `tenant`")),
        };
        if !request.confirm {
            let message = "erasing a user or a tenant cannot be undone, and needs `confirm`";
            return Err(Error::invalid(message).because("confirm_required"));
        }
        Ok(Self::All(subject))
    }

    /// Its kind and its name, as the audit log gives them.
    pub(super) fn label(&self, caller: &Principal) -> (&'static str, String) {
        match self {
            Self::Memory(id) => ("memory", id.to_string()),
            Self::All(Subject::User(user)) => ("user", user.to_string()),
            Self::All(Subject::Tenant) => ("tenant", caller.tenant.to_string()),
        }
    }
}

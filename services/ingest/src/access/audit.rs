//! Reading the audit log.

use scrubjay_core::{Principal, Result, Role, UserId, limits, page::Page};
use scrubjay_proto::{
    convert::{read_optional, timestamp},
    v1::{self, ListAuditEntriesRequest, ListAuditEntriesResponse},
};
use scrubjay_store::{AuditEntry, AuditFilter};

use super::text;
use crate::Ingest;

impl Ingest {
    pub(super) async fn audit(
        &self,
        caller: Principal,
        request: ListAuditEntriesRequest,
    ) -> Result<ListAuditEntriesResponse> {
        let named: Option<UserId> = read_optional("user", &request.user)?;
        if named.as_ref().is_some_and(|user| *user != caller.user) {
            caller.require(Role::Admin)?;
        }
        let label = |field, given: String| {
            limits::check_label(field, &given)
                .map(|()| Some(given).filter(|given| !given.is_empty()))
        };
        let filter = AuditFilter {
            user: if caller.role == Role::Admin { named } else { Some(caller.user) },
            call: label("call", request.call)?,
            target: label("target", request.target)?,
        };
        let page = Page::new(request.page_size, &request.page_token, &filter)?;
        let mut reader = self.store.read(&caller.tenant).await?;
        let mut entries = reader.audit_entries(&filter, page.after, page.fetch_size()).await?;
        let bytes = |entry: &AuditEntry| entry.targets.iter().map(String::len).sum();
        let next_page_token = page.cut(&mut entries, |entry| entry.id, bytes)?;
        Ok(ListAuditEntriesResponse {
            entries: entries.into_iter().map(to_wire).collect(),
            next_page_token,
        })
    }
}

fn to_wire(
    AuditEntry { id, recorded_at, user, token, call, targets }: AuditEntry,
) -> v1::AuditEntry {
    v1::AuditEntry {
        id: id.to_string(),
        recorded_at: Some(timestamp(recorded_at)),
        user: user.to_string(),
        token_id: text(token),
        call,
        targets,
    }
}

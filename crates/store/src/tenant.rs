//! Sessions that are bound to one tenant.

use std::{
    fmt::Display,
    ops::{Deref, DerefMut},
};

use scrubjay_core::{Error, Principal, Result, TenantId, access::Quotas};

use crate::{AuditEntry, Queued, database::Turn, session::Session};

/// Reads one tenant's rows. It holds a connection, so keep it only as long as a few queries take.
pub struct Reader {
    pub(crate) session: Session,
    pub(crate) tenant: TenantId,
    pub quotas: Quotas,
}

impl Reader {
    pub(crate) fn new(session: Session, tenant: &TenantId, quotas: Quotas) -> Self {
        Self { session, tenant: tenant.clone(), quotas }
    }
}

/// A transaction. It can do all that a [`Reader`] can, and sees its own changes. It is its tenant's
/// only writer among all processes, so what it reads stays true until it commits.
pub struct Writer {
    reader: Reader,
    pub(crate) queued: Queued,
    /// What the commit will add to the audit log.
    entry: Option<AuditEntry>,
    _turn: Turn,
}

impl Writer {
    pub(crate) async fn enter(mut reader: Reader, turn: Turn) -> Result<Self> {
        reader.session.enter(&reader.tenant).await?;
        Ok(Self { reader, queued: Queued::default(), entry: None, _turn: turn })
    }

    pub(crate) fn answering_to(self, caller: &Principal) -> Self {
        Self { entry: AuditEntry::of(caller), ..self }
    }

    /// Names things of one kind in the transaction's audit entry, if it has one.
    pub fn touch(&mut self, kind: &str, names: impl IntoIterator<Item = impl Display>) {
        if let Some(entry) = &mut self.entry {
            entry.touch(kind, names);
        }
    }

    /// Goes on as another tenant, so that many tenants' writes share one wait for the disk.
    /// Tenants must come in ascending order, or two writers could wait for each other.
    pub async fn switch_to(&mut self, tenant: &TenantId) -> Result<()> {
        if *tenant < self.tenant {
            return Err(Error::internal("a writer must visit tenants in ascending order"));
        }
        if *tenant > self.tenant {
            self.session.enter(tenant).await?;
            self.tenant = tenant.clone();
        }
        Ok(())
    }

    /// Commits, and returns the work that the transaction put in the outbox.
    pub async fn commit(mut self) -> Result<Queued> {
        if let Some(entry) = self.entry.take() {
            self.register_tenant().await?;
            self.audit(&[entry]).await?;
        }
        self.reader.session.commit().await?;
        Ok(self.queued)
    }
}

impl Deref for Writer {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.reader
    }
}

impl DerefMut for Writer {
    fn deref_mut(&mut self) -> &mut Reader {
        &mut self.reader
    }
}

//! Reading memories.

use std::{collections::HashMap, ops::RangeInclusive};

use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::{
    Digest, Error, Memory, MemoryId, Moment, Principal, Replacement, Result, TenantId, UserId,
    lifecycle::Retention,
};

use super::access::{Viewer, replacements, visible};
use crate::{
    Reader, Selection,
    row::Row,
    sql::{Sql, sql},
};

const SIFTED_AT_ONCE: usize = 200;

impl Reader {
    /// The memory, or the same error whether it is missing or hidden from the caller.
    pub async fn get(
        &mut self,
        caller: &Principal,
        id: MemoryId,
        now: Timestamp,
    ) -> Result<Memory> {
        self.get_many(caller, &[id], now)
            .await?
            .remove(&id)
            .ok_or_else(|| Error::no_such_memory(id))
    }

    /// Those of `ids` that the caller may see.
    pub async fn get_many(
        &mut self,
        caller: &Principal,
        ids: &[MemoryId],
        now: Timestamp,
    ) -> Result<HashMap<MemoryId, Memory>> {
        self.get_many_at(caller, ids, &Moment::present(now)).await
    }

    /// The same, as they were recorded at the moment's `known_at`. Whether they held then is the
    /// caller's to check.
    pub async fn get_many_at(
        &mut self,
        caller: &Principal,
        ids: &[MemoryId],
        moment: &Moment,
    ) -> Result<HashMap<MemoryId, Memory>> {
        let (tenant, reader) = (self.tenant.clone(), Viewer::from(caller));
        let query = |ids| {
            sql!(
                "SELECT ? FROM memories m WHERE m.tenant = ? AND m.id IN ? AND ?",
                columns(&reader, moment),
                &tenant,
                ids,
                visible(&sql!("m"), &reader, moment.now),
            )
        };
        let mut memories = HashMap::with_capacity(ids.len());
        for memory in self.session.fetch_by(ids, query, |row| read(&tenant, row)).await? {
            let then = match moment.known_at.filter(|&time| time < memory.updated_at) {
                Some(time) => self.version_at(caller, memory, time).await?,
                None => Some(memory),
            };
            memories.extend(then.map(|memory| (memory.id, memory)));
        }
        Ok(memories)
    }

    /// What the caller may see of a thread, at these positions, in order.
    pub async fn thread_part(
        &mut self,
        caller: &Principal,
        thread_key: Digest,
        positions: RangeInclusive<u32>,
        now: Timestamp,
    ) -> Result<Vec<Memory>> {
        let user = Viewer::from(caller);
        let query = sql!(
            "? AND m.thread_key = ? AND m.position BETWEEN ? AND ? AND ? ORDER BY m.position",
            select(&self.tenant, &user, now),
            thread_key,
            *positions.start(),
            *positions.end(),
            visible(&sql!("m"), &user, now),
        );
        self.fetch_memories(query).await
    }

    /// The selected memories with ids below `before`, newest first.
    pub async fn list(
        &mut self,
        selection: &Selection,
        mut before: Option<MemoryId>,
        limit: usize,
    ) -> Result<Vec<Memory>> {
        if selection.sieve.is_open() {
            return self.list_unsifted(selection, before, limit).await;
        }
        let mut passed = Vec::new();
        while passed.len() < limit {
            let memories = self.list_unsifted(selection, before, SIFTED_AT_ONCE).await?;
            let Some(last) = memories.last() else { break };
            before = Some(last.id);
            passed.extend(
                memories.into_iter().filter(|memory| selection.sieve.passes(memory, selection.now)),
            );
        }
        passed.truncate(limit);
        Ok(passed)
    }

    async fn list_unsifted(
        &mut self,
        selection: &Selection,
        before: Option<MemoryId>,
        limit: usize,
    ) -> Result<Vec<Memory>> {
        let query = sql!(
            "? AND ? ? ORDER BY m.id DESC LIMIT ?",
            select(&self.tenant, &Viewer::from(&selection.caller), selection.now),
            selection.condition(),
            before.map(|id| sql!("AND m.id < ?", id)).unwrap_or_default(),
            limit,
        );
        self.fetch_memories(query).await
    }

    pub async fn count(&mut self, selection: &Selection) -> Result<i32> {
        if !selection.sieve.is_open() {
            let (mut count, mut before) = (0, None);
            while let memories @ [.., last] =
                &self.list(selection, before, SIFTED_AT_ONCE).await?[..]
            {
                (count, before) = (count + memories.len() as i32, Some(last.id));
            }
            return Ok(count);
        }
        let query = sql!(
            "SELECT count(*) FROM memories m WHERE m.tenant = ? AND ?",
            &self.tenant,
            selection.condition(),
        );
        self.session.fetch_one(query, Row::next).await
    }

    /// Memories as their owners see them, expired ones too. Access is the caller's to check.
    pub async fn load(&mut self, ids: &[MemoryId], now: Timestamp) -> Result<Vec<Memory>> {
        let tenant = &self.tenant;
        let query = |ids| sql!("? AND m.id IN ?", select(tenant, &Viewer::owner(), now), ids);
        self.session.fetch_by(ids, query, |row| read(tenant, row)).await
    }

    /// As [`Self::load`], by fingerprint.
    pub async fn load_twins(
        &mut self,
        fingerprints: &[Digest],
        now: Timestamp,
    ) -> Result<Vec<Memory>> {
        let tenant = &self.tenant;
        let query = |fingerprints| {
            sql!("? AND m.fingerprint IN ?", select(tenant, &Viewer::owner(), now), fingerprints)
        };
        self.session.fetch_by(fingerprints, query, |row| read(tenant, row)).await
    }

    /// As [`Self::load`], by the ids that one owner's memories had before they were imported.
    pub async fn load_imported(
        &mut self,
        owner: &UserId,
        former_ids: &[String],
        now: Timestamp,
    ) -> Result<Vec<Memory>> {
        let tenant = &self.tenant;
        let query = |ids| {
            sql!(
                "? AND m.former_id IN ? AND m.owner = ?",
                select(tenant, &Viewer::owner(), now),
                ids,
                owner
            )
        };
        self.session.fetch_by(former_ids, query, |row| read(tenant, row)).await
    }

    /// Memories whose time has come, as `(owner, id, version)`.
    pub async fn expired(
        &mut self,
        now: Timestamp,
        limit: usize,
    ) -> Result<Vec<(UserId, MemoryId, i32)>> {
        let query = sql!(
            "SELECT owner, id, version FROM memories WHERE tenant = ? AND expires_at <= ? \
             ORDER BY expires_at LIMIT ?",
            &self.tenant,
            now,
            limit,
        );
        self.session.fetch(query, |row| Ok((row.next()?, row.next()?, row.next()?))).await
    }

    /// Runs a query that begins with [`select`].
    pub(super) async fn fetch_memories(&mut self, query: Sql) -> Result<Vec<Memory>> {
        let tenant = &self.tenant;
        self.session.fetch(query, |row| read(tenant, row)).await
    }

    /// The position that a thread's next memory takes.
    pub async fn thread_end(&mut self, thread_key: Digest) -> Result<u32> {
        let query = sql!(
            "SELECT coalesce(max(position) + 1, 0) FROM memories WHERE thread_key = ? AND tenant = ?",
            thread_key,
            &self.tenant,
        );
        self.session.fetch_one(query, Row::next).await
    }
}

/// Selects what [`read`] reads, up to a `WHERE` that holds the tenant's condition.
pub(super) fn select(tenant: &TenantId, user: &Viewer, now: Timestamp) -> Sql {
    sql!(
        "SELECT ? FROM memories m WHERE m.tenant = ?",
        columns(user, &Moment::present(now)),
        tenant
    )
}

/// The columns of the memory `m`, with its replacement as `user` sees it.
pub(super) fn columns(user: &Viewer, moment: &Moment) -> Sql {
    sql!(
        "m.id, m.version, m.owner, m.body, m.position, m.recorded_at, m.updated_at, \
         m.fading, m.stability, m.recall_count, m.reinforced_at, \
         (SELECT s.new_id || ' ' || CAST(s.effective_at AS TEXT) || ' ' || CAST(s.recorded_at AS TEXT) ? \
          ORDER BY s.effective_at, s.new_id LIMIT 1)",
        replacements(user, moment),
    )
}

pub(super) fn read(tenant: &TenantId, row: &mut Row) -> Result<Memory> {
    Ok(Memory {
        id: row.next()?,
        version: row.next()?,
        tenant: tenant.clone(),
        owner: row.next()?,
        body: row.next()?,
        position: row.next()?,
        recorded_at: row.next()?,
        updated_at: row.next()?,
        retention: Retention {
            fading: row.next()?,
            stability: row.next()?,
            recall_count: row.next()?,
            reinforced_at: row.next()?,
        },
        superseded_by: row.next::<Option<String>>()?.as_deref().map(replacement).transpose()?,
    })
}

fn replacement(column: &str) -> Result<Replacement> {
    let time = |micros: &str| Timestamp::from_microsecond(micros.parse().ok()?).ok();
    let parse = || {
        let [id, effective_at, recorded_at] = column.split(' ').collect_array()?;
        let (effective_at, recorded_at) = (time(effective_at)?, time(recorded_at)?);
        Some(Replacement { id: id.parse().ok()?, effective_at, recorded_at })
    };
    parse().ok_or_else(|| Error::internal("a supersession is malformed"))
}

//! The pages that a base's crawl has found, and what became of each.

use std::collections::HashSet;

use itertools::Itertools as _;
use scrubjay_core::{Digest, Error, Result};
use uuid::Uuid;

use crate::{
    Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

/// A page to fetch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stop {
    /// Its turn, from 0.
    pub place: i32,
    pub url: String,
    /// Which of the base's origins led to it.
    pub origin: usize,
    /// How many links lie between them.
    pub depth: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Read,
    /// It could not be read, and may well still exist.
    Failed,
    /// It is missing, empty or a copy of another.
    Dropped,
}

/// What fetching a page came to.
#[derive(Debug)]
pub struct Visit {
    pub outcome: Outcome,
    pub thread: String,
    pub text_digest: Option<Digest>,
    /// What a refresh will swap in, in the crawler's own form.
    pub staged: Option<String>,
}

impl Reader {
    pub async fn stop_at(&mut self, base: Uuid, place: i32) -> Result<Option<Stop>> {
        let query = sql!(
            "SELECT url, origin, depth FROM frontier WHERE ? AND place = ?",
            self.of_base(base),
            place
        );
        let read = |row: &mut Row| {
            Ok(Stop { place, url: row.next()?, origin: row.next()?, depth: row.next()? })
        };
        Ok(self.session.fetch(query, read).await?.pop())
    }

    pub async fn count_stops(&mut self, base: Uuid, origin: usize) -> Result<usize> {
        let query = sql!(
            "SELECT count(*) FROM frontier WHERE ? AND origin = ?",
            self.of_base(base),
            origin
        );
        self.session.fetch_one(query, Row::next).await
    }

    /// Those of `urls` that the crawl has yet to find, in order and once each.
    pub async fn unfound(&mut self, base: Uuid, urls: Vec<String>) -> Result<Vec<String>> {
        let (of_base, digests) =
            (self.of_base(base), urls.iter().map(|url| Digest::of([url])).collect_vec());
        let query = |digests| {
            sql!("SELECT url FROM frontier WHERE ? AND url_digest IN ?", of_base.clone(), digests)
        };
        let found: Vec<String> = self.session.fetch_by(&digests, query, Row::next).await?;
        let found = HashSet::<String>::from_iter(found);
        Ok(urls.into_iter().filter(|url| !found.contains(url)).unique().collect())
    }

    pub async fn has_read(&mut self, base: Uuid, text_digest: Digest) -> Result<bool> {
        let query = sql!(
            "SELECT count(*) FROM frontier WHERE ? AND text_digest = ?",
            self.of_base(base),
            text_digest,
        );
        self.session.fetch_one(query, Row::next).await
    }

    /// What became of the pages of these threads. Redirects can give one several outcomes.
    pub async fn outcomes(
        &mut self,
        base: Uuid,
        threads: &[String],
    ) -> Result<Vec<(String, Outcome)>> {
        let of_base = self.of_base(base);
        let query = |threads| {
            sql!(
                "SELECT thread, outcome FROM frontier WHERE ? AND thread IN ?",
                of_base.clone(),
                threads
            )
        };
        let read = |row: &mut Row| {
            Ok((row.next()?, row.next::<String>()?.parse().map_err(Error::internal)?))
        };
        self.session.fetch_by(threads, query, read).await
    }

    /// The first staged page from `place` on, with its own place.
    pub async fn staged_from(&mut self, base: Uuid, place: i32) -> Result<Option<(i32, String)>> {
        let query = sql!(
            "SELECT place, staged FROM frontier WHERE ? AND place >= ? AND staged IS NOT NULL \
             ORDER BY place LIMIT 1",
            self.of_base(base),
            place,
        );
        Ok(self.session.fetch(query, |row| Ok((row.next()?, row.next()?))).await?.pop())
    }

    fn of_base(&self, base: Uuid) -> Sql {
        sql!("tenant = ? AND base_id = ?", &self.tenant, base)
    }
}

impl Writer {
    pub async fn add_stops(&mut self, base: Uuid, stops: Vec<Stop>) -> Result<()> {
        let row = |Stop { place, url, origin, depth }| {
            sql!(
                "(?, ?, ?, ?, ?, ?, ?)",
                &self.tenant,
                base,
                place,
                &url,
                Digest::of([&url]),
                origin,
                depth
            )
        };
        let rows = stops.into_iter().map(row).collect();
        let statement = |rows| {
            sql!(
                "INSERT INTO frontier (tenant, base_id, place, url, url_digest, origin, depth) VALUES ?",
                rows
            )
        };
        self.session.insert(rows, statement).await
    }

    pub async fn record_visit(&mut self, base: Uuid, place: i32, visit: Visit) -> Result<()> {
        let statement = sql!(
            "UPDATE frontier SET outcome = ?, thread = ?, text_digest = ?, staged = ? WHERE ? AND place = ?",
            <&str>::from(visit.outcome),
            visit.thread,
            visit.text_digest,
            visit.staged,
            self.of_base(base),
            place,
        );
        self.session.execute(statement).await.map(drop)
    }

    pub async fn clear_frontier(&mut self, base: Uuid) -> Result<()> {
        let statement = sql!("DELETE FROM frontier WHERE ?", self.of_base(base));
        self.session.execute(statement).await.map(drop)
    }
}

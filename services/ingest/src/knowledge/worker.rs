//! The workers that fetch a crawl's pages.

use std::{
    collections::{HashMap, hash_map::Entry},
    time::{Duration, Instant},
};

use async_trait::async_trait;
use scrubjay_core::{Error, ErrorKind, JobId, Principal, Result, TenantId, bus::Step};
use scrubjay_crawl::{MOST_DEPTH, Page, Site};
use scrubjay_runtime::{Failures, Handler, Tasks, Worker, blocking, trace};
use scrubjay_store::{
    Durability, Work,
    knowledge::{Base, Stop},
};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{
    crawl::{Crawl, Harvest, Purpose, blame},
    filing::{self, CRAWLER},
    filtered::{Filtered, holds_secret},
};
use crate::{Ingest, changes::Changes, jobs::run_each};

/// So many crawls run at once in a process.
const WORKERS: usize = 4;
/// After this long a crawl goes to the back of the queue, so that large ones hold up no small one.
const TURN: Duration = Duration::from_secs(60);
/// The pauses before a page that failed in passing is tried again, unless its server asks for others.
const PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const UNREADABLE: &str = "source_unreadable";

/// The sites that a turn has met, by origin, each with its robots.txt.
type Sites = HashMap<usize, Site>;

pub(crate) fn start_workers(ingest: &Ingest, worker: &Worker, tasks: &Tasks) {
    for _ in 0..WORKERS {
        tasks.spawn(|shutdown| {
            let crawling = Crawling { ingest: ingest.clone(), shutdown: shutdown.clone() };
            worker.clone().run(crawling, shutdown)
        });
    }
}

struct Crawling {
    ingest: Ingest,
    shutdown: CancellationToken,
}

#[async_trait]
impl Handler for Crawling {
    const STEP: Step = Step::Crawl;

    fn batch_size(&self) -> usize {
        1
    }

    fn is_hopeless(error: &Error) -> bool {
        error.reason == UNREADABLE
    }

    async fn handle(&self, tenant: &TenantId, work: &[&Work]) -> Result<Failures> {
        let run =
            move |caller: Principal, id: JobId| async move { self.take_turn(&caller, id).await };
        Ok(run_each(tenant, work, run).await)
    }
}

impl Crawling {
    async fn take_turn(&self, caller: &Principal, id: JobId) -> Result<()> {
        let (Ingest { store, relay, .. }, started) = (&self.ingest, Instant::now());
        let mut sites = Sites::new();
        while started.elapsed() < TURN {
            let mut reader = store.read(&caller.tenant).await?;
            let Some(Crawl { job, base, .. }) = Crawl::load(&mut reader, caller, id).await? else {
                return Ok(());
            };
            let Some(stop) = reader.stop_at(base.id, job.progress.done).await? else { break };
            drop(reader);
            let fetch = self.fetch_patiently(&mut sites, &base, &stop);
            let Some(fetched) = self.shutdown.run_until_cancelled(fetch).await else { break };
            // With no first page there is no crawl. Nor is there when a site that is partly read
            // cannot be opened again, and a retry can then go on from here.
            let is_cut_off = stop.depth > 0 && !sites.contains_key(&stop.origin);
            if let Err(error) = &fetched
                && (job.progress.total == 1 || is_cut_off)
            {
                return Err(unreadable(blame(&stop, error)));
            }

            if let Some(error) = fetched.as_ref().err().filter(|error| asks_for_long(error)) {
                return Err(error.clone());
            }

            // Meanwhile the base may have been deleted, or another worker may have taken over.
            let mut changes = Changes::begin(store, caller.clone(), Durability::Repeatable).await?;
            let crawl = Crawl::load(&mut changes.writer, caller, id).await?;
            if let Some(crawl) = crawl.filter(|crawl| crawl.job.progress.done == stop.place) {
                crawl.record(&mut changes, &stop, fetched).await?;
                relay.commit(changes.writer).await?;
            }
        }
        self.end_turn(caller, id).await
    }

    /// Finishes the crawl, or queues the rest of it.
    async fn end_turn(&self, caller: &Principal, id: JobId) -> Result<()> {
        let mut changes =
            Changes::begin(&self.ingest.store, caller.clone(), Durability::Synced).await?;
        let Some(mut crawl) = Crawl::load(&mut changes.writer, caller, id).await? else {
            return Ok(());
        };
        if crawl.job.progress.done < crawl.job.progress.total {
            changes
                .writer
                .queue_job(Step::Crawl, &crawl.job, trace::current(), changes.now)
                .await?;
        } else if crawl.job.progress.stored == 0 {
            return Err(unreadable("no page gave any text".to_owned()));
        } else {
            if crawl.task.purpose == Purpose::Refresh {
                crawl.swap(&mut changes).await?;
            }
            changes.end_crawl(&mut crawl.base).await?;
        }
        self.ingest.relay.commit(changes.writer).await
    }

    async fn fetch_patiently(
        &self,
        sites: &mut Sites,
        base: &Base,
        stop: &Stop,
    ) -> Result<Harvest> {
        for pause in PAUSES {
            match self.fetch(sites, base, stop).await {
                Err(error) if error.is_transient() && !asks_for_long(&error) => {
                    sleep(error.retry_after.unwrap_or(pause)).await
                }
                outcome => return outcome,
            }
        }
        self.fetch(sites, base, stop).await
    }

    async fn fetch(&self, sites: &mut Sites, base: &Base, stop: &Stop) -> Result<Harvest> {
        let (crawler, origin) = (&self.ingest.crawler, &base.origins[stop.origin]);
        let site = match sites.entry(stop.origin) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(crawler.site(&crawler.check(&origin.url)?).await?),
        };
        let Page { url, document } = site.fetch(&crawler.check(&stop.url)?).await?;
        let filtered = blocking(|| Filtered::new(document)).await?;
        let document = filtered.document();
        // A page that was asked for by name is wanted, whatever it tells search engines.
        let bodies = match document.noindex && origin.page_limit.is_some() {
            true => Vec::new(),
            false => filing::bodies(base, url.as_str(), CRAWLER, &filtered)?,
        };
        let (listed, has_gaps) = match origin.page_limit {
            Some(limit) if stop.depth == 0 => site.sitemap(limit).await,
            _ => (Vec::new(), false),
        };
        let follows_links = origin.page_limit.is_some() && stop.depth < MOST_DEPTH;
        let links = document.links.iter().filter(|_| follows_links).chain(&listed);
        let links = links.filter_map(|link| site.admits(link)).filter(|link| !holds_secret(link));
        let links = links.map(String::from).collect();
        Ok(Harvest { bodies, links, has_gaps })
    }
}

/// Such a wait is spent in the queue, where it holds no worker.
fn asks_for_long(error: &Error) -> bool {
    error.is_transient() && error.retry_after > Some(LONGEST_PAUSE)
}

/// Fails the job at once. Somebody is waiting for it, and a site can stay down for good.
fn unreadable(message: String) -> Error {
    Error::new(ErrorKind::InvalidArgument, message).because(UNREADABLE)
}

//! Turning a document into a thread of chunks, and touching only those that changed.

use std::collections::{HashMap, VecDeque};

use itertools::Itertools as _;
use scrubjay_core::{
    Body, Details, Digest, Facets, Kind, Memory, MemoryId, Result, Source, bus::Step,
    text::preview, time,
};
use scrubjay_documents::Chunk;
use scrubjay_privacy::redact;
use scrubjay_runtime::trace;
use scrubjay_store::knowledge::Base;

use super::filtered::Filtered;
use crate::changes::{Changes, work};

/// The `source.client` of the chunks that a refresh answers for.
pub(super) const CRAWLER: &str = "crawler";
pub(super) const UPLOAD: &str = "upload";

/// The title is embedded with each passage, and must leave it room.
const TITLE_CHARS: usize = 160;
const SECTION_CHARS: usize = 1_000;

/// A digest, since an address can be longer than a thread's name may be.
pub(crate) fn thread(base: &Base, uri: &str) -> String {
    format!("{}/{}", base.name, Digest::of([base.owner.as_str(), uri]))
}

/// The document's chunks, valid and in order.
pub(super) fn bodies(
    base: &Base,
    uri: &str,
    client: &str,
    document: &Filtered,
) -> Result<Vec<Body>> {
    // A redirect may have led to a signed address.
    let (document, uri) = (document.document(), &*redact(uri).text);
    let shared = Body {
        visibility: base.visibility,
        project: base.project.clone(),
        kind: Kind::Chunk,
        facets: Facets { knowledge_base: base.name.clone(), ..Facets::default() },
        thread: thread(base, uri),
        source: Source { client: client.to_owned(), uri: uri.to_owned(), ..Source::default() },
        ..Body::new("", time::now())
    };
    let body = |chunk: &Chunk| {
        let page = match (chunk.page, &chunk.anchor) {
            (Some(number), _) => number.to_string(),
            (None, Some(anchor)) => format!("{uri}#{anchor}"),
            (None, None) => uri.to_owned(),
        };
        let section = preview(&chunk.section.join(" > "), SECTION_CHARS);
        let body = Body {
            content: chunk.text.clone(),
            title: title(&document.title, &chunk.section),
            details: Details { page, section, ..Details::default() },
            ..shared.clone()
        };
        body.validate().map(|()| body)
    };
    document.chunks.iter().filter(|chunk| !chunk.text.trim().is_empty()).map(body).collect()
}

/// Says what a chunk is about, which its own words often leave out. A page's title is mostly its
/// first heading and the site's name, and then the heading is enough.
fn title(document: &str, section: &[String]) -> String {
    let is_repeated = section.first().is_some_and(|heading| document.contains(heading));
    let document = Some(document).filter(|title| !is_repeated && !title.is_empty());
    preview(
        &document.into_iter().chain(section.iter().map(String::as_str)).join(" > "),
        TITLE_CHARS,
    )
}

impl Changes {
    /// Makes one document's thread hold just these chunks, and returns how many are new. One whose
    /// text is there already keeps its memory, and so its vectors.
    pub(super) async fn file(&mut self, bodies: Vec<Body>) -> Result<usize> {
        let (tenant, owner) = (self.caller.tenant.clone(), self.caller.user.clone());
        let Some(key) = bodies.first().and_then(|body| body.thread_key(&owner)) else {
            return Ok(0);
        };
        let text = |body: &Body| Digest::of([&body.title, &body.content]);
        let mut former = HashMap::<Digest, VecDeque<Memory>>::new();
        for memory in self.writer.thread_part(&self.caller, key, 0..=u32::MAX, self.now).await? {
            if memory.owner == owner && memory.body.kind == Kind::Chunk {
                former.entry(text(&memory.body)).or_default().push_back(memory);
            }
        }

        let mut added = Vec::new();
        for (position, body) in (0..).zip(bodies) {
            match former.get_mut(&text(&body)).and_then(VecDeque::pop_front) {
                Some(kept) => self.relocate(kept, position, body).await?,
                None => {
                    let id = MemoryId::generate();
                    let memory = Memory::new(id, tenant.clone(), owner.clone(), body, self.now);
                    added.push(Memory { position, ..memory });
                }
            }
        }
        self.erase(&former.into_values().flatten().collect_vec()).await?;
        self.insert(&added).await.map(|()| added.len())
    }

    /// Brings a chunk's place and citation up to date. What its owner has added to it stays.
    async fn relocate(&mut self, mut kept: Memory, position: u32, fresh: Body) -> Result<()> {
        if kept.position != position {
            kept.position = position;
            self.writer.update_memory(&kept).await?;
            self.writer.enqueue([work(Step::Index, &kept, &trace::current())], self.now).await?;
        }
        let body = Body { details: fresh.details, source: fresh.source, ..kept.body.clone() };
        self.revise(kept, body).await
    }
}

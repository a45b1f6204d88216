//! Taking a document, a page or a site into a base.

use base64::{Engine as _, prelude::BASE64_STANDARD};
use scrubjay_core::{Digest, Error, ErrorKind, Principal, Result, Role, limits};
use scrubjay_documents::Format;
use scrubjay_proto::{
    convert,
    v1::{CreateKnowledgeBaseRequest, LearnRequest, LearnResponse},
};
use scrubjay_runtime::{blocking, privacy::redactions};
use scrubjay_store::{
    Durability,
    knowledge::{Base, Origin, SourceType},
};
use url::Url;

use super::{
    bases::draft,
    crawl::Purpose,
    filing::{self, CRAWLER, UPLOAD},
    filtered::{Filtered, holds_secret},
    page_limit,
};
use crate::{Ingest, changes::Changes};

const MOST_ORIGINS: usize = 1_000;

/// What a request gives, read as far as it can be outside a transaction.
enum Material {
    Site { url: Url, limit: usize },
    Page { asked: Url, found: Url, document: Filtered },
    Upload { name: String, source_type: SourceType, document: Filtered },
}

impl Ingest {
    pub(super) async fn take_in(
        &self,
        caller: Principal,
        request: LearnRequest,
    ) -> Result<LearnResponse> {
        caller.require(Role::Writer)?;
        let wanted = CreateKnowledgeBaseRequest {
            name: request.name.clone(),
            description: request.description.clone(),
            visibility: request.visibility,
            project: request.project.clone(),
            ..Default::default()
        };
        let (wanted, states_visibility) = (draft(&caller, wanted)?, request.visibility != 0);
        let material = self.gather(request).await?;

        let mut changes = Changes::begin(&self.store, caller.clone(), Durability::Synced).await?;
        let mut base = match changes.writer.base_named(&caller, &wanted.name).await? {
            Some(base) => {
                changes.check_base(&base)?;
                check_agrees(&base, &wanted, states_visibility)?;
                base
            }
            None => changes.check_new_base(&wanted).await.map(|()| wanted)?,
        };
        let (bodies, document) = match material {
            Material::Site { url, limit } => {
                let origin = add_origin(&mut base, &url, Some(limit))?;
                let id = changes.begin_crawl(&mut base, origin..origin + 1, Purpose::Learn).await?;
                self.relay.commit(changes.writer).await?;
                let job = Some(self.describe_job(&caller, id).await?);
                return Ok(LearnResponse { job, ..Default::default() });
            }
            Material::Page { asked, found, document } => {
                add_origin(&mut base, &asked, None)?;
                (filing::bodies(&base, found.as_str(), CRAWLER, &document)?, document)
            }
            Material::Upload { name, source_type, document } => {
                base.source_type.get_or_insert(source_type);
                (filing::bodies(&base, &name, UPLOAD, &document)?, document)
            }
        };
        if bodies.is_empty() {
            return Err(Error::invalid("the document has no text").because("empty_content"));
        }
        changes.writer.save_base(&base).await?;
        let (chunks, added) = (bodies.len(), changes.file(bodies).await?);
        self.relay.commit(changes.writer).await?;
        Ok(LearnResponse {
            chunks: convert::count(chunks),
            added: convert::count(added),
            job: None,
            redactions: redactions("content", &document.found),
        })
    }

    async fn gather(&self, request: LearnRequest) -> Result<Material> {
        let limit = page_limit(request.limit)?;
        match [&request.url, &request.content, &request.content_base64]
            .map(|given| !given.is_empty())
        {
            [true, false, false] => {
                limits::check_text("url", &request.url, limits::URI_CHARS)?;
                let url = self.crawler.check(request.url.trim())?;
                if holds_secret(&url) {
                    return Err(Error::invalid(
                        "the URL must not hold a key, a token or a password",
                    ));
                }
                if request.crawl {
                    return Ok(Material::Site { url, limit });
                }
                let page = self.crawler.site(&url).await?.fetch(&url).await?;
                let document = blocking(|| Filtered::new(page.document)).await?;
                Ok(Material::Page { asked: url, found: page.url, document })
            }
            [false, ..] if request.crawl => Err(Error::invalid("crawl needs a url")),
            [false, true, false] | [false, false, true] => {
                blocking(|| read_upload(request)).await?
            }
            _ => Err(Error::invalid("give exactly one of url, content and content_base64")),
        }
    }
}

fn read_upload(request: LearnRequest) -> Result<Material> {
    let LearnRequest { content, mut content_base64, document: name, media_type, .. } = request;
    limits::check_text("document", &name, limits::URI_CHARS)?;
    let (bytes, charset, fallback, source_type) = if content.is_empty() {
        // The `base64` command breaks its lines.
        content_base64.retain(|letter| !letter.is_ascii_whitespace());
        let bytes = BASE64_STANDARD.decode(content_base64);
        let bytes = bytes.map_err(|_| Error::invalid("content_base64 is not base64"))?;
        (bytes, None, None, SourceType::File)
    } else {
        (content.into_bytes(), Some("utf-8"), Some(Format::Markdown), SourceType::Text)
    };
    let name = match name.trim() {
        "" => format!("{:.8}.md", Digest::of([&bytes]).to_string()),
        name => name.to_owned(),
    };
    let media_type = Some(media_type.as_str()).filter(|given| !given.is_empty());
    let format = Format::detect(&name, media_type, &bytes).or(fallback).ok_or_else(|| {
        Error::invalid("the document is not Markdown, text, HTML or PDF").because("unknown_format")
    })?;
    let document = Filtered::new(scrubjay_documents::read(format, &bytes, charset, None)?);
    Ok(Material::Upload { name, source_type, document })
}

/// What was meant to be private must not land in a shared base.
fn check_agrees(base: &Base, wanted: &Base, states_visibility: bool) -> Result<()> {
    let field = if states_visibility && wanted.visibility != base.visibility {
        "visibility"
    } else if wanted.project.is_some() && wanted.project != base.project {
        "project"
    } else {
        return Ok(());
    };
    let message = format!("the knowledge base {:?} has another {field}", base.name);
    Err(Error::new(ErrorKind::Conflict, message))
}

/// Returns its position. A site stays a site when its first page is learned again.
fn add_origin(base: &mut Base, url: &Url, page_limit: Option<usize>) -> Result<usize> {
    base.source_type.get_or_insert(page_limit.map_or(SourceType::Scrape, |_| SourceType::Crawl));
    if let Some(position) = base.origins.iter().position(|origin| origin.url == url.as_str()) {
        let known = &mut base.origins[position].page_limit;
        *known = page_limit.or(*known);
        return Ok(position);
    }
    base.origins.push(Origin { url: url.to_string(), page_limit });
    limits::check("the knowledge base", base.origins.len(), MOST_ORIGINS, "sources")?;
    Ok(base.origins.len() - 1)
}

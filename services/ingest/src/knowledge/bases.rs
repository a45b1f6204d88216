//! Making, reading and erasing bases.

use scrubjay_core::{
    Error, ErrorKind, Principal, Result, Role, Visibility, limits, page::Page, time,
};
use scrubjay_proto::{
    convert::{self, Enumeration as _, read_optional, timestamp},
    v1::{
        self, CreateKnowledgeBaseRequest, DeleteKnowledgeBaseRequest, DeleteKnowledgeBaseResponse,
        GetKnowledgeBaseRequest, KnowledgeBase, KnowledgeSource, ListKnowledgeBasesRequest,
        ListKnowledgeBasesResponse,
    },
};
use scrubjay_store::{
    Durability, Reader,
    knowledge::{Base, Origin, SourceType},
};
use uuid::Uuid;

use super::CHUNKS_AT_ONCE;
use crate::{Ingest, changes::Changes};

const DESCRIPTION_CHARS: usize = 2_000;
const SOURCE_TYPES: [(SourceType, v1::SourceType); 4] = [
    (SourceType::Crawl, v1::SourceType::Crawl),
    (SourceType::Scrape, v1::SourceType::Scrape),
    (SourceType::File, v1::SourceType::File),
    (SourceType::Text, v1::SourceType::Text),
];

impl Ingest {
    pub(super) async fn create_base(
        &self,
        caller: Principal,
        request: CreateKnowledgeBaseRequest,
    ) -> Result<KnowledgeBase> {
        let base = draft(&caller, request)?;
        let mut changes = Changes::begin(&self.store, caller, Durability::Synced).await?;
        changes.check_new_base(&base).await?;
        changes.writer.save_base(&base).await?;
        let created = describe(&mut changes.writer, &changes.caller, base).await?;
        self.relay.commit(changes.writer).await?;
        Ok(created)
    }

    pub(super) async fn base(
        &self,
        caller: Principal,
        request: GetKnowledgeBaseRequest,
    ) -> Result<KnowledgeBase> {
        let mut reader = self.store.read(&caller.tenant).await?;
        let base = find(&mut reader, &caller, &request.name).await?;
        describe(&mut reader, &caller, base).await
    }

    pub(super) async fn bases(
        &self,
        caller: Principal,
        request: ListKnowledgeBasesRequest,
    ) -> Result<ListKnowledgeBasesResponse> {
        let page = Page::new(request.page_size, &request.page_token, &"knowledge")?;
        let mut reader = self.store.read(&caller.tenant).await?;
        let mut bases = reader.bases(&caller, page.after, page.fetch_size()).await?;
        let bytes = |base: &Base| {
            base.description.len() + base.origins.iter().map(|each| each.url.len()).sum::<usize>()
        };
        let next_page_token = page.cut(&mut bases, |base| base.id, bytes)?;
        let mut knowledge_bases = Vec::new();
        for base in bases {
            knowledge_bases.push(describe(&mut reader, &caller, base).await?);
        }
        Ok(ListKnowledgeBasesResponse { knowledge_bases, next_page_token })
    }

    /// The base goes last, so a deletion that is cut short can be asked for again.
    pub(super) async fn delete_base(
        &self,
        caller: Principal,
        request: DeleteKnowledgeBaseRequest,
    ) -> Result<DeleteKnowledgeBaseResponse> {
        let mut erased = 0;
        loop {
            let mut changes =
                Changes::begin(&self.store, caller.clone(), Durability::Synced).await?;
            let mut base = changes.own_base(&request.name).await?;
            changes.end_crawl(&mut base).await?;
            let chunks = changes
                .writer
                .list(&base.chunks(&changes.caller, changes.now), None, CHUNKS_AT_ONCE)
                .await?;
            changes.erase(&chunks).await?;
            erased += chunks.len();
            if chunks.len() < CHUNKS_AT_ONCE {
                changes.writer.delete_base(base.id).await?;
                self.relay.commit(changes.writer).await?;
                return Ok(DeleteKnowledgeBaseResponse { chunks: convert::count(erased) });
            }
            self.relay.commit(changes.writer).await?;
        }
    }
}

impl Changes {
    pub(super) async fn own_base(&mut self, name: &str) -> Result<Base> {
        let base = find(&mut self.writer, &self.caller, name).await?;
        self.check_base(&base).map(|()| base)
    }

    pub(super) fn check_base(&self, base @ Base { owner, name, .. }: &Base) -> Result<()> {
        if *owner == self.caller.user {
            return self.memberships.require(&self.caller, base.audience(), Role::Writer);
        }
        let message = format!("only its owner, {owner}, may change the knowledge base {name:?}");
        Err(Error::new(ErrorKind::PermissionDenied, message).because("not_owner"))
    }

    /// One of the caller's own has the name even where their token does not reach it.
    pub(super) async fn check_new_base(
        &mut self,
        base @ Base { owner, name, .. }: &Base,
    ) -> Result<()> {
        self.check_base(base)?;
        if self.writer.base_named(&self.caller, name).await?.is_some()
            || self.writer.owns_base_named(owner, name).await?
        {
            let message = format!("there is already a knowledge base named {name:?}");
            return Err(Error::new(ErrorKind::Conflict, message).because("name_taken"));
        }
        Ok(())
    }
}

/// A valid base that is not yet stored.
pub(super) fn draft(caller: &Principal, request: CreateKnowledgeBaseRequest) -> Result<Base> {
    limits::check_text("description", &request.description, DESCRIPTION_CHARS)?;
    let source_type = v1::SourceType::try_from(request.source_type)
        .map_err(|error| Error::invalid(error).at("source_type"))?;
    Ok(Base {
        id: Uuid::now_v7(),
        owner: caller.user.clone(),
        name: read_name(&request.name)?.to_owned(),
        description: request.description,
        visibility: Visibility::read("visibility", request.visibility)?.unwrap_or_default(),
        project: caller.place(read_optional("project", &request.project)?)?,
        source_type: SOURCE_TYPES.iter().find(|pair| pair.1 == source_type).map(|pair| pair.0),
        origins: Vec::new(),
        job: None,
        created_at: time::now(),
    })
}

/// A name has to fit in one segment of a REST path.
fn read_name(given: &str) -> Result<&str> {
    let name = given.trim();
    limits::check_text("name", name, limits::NAME_CHARS)?;
    limits::check_label("name", name)?;
    match name {
        "" => Err(Error::invalid("name is required")),
        "." | ".." => Err(Error::invalid("name cannot be only dots")),
        _ if name.contains('/') => Err(Error::invalid("name cannot hold a slash")),
        _ => Ok(name),
    }
}

async fn find(reader: &mut Reader, caller: &Principal, name: &str) -> Result<Base> {
    let name = read_name(name)?;
    let missing =
        || Error::new(ErrorKind::NotFound, format!("no knowledge base is named {name:?}"));
    reader.base_named(caller, name).await?.ok_or_else(missing)
}

async fn describe(reader: &mut Reader, caller: &Principal, base: Base) -> Result<KnowledgeBase> {
    let source_type = SOURCE_TYPES.iter().find(|pair| Some(pair.0) == base.source_type);
    let source = |Origin { url, page_limit }| KnowledgeSource {
        url,
        crawl: page_limit.is_some(),
        limit: page_limit.map_or(1, convert::count),
    };
    let job = base.job.filter(|_| base.owner == caller.user);
    Ok(KnowledgeBase {
        chunk_count: reader.count(&base.chunks(caller, time::now())).await?,
        name: base.name,
        description: base.description,
        source_type: source_type.map_or(0, |pair| pair.1.into()),
        sources: base.origins.into_iter().map(source).collect(),
        owner: base.owner.to_string(),
        visibility: base.visibility.to_wire(),
        project: base.project.map(|project| project.to_string()).unwrap_or_default(),
        job_id: job.map(|job| job.to_string()).unwrap_or_default(),
        created_at: Some(timestamp(base.created_at)),
        redactions: Vec::new(),
    })
}

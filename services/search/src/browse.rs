//! Reading memories by id and in pages.

use scrubjay_core::{
    CommitmentStatus, Error, ErrorKind, Filter, MemoryId, Principal, Result, State, limits,
    page::Page, text::query_terms, time,
};
use scrubjay_proto::{
    convert::{self, Enumeration as _, read_fraction, read_time},
    v1::{
        GetMemoryRequest, ListMemoriesRequest, ListMemoriesResponse, ListMemoryVersionsRequest,
        ListMemoryVersionsResponse, Memory,
    },
};
use scrubjay_store::{Fragment, Selection, Sieve};

use crate::Search;

impl Search {
    pub(crate) async fn get(&self, caller: Principal, request: GetMemoryRequest) -> Result<Memory> {
        let (mut reader, now) = (self.store.read(&caller.tenant).await?, time::now());
        let by_id = async { reader.get(&caller, request.id.parse()?, now).await };
        let memory = match by_id.await {
            Err(error)
                if matches!(error.kind, ErrorKind::NotFound | ErrorKind::InvalidArgument) =>
            {
                limits::check_label("id", &request.id).map_err(|_| error.clone())?;
                let imported = reader.load_imported(&caller.user, &[request.id], now).await?;
                // Owning it is not enough: the token's project and the memberships count too.
                let ids = Vec::from_iter(imported.iter().map(|memory| memory.id));
                reader.get_many(&caller, &ids, now).await?.into_values().next().ok_or(error)?
            }
            outcome => outcome?,
        };
        Ok(convert::memory(memory, now))
    }

    pub(crate) async fn list(
        &self,
        caller: Principal,
        request: ListMemoriesRequest,
    ) -> Result<ListMemoriesResponse> {
        limits::check_label("thread", &request.thread)?;
        limits::check_label("id_prefix", &request.id_prefix)?;
        let states = State::read_all("states", &request.states)?;
        let as_of = read_time("as_of", request.as_of)?;
        if as_of.is_some() && !states.is_empty() {
            return Err(Error::invalid("give `as_of` or `states`, and not both"));
        }
        limits::check_text("text", &request.text, limits::QUERY_CHARS)?;
        let terms = query_terms(&request.text);
        // Common words and punctuation are not searched, and must not select everything.
        if terms.is_empty() && !request.text.trim().is_empty() {
            return Ok(ListMemoriesResponse::default());
        }
        let selection = Selection {
            filter: Filter::try_from(&request)?,
            as_of,
            states: if states.is_empty() && as_of.is_none() { vec![State::Active] } else { states },
            id_prefix: Some(request.id_prefix).filter(|prefix| !prefix.is_empty()),
            thread: Some(request.thread).filter(|thread| !thread.is_empty()),
            sieve: Sieve {
                terms,
                min_importance: read_fraction("min_importance", request.min_importance)?,
                max_importance: read_fraction("max_importance", request.max_importance)?,
                about: read_fragment("about", &request.about)?,
                person: read_fragment("person", &request.person)?,
                debtor: read_fragment("debtor", &request.debtor)?,
                creditor: read_fragment("creditor", &request.creditor)?,
                statuses: CommitmentStatus::read_all("statuses", &request.statuses)?,
                only_overdue: request.overdue,
                below_retrievability: None,
            },
            ..Selection::all(&caller, time::now())
        };
        let arguments = (
            &selection.filter,
            &selection.states,
            &selection.thread,
            &selection.sieve,
            &selection.id_prefix,
            as_of,
        );
        let page = Page::new(request.page_size, &request.page_token, &arguments)?;
        let mut reader = self.store.read(&caller.tenant).await?;
        let mut memories = reader.list(&selection, page.after, page.fetch_size()).await?;
        let next_page_token =
            page.cut(&mut memories, |memory| memory.id, |memory| memory.body.size())?;
        Ok(ListMemoriesResponse {
            memories: convert::memories(memories, selection.now),
            next_page_token,
        })
    }

    pub(crate) async fn versions(
        &self,
        caller: Principal,
        request: ListMemoryVersionsRequest,
    ) -> Result<ListMemoryVersionsResponse> {
        let (id, now): (MemoryId, _) = (request.id.parse()?, time::now());
        let page = Page::new(request.page_size, &request.page_token, &id)?;
        let mut reader = self.store.read(&caller.tenant).await?;
        let current = reader.get(&caller, id, now).await?;
        let mut versions = Vec::new();
        // An earlier version may date from before it was shared, or hold what was edited out.
        if current.owner == caller.user {
            versions = reader
                .versions(&current, page.after.unwrap_or(current.version), page.fetch_size())
                .await?;
        }
        if page.after.is_none() {
            versions.insert(0, current);
        }
        let next_page_token =
            page.cut(&mut versions, |memory| memory.version, |memory| memory.body.size())?;
        Ok(ListMemoryVersionsResponse {
            versions: convert::memories(versions, now),
            next_page_token,
        })
    }
}

fn read_fragment(field: &str, text: &str) -> Result<Fragment> {
    limits::check_label(field, text).map(|()| Fragment::new(text))
}

//! Reading the log of runs, and undoing one.

use scrubjay_core::{
    Error, ErrorKind, Principal, Result, Role, RunId, TenantId, UserId, lifecycle::Run, limits,
    page::Page,
};
use scrubjay_proto::{
    convert::{self, timestamp},
    internal::{ApplyRequest, Change, change},
    reply,
    v1::{
        self, GetRunRequest, ListActionsRequest, ListActionsResponse, ListRunsRequest,
        ListRunsResponse, UndoRunRequest,
    },
};
use scrubjay_store::{Action, Durability, Reader};

use crate::Consolidator;

const UNDONE_AT_ONCE: i32 = 100;

impl Consolidator {
    pub(crate) async fn log(&self, tenant: &TenantId, run: &Run) -> Result<()> {
        let mut writer = self.store.write(tenant, Durability::Synced).await?;
        writer.save_run(run).await?;
        writer.commit().await.map(drop)
    }

    pub(crate) async fn get(&self, caller: Principal, request: GetRunRequest) -> Result<v1::Run> {
        self.describe(&caller, request.id.parse()?).await
    }

    pub(crate) async fn describe(&self, caller: &Principal, id: RunId) -> Result<v1::Run> {
        let mut reader = self.store.read(&caller.tenant).await?;
        let run = find(&mut reader, &caller.user, id).await?;
        let actions = reader.actions(&caller.user, id, None, limits::PAGE_SIZE).await?;
        let actions = actions.into_iter().map(to_wire).collect();
        Ok(v1::Run { actions, ..summary(&mut reader, caller, &run).await? })
    }

    pub(crate) async fn list(
        &self,
        caller: Principal,
        request: ListRunsRequest,
    ) -> Result<ListRunsResponse> {
        let page = Page::new(request.page_size, &request.page_token, &"runs")?;
        let mut reader = self.store.read(&caller.tenant).await?;
        let is_admin = caller.role == Role::Admin;
        let mut logged = reader.runs(&caller.user, is_admin, page.after, page.fetch_size()).await?;
        let next_page_token = page.cut(&mut logged, |run| run.id, |_| size_of::<Run>())?;
        let mut runs = Vec::new();
        for run in &logged {
            runs.push(summary(&mut reader, &caller, run).await?);
        }
        Ok(ListRunsResponse { runs, next_page_token })
    }

    pub(crate) async fn actions(
        &self,
        caller: Principal,
        request: ListActionsRequest,
    ) -> Result<ListActionsResponse> {
        let id = request.id.parse()?;
        let page = Page::new(request.page_size, &request.page_token, &id)?;
        let mut reader = self.store.read(&caller.tenant).await?;
        find(&mut reader, &caller.user, id).await?;
        let mut actions = reader.actions(&caller.user, id, page.after, page.fetch_size()).await?;
        let next_page_token =
            page.cut(&mut actions, |action| action.id, |_| size_of::<Action>())?;
        Ok(ListActionsResponse {
            actions: actions.into_iter().map(to_wire).collect(),
            next_page_token,
        })
    }

    pub(crate) async fn undo(&self, caller: Principal, request: UndoRunRequest) -> Result<v1::Run> {
        caller.require(Role::Writer)?;
        let (id, clients) = (request.id.parse()?, self.peers.acting_as(caller.clone()));
        while self.has_undoable(&caller, id).await? {
            let changes = vec![Change { action: Some(change::Action::Undo(UNDONE_AT_ONCE)) }];
            let request =
                ApplyRequest { changes, run_id: id.to_string(), ..ApplyRequest::default() };
            reply(clients.changes().apply(request).await)?;
        }
        self.describe(&caller, id).await
    }

    async fn has_undoable(&self, caller: &Principal, id: RunId) -> Result<bool> {
        let mut reader = self.store.read(&caller.tenant).await?;
        Ok(!reader.undoable_actions(&caller.user, id, 1).await?.is_empty())
    }
}

async fn find(reader: &mut Reader, user: &UserId, id: RunId) -> Result<Run> {
    reader
        .run(user, id)
        .await?
        .ok_or_else(|| Error::new(ErrorKind::NotFound, format!("no run has the id {id}")))
}

async fn summary(reader: &mut Reader, caller: &Principal, run: &Run) -> Result<v1::Run> {
    let purged = if caller.role == Role::Admin { run.purged } else { 0 };
    Ok(v1::Run { purged, ..convert::run(run, reader.tally(&caller.user, run.id).await?) })
}

fn to_wire(action: Action) -> v1::Action {
    v1::Action { undone_at: action.undone_at.map(timestamp), ..convert::action(action.deed) }
}

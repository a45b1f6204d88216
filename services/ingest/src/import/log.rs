//! Imported entries of the consolidation log.

use scrubjay_core::{Error, Result, RunId, lifecycle::Run};
use scrubjay_proto::{
    convert::{read_deed, read_time},
    v1::{ImportResult, ImportedAction},
};
use scrubjay_store::Action;
use uuid::Uuid;

use super::{Import, ids};

impl Import {
    pub(super) async fn take_action(&mut self, imported: ImportedAction) -> Result<ImportResult> {
        let given = imported.action.zip(read_time("created_at", imported.created_at)?);
        let Some((mut action, created_at)) = given.filter(|_| !imported.id.is_empty()) else {
            return Err(Error::invalid("id, action and created_at are required"));
        };
        let (caller, writer) = (&self.changes.caller, &mut self.changes.writer);
        let derive = |former_id: &str| ids::derive(caller, former_id, created_at);
        for id in [&mut action.memory_id, &mut action.other_id] {
            // A log outlives the memories that it names.
            *id = self.known.get(id).map_or_else(|| derive(id), |ours| ours.0).to_string();
        }
        let action = Action {
            id: derive(&imported.id),
            run: RunId(derive("")),
            owner: caller.user.clone(),
            deed: read_deed(action)?,
            before: None,
            created_at,
            undone_at: None,
        };
        let just_before = Uuid::from_u128(action.id.as_u128() - 1);
        let next = writer.actions(&caller.user, action.run, Some(just_before), 1).await?;
        if next.iter().any(|logged| logged.id == action.id) {
            return Ok(ImportResult::Present);
        }
        let run = Run {
            id: action.run,
            owner: Some(caller.user.clone()),
            started_at: created_at,
            finished_at: Some(created_at),
            reshapes: true,
            purged: 0,
        };
        writer.save_run(&run).await?;
        writer.log_actions(&[action]).await?;
        Ok(ImportResult::Added)
    }
}

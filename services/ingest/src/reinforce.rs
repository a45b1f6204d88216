//! Strengthening what was recalled, and what that is linked to.

use itertools::Itertools as _;
use scrubjay_core::{MemoryId, Moment, Principal, Result, time};
use scrubjay_proto::internal::{ReinforceRequest, ReinforceResponse};
use scrubjay_store::{Durability, Walk};

use crate::Ingest;

impl Ingest {
    /// It reads and writes as the tenant's only writer, so concurrent recalls lose nothing.
    /// A reader's recalls count too.
    pub(crate) async fn count_recalls(
        &self,
        caller: Principal,
        request: ReinforceRequest,
    ) -> Result<ReinforceResponse> {
        let ids: Vec<MemoryId> = request.recalls.keys().map(|id| id.parse()).try_collect()?;
        let mut writer = self.store.write(&caller.tenant, Durability::Repeatable).await?;
        let (settings, now) = (writer.settings(&caller.user).await?, time::now());
        let mut memories = writer.get_many(&caller, &ids, now).await?.into_values().collect_vec();
        for memory in &mut memories {
            let recalls = request.recalls.get(&memory.id.to_string()).copied().unwrap_or(1);
            memory.retention.recall_count = memory.retention.recall_count.saturating_add(recalls);
            // The caller's settings are no rule for a teammate's memory.
            if memory.owner == caller.user {
                memory.reinforce(&settings, now);
            } else {
                memory.retention.reinforced_at = Some(now);
            }
        }
        if request.spreads {
            let walk = Walk {
                caller: &caller,
                moment: Moment::present(now).with_history(),
                relations: &[],
                depth: settings.spreading_activation.max_depth,
            };
            let reached = writer.walk(&walk, memories.iter().map(|each| each.id).collect()).await?;
            for mut reached in reached.into_iter().filter(|each| each.memory.owner == caller.user) {
                reached.memory.activate(&settings, reached.depth, reached.tie.link.strength);
                memories.push(reached.memory);
            }
        }
        writer.save_retention(&memories.iter().collect_vec(), now).await?;
        _ = writer.commit().await?;
        Ok(ReinforceResponse {})
    }
}

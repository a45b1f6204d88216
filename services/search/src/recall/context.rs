//! The neighbours of hits in their threads.

use scrubjay_core::{Memory, Principal, Result, index::Scope, text::preview};
use scrubjay_proto::{convert, v1};

use crate::Search;

const NEIGHBOUR_CHARS: usize = 500;

/// What comes before a hit and what comes after it, each in the thread's order.
pub(super) type Context = (Vec<v1::Memory>, Vec<v1::Memory>);

impl Search {
    /// Up to `reach` on each side of each hit. The recall's filters do not apply to them.
    pub(super) async fn contexts(
        &self,
        caller: &Principal,
        scope: &Scope,
        hits: Vec<&Memory>,
        reach: u32,
    ) -> Result<Vec<Context>> {
        let mut contexts = Vec::new();
        if reach == 0 {
            return Ok(contexts);
        }
        let mut reader = self.store.read(&scope.tenant).await?;
        for hit in hits {
            let (mut before, mut after) = Context::default();
            if let Some(thread) = hit.named_thread_key() {
                let positions = hit.position.saturating_sub(reach)..=hit.position + reach;
                let mut neighbours =
                    reader.thread_part(caller, thread, positions, scope.moment.now).await?;
                neighbours.retain(|each| each.id != hit.id && each.held_at(&scope.moment));
                for mut neighbour in neighbours {
                    let side =
                        if neighbour.position < hit.position { &mut before } else { &mut after };
                    neighbour.body.content = preview(&neighbour.body.content, NEIGHBOUR_CHARS);
                    neighbour.body.metadata.clear();
                    side.push(convert::memory(neighbour, scope.moment.at()));
                }
            }
            contexts.push((before, after));
        }
        Ok(contexts)
    }
}

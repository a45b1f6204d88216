//! With each prompt: the few memories that bear on it.

use anyhow::Result;
use scrubjay_core::{ProjectId, text::preview};
use scrubjay_proto::{
    reply,
    v1::{Kind, Memory, RecallRequest},
};

use super::{checkout::Checkout, context, deadline::Deadline, event::Event, transcript};
use crate::connection::ClientArgs;

const MEMORIES: i32 = 5;
const MAX_TOKENS: usize = 800;
/// From this score a hit is more likely relevant than not.
const MIN_SCORE: f64 = 0.5;
/// What follows is mostly pasted, and would drown the request.
const QUERY_CHARS: usize = 2_000;
/// A shorter turn, such as "yes, go on", says nothing outside its conversation.
const TELLING_TURN_BYTES: usize = 24;

pub(super) async fn run(
    prompt: &str,
    event: &Event,
    project: Option<ProjectId>,
    client: &ClientArgs,
    deadline: Deadline,
) -> Result<()> {
    let prompt = transcript::own_words(prompt);
    if prompt.is_empty() {
        return Ok(());
    }
    let recalling = async {
        let (checkout, clients) = tokio::try_join!(Checkout::of(event, project), client.connect())?;
        let request = RecallRequest {
            query: preview(&prompt, QUERY_CHARS),
            project: checkout.project.to_string(),
            limit: MEMORIES,
            min_score: MIN_SCORE,
            ..RecallRequest::default()
        };
        Ok((checkout, reply(clients.search().recall(request).await)?.hits))
    };
    let (checkout, hits) = deadline.bound("recalling", recalling).await?;
    let found = hits.into_iter().filter_map(|hit| hit.memory);
    let found = found.filter(|memory| adds_to(&prompt, memory));
    let found = Vec::from_iter(found.map(|memory| ("Memories that may bear on this", memory)));
    if found.is_empty() {
        return Ok(());
    }
    let found = context::memories(found, MAX_TOKENS, &checkout, deadline).await;
    context::print("UserPromptSubmit", &[found], None)
}

/// The best match for a prompt is the same prompt in a saved conversation.
fn adds_to(prompt: &str, memory: &Memory) -> bool {
    memory.kind() != Kind::Message
        || (memory.content.len() >= TELLING_TURN_BYTES && memory.content != prompt)
}

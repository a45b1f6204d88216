//! The text that a hook adds to the agent's context.

use anyhow::Result;
use itertools::Itertools as _;
use scrubjay_core::text::{CAUTION, fit_to_budget, preview};
use scrubjay_gateway::Card;
use scrubjay_proto::v1::Memory;
use serde_json::json;

use super::{checkout::Checkout, deadline::Deadline, staleness};
use crate::output;

/// Encloses all of it, so that it is known again in a transcript.
pub(super) const TAG: &str = "scrubjay-memory";
const MEMORY_CHARS: usize = 600;

/// Memories under their headings, one quoted line each, for as many as fit.
pub(super) async fn memories(
    mut listed: Vec<(&'static str, Memory)>,
    max_tokens: usize,
    checkout: &Checkout,
    deadline: Deadline,
) -> String {
    for (_, memory) in &mut listed {
        memory.content = preview(&memory.content, MEMORY_CHARS);
    }
    let memories = listed.iter().map(|(_, memory)| memory).collect_vec();
    let warnings = staleness::warnings(&memories, checkout, deadline).await;
    let cards = listed.iter().zip(warnings);
    let cards = cards.map(|((heading, memory), warning)| Card::new(heading, memory).warn(warning));
    let (cards, cut) = fit_to_budget(cards.collect(), max_tokens, render, Card::shortened);
    render(&cards, cut)
}

fn render(cards: &[Card], cut: bool) -> String {
    let sections = cards.chunk_by(|left, right| left.section == right.section).map(|cards| {
        format!("{}:\n{}", cards[0].section, cards.iter().map(Card::line).format("\n"))
    });
    let rest = cut.then(|| "There is more, which the recall tool finds.".to_owned());
    inert(&sections.chain(rest).join("\n"))
}

/// Keeps stored text from closing our tag, or the one that Claude Code puts around it.
pub(super) fn inert(text: &str) -> String {
    text.replace("</", r"<\/")
}

/// Answers the event of this name. The user, and not the agent, is shown `notice`.
pub(super) fn print(event: &str, parts: &[String], notice: Option<String>) -> Result<()> {
    let parts = parts.iter().filter(|part| !part.is_empty()).format("\n");
    let context = format!("<{TAG}>\n{CAUTION}\n{parts}\n</{TAG}>");
    let mut answer =
        json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}});
    if let Some(notice) = notice {
        answer["systemMessage"] = notice.into();
    }
    output::json(&answer.to_string())
}

//! Fits a whole tool result, text and data together, into a number of tokens.

use rmcp::model::CallToolResult;
use scrubjay_core::{
    Result,
    limits::{self, MIN_TOKEN_BUDGET},
    text::fit_to_budget,
};
use scrubjay_proto::json;
use serde_json::{Value, json};

use super::{
    card::Card,
    tool::{Arguments, Reply},
};

/// Ends the text of a reply that lost something.
pub(super) const CUT: &str = "Cut to fit max_tokens.";

pub(super) struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(2_000)
    }
}

impl Budget {
    pub(super) const NAME: &str = "max_tokens";

    pub(super) fn property() -> Value {
        json!({"type": "integer", "description": format!("Default {}", Self::default().0)})
    }

    pub(super) fn take(arguments: &mut Arguments) -> Result<Self> {
        let Some(given) = arguments.take(Self::NAME) else { return Ok(Self::default()) };
        match given.as_f64() {
            None => Err(json::mismatch("an integer", &given).at(Self::NAME)),
            Some(0.0) => Ok(Self::default()),
            Some(tokens) if tokens >= MIN_TOKEN_BUDGET as f64 => Ok(Self(tokens as usize)),
            Some(_) => {
                let message =
                    format!("max_tokens is {given}, and must be at least {MIN_TOKEN_BUDGET}");
                Err(limits::exceeded(message))
            }
        }
    }

    /// Renders as many of the first cards as fit. `render` is told whether anything was cut.
    pub(super) fn fit(
        &self,
        mut cards: Vec<Card>,
        render: impl Fn(&[Card], bool) -> Reply,
    ) -> Reply {
        let attempt = |cards: Vec<Card>, cut_before: bool| {
            let serialised =
                |cards: &[Card], cut: bool| serialise(render(cards, cut || cut_before));
            let (kept, cut) = fit_to_budget(cards, self.0, serialised, Card::shortened);
            (kept, cut || cut_before)
        };
        let (mut kept, mut cut) = attempt(cards.clone(), false);
        // One memory's metadata is worth less than the memories that it would crowd out.
        if cut && cards.iter_mut().map(Card::drop_metadata).filter(|&had| had).count() > 0 {
            (kept, cut) = attempt(cards.clone(), true);
        }
        // So are neighbours, and those of the last hits go first.
        let are_whole = |kept: &[Card], all: &[Card]| {
            kept.iter().map(Card::as_memory).eq(all.iter().map(Card::as_memory))
        };
        while !are_whole(&kept, &cards) && cards.iter_mut().rev().any(Card::drop_context) {
            (kept, cut) = attempt(cards.clone(), true);
        }
        render(&kept, cut)
    }

    /// The same for items that cannot be shortened.
    pub(super) fn fit_whole<Item: Clone>(
        &self,
        items: Vec<Item>,
        render: impl Fn(&[Item], bool) -> Reply,
    ) -> Reply {
        let serialised = |items: &[Item], cut| serialise(render(items, cut));
        let (kept, cut) = fit_to_budget(items, self.0, serialised, |item, _| item.clone());
        render(&kept, cut)
    }
}

fn serialise(reply: Reply) -> String {
    json!(CallToolResult::from(reply)).to_string()
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
    use scrubjay_core::{MemoryId, text::estimate_tokens, time};
    use scrubjay_proto::{convert, v1};

    use super::*;
    use crate::mcp::recall;

    fn card((words, metadata_words): (usize, usize)) -> Card {
        let memory = v1::Memory {
            id: MemoryId::generate().to_string(),
            owner: "ilse".into(),
            content: "kiln \"4\" ".repeat(words),
            metadata: [("notes".into(), "glaze ".repeat(metadata_words))].into(),
            occurred_at: Some(convert::timestamp(time::now())),
            ..Default::default()
        };
        Card::of_hit(v1::Hit { memory: Some(memory), score: 0.5, ..Default::default() })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 32,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_whole_result_fits_and_says_when_it_was_cut(
            sizes in vec((1..200_usize, 0..600_usize), 1..5),
            tokens in 300..4_000_usize,
        ) {
            let cards = Vec::from_iter(sizes.into_iter().map(card));
            let render = |cards: &[Card], cut| recall::render(cards, cut, &Default::default());
            let whole = render(&cards, false);
            let reply = Budget(tokens).fit(cards, render);

            let cut = reply.data["hits"] != whole.data["hits"];
            prop_assert_eq!(&reply.data["truncated"], cut);
            prop_assert_eq!(reply.text.ends_with(CUT), cut);
            prop_assert!(reply.data["hits"][0]["memory"]["content"].is_string());
            let serialised = json!(CallToolResult::from(reply)).to_string();
            prop_assert!(estimate_tokens(&serialised) <= tokens);
        }
    }
}

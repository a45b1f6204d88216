//! The `recall` tool.

use itertools::Itertools as _;
use scrubjay_core::Result;
use scrubjay_proto::{
    reply,
    v1::{Degradation, RecallRequest},
};
use scrubjay_runtime::Clients;
use serde_json::{Value, json};

use super::{
    budget::{Budget, CUT},
    card::{CAUTION, Card},
    tool::{Arguments, Effect, Parameters, Reply, Tool},
};

const DOUBT: &str = "Low confidence: these are only the nearest, and the answer may not be stored.";

pub(super) fn tool() -> Tool {
    Tool {
        name: "recall",
        description: "Search your own and your team's memories by meaning and keyword, best first.",
        effect: Effect::Reads,
        parameters: Parameters::default()
            .fields::<RecallRequest>(&[
                ("query", "A question or keywords"),
                ("limit", "Default 10"),
                ("project", "This project and memories with none"),
                ("kinds", ""),
                ("tags", "Must have all"),
                ("visibility", ""),
                ("since", "RFC 3339"),
                ("until", "RFC 3339"),
                ("as_of", "What was true then"),
                ("known_at", "What had been stored by then"),
                ("history", "Include superseded memories"),
                ("context", "Neighbouring messages on each side of a hit, up to 5"),
                ("min_score", "0 to 1; 0.5 keeps only likely hits"),
            ])
            .with(Budget::NAME, Budget::property())
            .require("query"),
        run: |clients, arguments| Box::pin(run(clients, arguments)),
    }
}

async fn run(clients: Clients, mut arguments: Arguments) -> Result<Reply> {
    let budget = Budget::take(&mut arguments)?;
    let (cards, caveats) = search(clients, arguments).await?;
    Ok(budget.fit(cards, |cards, cut| render(cards, cut, &caveats)))
}

/// Reasons to doubt a recall's hits.
#[derive(Default)]
pub(super) struct Caveats {
    lacking: Vec<Degradation>,
    low_confidence: bool,
}

pub(super) async fn search(clients: Clients, arguments: Arguments) -> Result<(Vec<Card>, Caveats)> {
    let request: RecallRequest = arguments.into_request()?;
    let found = reply(clients.search().recall(request).await)?;
    let caveats = Caveats {
        lacking: found.degraded_reasons().collect(),
        low_confidence: found.low_confidence,
    };
    Ok((found.hits.into_iter().map(Card::of_hit).collect(), caveats))
}

pub(super) fn render(cards: &[Card], cut: bool, caveats: &Caveats) -> Reply {
    let Caveats { lacking, low_confidence } = caveats;
    let opening = match cards {
        [] if cut => None,
        [] => Some("No memory matches."),
        _ => Some(CAUTION),
    };
    let doubt = (*low_confidence && !cards.is_empty()).then_some(DOUBT);
    let notices =
        doubt.into_iter().chain(lacking.iter().copied().map(notice)).chain(cut.then_some(CUT));
    let lines = opening.map(str::to_owned).into_iter().chain(cards.iter().flat_map(Card::lines));
    Reply {
        text: lines.chain(notices.map(str::to_owned)).join("\n"),
        data: json!({
            "hits": Value::from_iter(cards.iter().map(Card::as_hit)),
            "truncated": cut,
            "degraded": !lacking.is_empty(),
            "low_confidence": low_confidence,
        }),
    }
}

fn notice(lacking: Degradation) -> &'static str {
    match lacking {
        Degradation::Embedder => "Only keywords were matched.",
        Degradation::Index => "Only the newest memories were searched.",
        Degradation::Backlog => "Some memories are not fully indexed yet.",
        Degradation::Graph => "New memories are not being linked just now.",
        Degradation::Reranker => "The hits were not reranked.",
        Degradation::Unspecified => "Some memories may have been missed.",
    }
}

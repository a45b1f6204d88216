//! The `brief` tool.

use itertools::Itertools as _;
use scrubjay_core::Result;
use scrubjay_proto::{
    reply,
    v1::{Briefing, GetBriefRequest, GetBriefResponse, Memory},
};
use scrubjay_runtime::Clients;
use serde_json::json;

use super::{
    budget::{Budget, CUT},
    card::{CAUTION, Card},
    tool::{Arguments, Effect, Parameters, Reply, Tool},
};

/// The last is the first to be cut.
const SECTIONS: [&str; 5] = ["pinned", "commitments", "today", "decisions", "recent"];

pub(super) fn tool() -> Tool {
    Tool {
        name: "brief",
        description: "What to know when starting on a project or a day: pinned memories, \
            open commitments, today's events, decisions and the latest facts.",
        effect: Effect::Reads,
        parameters: Parameters::default()
            .fields::<GetBriefRequest>(&[("project", ""), ("limit", "Per section")])
            .with(Budget::NAME, Budget::property()),
        run: |clients, arguments| Box::pin(run(clients, arguments)),
    }
}

async fn run(clients: Clients, mut arguments: Arguments) -> Result<Reply> {
    let budget = Budget::take(&mut arguments)?;
    let request: GetBriefRequest = arguments.into_request()?;
    let brief = reply(clients.search().get_brief(request).await)?;
    let cards = brief_sections(brief).into_iter().map(|(name, memory)| Card::new(name, &memory));
    Ok(budget.fit(cards.collect(), render))
}

/// Each memory of a brief once, with the name of its section, the most pressing first.
pub fn brief_sections(brief: GetBriefResponse) -> Vec<(&'static str, Memory)> {
    let Briefing { decisions, meetings, commitments, insights, reflections, .. } =
        brief.today.unwrap_or_default();
    let today = [decisions, meetings, commitments, insights, reflections].concat();
    let lists = [brief.pinned, brief.commitments, today, brief.decisions, brief.recent];
    SECTIONS
        .into_iter()
        .zip(lists)
        .flat_map(|(section, list)| list.into_iter().map(move |memory| (section, memory)))
        .unique_by(|(_, memory)| memory.id.clone())
        .collect()
}

fn render(cards: &[Card], cut: bool) -> Reply {
    let mut lines = match cards {
        [] if cut => Vec::new(),
        [] => vec!["There is nothing to brief you on yet.".to_owned()],
        _ => vec![CAUTION.to_owned()],
    };
    let mut data = json!({});
    for section in SECTIONS {
        let members = Vec::from_iter(cards.iter().filter(|card| card.section == section));
        lines.extend(members.first().map(|_| format!("{section}:")));
        lines.extend(members.iter().map(|card| card.line()));
        data[section] = members.iter().map(|card| card.as_memory()).collect();
    }
    lines.extend(cut.then(|| CUT.to_owned()));
    data["truncated"] = cut.into();
    Reply { text: lines.join("\n"), data }
}

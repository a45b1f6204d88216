//! The `explore` tool.

use itertools::Itertools as _;
use scrubjay_core::Result;
use scrubjay_proto::{
    reply,
    v1::{Conflict, Entity, ExploreRequest, ExploreResponse, Fact, Neighbour},
};
use scrubjay_runtime::Clients;
use serde_json::{Value, json};

use super::{
    budget::{Budget, CUT},
    card::{CAUTION, Card, day, quote},
    tool::{Arguments, Effect, Parameters, Reply, Tool},
};

pub(super) fn tool() -> Tool {
    Tool {
        name: "explore",
        description: "Facts, neighbours, history and sources of an entity (a person, project or thing) or of a memory.",
        effect: Effect::Reads,
        parameters: Parameters::default()
            .fields::<ExploreRequest>(&[
                ("entity", "Its name"),
                ("id", "A memory's"),
                ("depth", "Hops, up to 3"),
                ("limit", ""),
                ("project", ""),
                ("as_of", ""),
                ("known_at", ""),
                ("history", ""),
            ])
            .with(Budget::NAME, Budget::property()),
        run: |clients, arguments| Box::pin(run(clients, arguments)),
    }
}

/// One line of the reply, in the list `section`.
#[derive(Clone)]
struct Item {
    section: &'static str,
    line: String,
    data: Value,
}

async fn run(clients: Clients, mut arguments: Arguments) -> Result<Reply> {
    let budget = Budget::take(&mut arguments)?;
    let request: ExploreRequest = arguments.into_request()?;
    let found = reply(clients.graph().explore(request).await)?;
    let has_more = found.truncated;
    Ok(budget.fit_whole(items(found), |items, cut| render(items, cut, has_more)))
}

/// The sections take turns, so that a budget cuts each of them short and drops none.
fn items(found: ExploreResponse) -> Vec<Item> {
    let ExploreResponse {
        entity,
        memory,
        neighbours,
        facts,
        memories,
        insights,
        documentation,
        history,
        sources,
        conflicts,
        ..
    } = found;
    let cards = |section, memories: Vec<_>| {
        let item = |card: Card| Item { section, line: card.line(), data: card.as_memory() };
        memories.iter().map(|memory| item(Card::new(section, memory))).collect_vec()
    };
    let sections = [
        entity.iter().map(of_entity).collect(),
        cards("memory", Vec::from_iter(memory)),
        facts.iter().map(of_fact).collect(),
        conflicts.iter().filter_map(of_conflict).collect(),
        cards("insights", insights),
        cards("documentation", documentation),
        cards("memories", memories),
        cards("history", history),
        cards("sources", sources),
        neighbours.iter().map(of_neighbour).collect(),
    ];
    let numbered = sections.into_iter().flat_map(|items| items.into_iter().enumerate());
    numbered.sorted_by_key(|&(turn, _)| turn).map(|(_, item)| item).collect()
}

fn render(items: &[Item], cut: bool, has_more: bool) -> Reply {
    let (mut lines, mut data) = (vec![CAUTION.to_owned()], json!({"truncated": cut || has_more}));
    for section in items.iter().map(|item| item.section).unique() {
        let own = items.iter().filter(|item| item.section == section);
        lines.push(format!("{section}:"));
        lines.extend(own.clone().map(|item| item.line.clone()));
        let mut values = own.map(|item| item.data.clone());
        data[section] = if ["entity", "memory"].contains(&section) {
            values.next().into()
        } else {
            values.collect()
        };
    }
    lines.extend(has_more.then(|| "There is more: raise limit.".to_owned()));
    lines.extend(cut.then(|| CUT.to_owned()));
    Reply { text: lines.join("\n"), data }
}

fn of_entity(Entity { name, r#type, aliases, mentions, .. }: &Entity) -> Item {
    let others = aliases.iter().map(|alias| format!(", also {}", quote(alias))).join("");
    Item {
        section: "entity",
        line: format!("- {} ({}{others}, mentions {mentions})", quote(name), quote(r#type)),
        data: json!({"name": name, "type": r#type, "aliases": aliases, "mentions": mentions}),
    }
}

fn of_fact(fact: &Fact) -> Item {
    let Fact { subject, relation, object, sources, .. } = fact;
    let [from, to] = [fact.valid_from, fact.valid_to].map(|time| time.map(|time| time.to_string()));
    let until = to.as_deref().map(|time| format!(" to {}", day(time))).unwrap_or_default();
    let authors = sources.iter().map(|source| &source.owner).unique().join(" ");
    let ids = sources.iter().map(|source| &source.memory_id).collect_vec();
    let (said, since) = (
        quote(&format!("{subject} {relation} {object}")),
        day(from.as_deref().unwrap_or_default()),
    );
    Item {
        section: "facts",
        line: format!("- {} (from {since}{until}, by {authors}): {said}", ids.iter().join(" ")),
        data: json!({"subject": subject, "relation": relation, "object": object, "valid_from": from, "valid_to": to, "sources": ids}),
    }
}

fn of_conflict(Conflict { older, newer, .. }: &Conflict) -> Option<Item> {
    let (older, newer) = (&older.as_ref()?.id, &newer.as_ref()?.id);
    let line = format!("- {newer} may contradict the older {older}");
    Some(Item { section: "conflicts", line, data: json!({"older_id": older, "newer_id": newer}) })
}

fn of_neighbour(Neighbour { name, r#type, depth, via, .. }: &Neighbour) -> Item {
    let through = if *depth > 1 { format!(", through {}", quote(via)) } else { String::new() };
    Item {
        section: "neighbours",
        line: format!("- {} ({}{through})", quote(name), quote(r#type)),
        data: json!({"name": name, "type": r#type, "depth": depth, "via": via}),
    }
}

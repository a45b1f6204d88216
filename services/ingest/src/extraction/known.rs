//! What the model is told besides a window. However much is stored, this stays within one size.

use std::{cmp::Reverse, collections::HashSet};

use itertools::Itertools as _;
use scrubjay_core::{
    Body, Filter, Kind, Memory, Moment, Principal, ProjectFilter, Result, State, Visibility,
    graph::Entity,
    text::{estimate_tokens, preview, query_terms, without_recalled},
    time,
};
use scrubjay_store::{Lens, Reader, Selection, Store};

use super::{
    order::Placement,
    window::{Window, is_said},
};

const ENTITIES_LOOKED_UP: usize = 16;
const MEMORIES_PER_ENTITY: usize = 16;
const NEWEST_FACTS: usize = 100;
const FACT_TOKENS: usize = 700;
/// What a fact or a name costs besides its text.
const ITEM_TOKENS: usize = 10;
const NAME_TOKENS: usize = 250;
const EARLIER_MESSAGES: u32 = 3;
const EARLIER_CHARS: usize = 200;

pub(super) struct Known {
    /// Stored facts that the window may repeat or update.
    pub(super) facts: Vec<Memory>,
    /// The entities of those facts, so that the model calls them the same.
    pub(super) names: Vec<String>,
    /// The messages just before the window, for its pronouns.
    pub(super) earlier: Vec<String>,
}

impl Known {
    pub(super) async fn around(
        store: &Store,
        caller: &Principal,
        window: &Window,
        placement: Placement,
    ) -> Result<Self> {
        let (mut reader, first) = (store.read(&caller.tenant).await?, window.first());
        let project = ProjectFilter::around(first.body.project.clone());
        let lens = Lens { caller: caller.clone(), moment: Moment::present(time::now()), project };
        let text = window.lines.iter().map(|line| &line.text).join("\n");
        let mut facts = candidates(&mut reader, &lens, &text).await?;
        // Text can talk a model into copying what it is shown, so a shared fact sees nothing private.
        let may_share = placement.may_share(&first.body);
        let may_show = |body: &Body| !may_share || body.visibility == Visibility::Shared;
        facts.retain(|fact| may_show(&fact.body));

        let terms = HashSet::<_>::from_iter(query_terms(&text));
        let in_common = |fact: &Memory| {
            query_terms(&fact.body.content).iter().filter(|term| terms.contains(term)).count()
        };
        facts.sort_by_cached_key(|fact| Reverse((in_common(fact), fact.id)));
        let facts = within(FACT_TOKENS, facts, |fact| &fact.body.content);
        let mentions = reader.mentions_in(&facts.iter().map(|fact| fact.id).collect_vec()).await?;
        let names =
            mentions.into_iter().unique_by(|each| each.entity.clone()).map(|each| each.name);

        let mut earlier = Vec::new();
        if let Some((thread, last)) = first.named_thread_key().zip(first.position.checked_sub(1)) {
            let positions = first.position.saturating_sub(EARLIER_MESSAGES)..=last;
            let messages = reader.thread_part(caller, thread, positions, lens.moment.now).await?;
            let bodies = messages
                .iter()
                .map(|message| &message.body)
                .filter(|body| is_said(body) && may_show(body));
            earlier.extend(
                bodies.map(|body| preview(&without_recalled(&body.content), EARLIER_CHARS)),
            );
        }
        Ok(Self { facts, names: within(NAME_TOKENS, names, |name| name), earlier })
    }
}

/// Current claims that name what the text names, and the newest ones.
async fn candidates(reader: &mut Reader, lens: &Lens, text: &str) -> Result<Vec<Memory>> {
    let Lens { caller, moment, project } = lens;
    let as_message = Body { kind: Kind::Message, ..Body::new(text, moment.now) };
    let named = scrubjay_prose::statements(&as_message, &caller.user).entities;
    let keys = named.iter().map(Entity::key).take(ENTITIES_LOOKED_UP).collect_vec();
    let mentions = reader.mentions_of(lens, &keys, MEMORIES_PER_ENTITY).await?;
    let ids = mentions.iter().map(|mention| mention.memory_id).collect_vec();
    let mut found = reader.get_many(caller, &ids, moment.now).await?;

    let newest = Selection {
        filter: Filter {
            project: project.clone(),
            kinds: vec![Kind::Fact, Kind::Decision],
            ..Filter::default()
        },
        states: vec![State::Active],
        only_holding: true,
        ..Selection::all(caller, moment.now)
    };
    found.extend(
        reader.list(&newest, None, NEWEST_FACTS).await?.into_iter().map(|fact| (fact.id, fact)),
    );
    let is_brief =
        |body: &Body| body.kind.is_claim() && estimate_tokens(&body.content) <= FACT_TOKENS / 4;
    Ok(found.into_values().filter(|memory| is_brief(&memory.body)).collect())
}

/// The first items whose texts fit in `tokens`.
fn within<Item>(
    mut tokens: usize,
    items: impl IntoIterator<Item = Item>,
    text: fn(&Item) -> &String,
) -> Vec<Item> {
    let fits = |item: &Item| {
        let left = tokens.checked_sub(ITEM_TOKENS + estimate_tokens(text(item)));
        left.inspect(|&left| tokens = left).is_some()
    };
    items.into_iter().take_while(fits).collect()
}

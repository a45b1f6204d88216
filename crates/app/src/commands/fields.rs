//! Flags that several commands share, read straight into their form on the wire.

use std::{collections::BTreeMap, fmt::Debug};

use clap::builder::{PossibleValuesParser, StringValueParser, TypedValueParser};
use prost_types::Timestamp;
use scrubjay_core::{Kind, ProjectId, Result, Role, Visibility, lifecycle::MemoryType, time};
use scrubjay_proto::{
    convert::{self, Enumeration},
    v1::FacetFilter,
};

use crate::render;

/// An empty value is refused: on the wire it means "no filter", so an unset shell variable would
/// widen what `forget` erases.
#[derive(Debug, clap::Args)]
#[group(id = "filters")]
#[command(next_help_heading = "Filters")]
pub(super) struct Filters {
    /// Only this project (recall adds memories that have none)
    #[arg(long, short)]
    project: Option<ProjectId>,
    /// Only these kinds
    #[arg(long = "kind", short, value_name = "KIND", value_delimiter = ',', value_parser = choice::<Kind>())]
    kinds: Vec<i32>,
    /// Only memories with this tag; repeat to require several
    #[arg(long = "tag", short, value_name = "TAG", value_parser = label())]
    tags: Vec<String>,
    /// Only this memory type
    #[arg(long = "type", value_name = "TYPE")]
    memory_type: Option<MemoryType>,
    /// Only private, or only shared, memories
    #[arg(long, value_parser = choice::<Visibility>())]
    visibility: Option<i32>,
    /// Only what occurred at or after this time, such as 2026-05-01 or 2026-05-01T16:00Z
    #[arg(long, value_name = "TIME", value_parser = timestamp)]
    since: Option<Timestamp>,
    /// Only what occurred at or before this time
    #[arg(long, value_name = "TIME", value_parser = timestamp)]
    until: Option<Timestamp>,
}

/// Lets each request that has the filter fields start from [`Filters`].
macro_rules! filtered {
    ($($request:ident),+) => {$(
        impl From<Filters> for scrubjay_proto::v1::$request {
            fn from(filters: Filters) -> Self {
                Self {
                    project: or_empty(filters.project),
                    kinds: filters.kinds,
                    tags: filters.tags,
                    facets: filters.memory_type.map(|memory_type| FacetFilter {
                        memory_types: vec![memory_type.to_string()],
                        ..FacetFilter::default()
                    }),
                    visibility: filters.visibility.unwrap_or_default(),
                    since: filters.since,
                    until: filters.until,
                    ..Self::default()
                }
            }
        }
    )+};
}

filtered!(RecallRequest, RecallByUseRequest, ListMemoriesRequest, ForgetMemoriesRequest);

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Time")]
pub(super) struct When {
    /// What was true at this time
    #[arg(long, value_name = "TIME", value_parser = timestamp)]
    pub(super) as_of: Option<Timestamp>,
    /// What had been recorded by this time
    #[arg(long, value_name = "TIME", value_parser = timestamp)]
    pub(super) known_at: Option<Timestamp>,
    /// Include what was superseded or no longer holds
    #[arg(long)]
    pub(super) history: bool,
}

/// The part of the graph to look at.
#[derive(Debug, clap::Args)]
pub(super) struct Lens {
    /// Only this project and memories with none
    #[arg(long, short)]
    project: Option<ProjectId>,
    #[command(flatten)]
    when: When,
}

/// Lets each request of the graph start from a [`Lens`].
macro_rules! lensed {
    ($($request:ident),+) => {$(
        impl From<Lens> for scrubjay_proto::v1::$request {
            fn from(Lens { project, when: When { as_of, known_at, history } }: Lens) -> Self {
                Self { project: or_empty(project), as_of, known_at, history, ..Self::default() }
            }
        }
    )+};
}

lensed!(ExploreRequest, ListEntitiesRequest, ListFactsRequest, ListCommunitiesRequest);

pub(super) fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

pub(super) fn timestamp(text: &str) -> Result<Timestamp> {
    time::parse(text).map(convert::timestamp)
}

pub(super) fn label() -> impl TypedValueParser<Value = String> {
    StringValueParser::new()
        .try_map(|label| if label.trim().is_empty() { Err("it is blank") } else { Ok(label) })
}

/// A count, in which Protobuf would take zero for "not given".
pub(super) fn positive() -> impl TypedValueParser<Value = i32> {
    clap::value_parser!(i32).range(1..)
}

/// One of an enumeration's values, by the name that REST gives it.
pub(super) fn choice<Choice: Enumeration + Debug>() -> impl TypedValueParser<Value = i32> {
    // The API numbers every enumeration from 1, without gaps.
    let name = |number| Some((render::word(Choice::read("", number).ok()??), number));
    let numbers: BTreeMap<String, i32> = (1..).map_while(name).collect();
    PossibleValuesParser::new(numbers.keys().cloned()).map(move |name| numbers[&name])
}

pub(super) fn role() -> impl TypedValueParser<Value = Role> {
    PossibleValuesParser::new(<Role as strum::VariantNames>::VARIANTS).try_map(|role| role.parse())
}

//! The fields that several requests share: which memories, and at what time.

use prost_types::Timestamp;
use scrubjay_core::{
    Error, Facet, Filter, Kind, Moment, ProjectFilter, Result, Visibility, limits, time,
};

use super::{Enumeration as _, read_optional, read_tags, read_time};
use crate::v1;

pub fn read_moment(
    as_of: Option<Timestamp>,
    known_at: Option<Timestamp>,
    history: bool,
) -> Result<Moment> {
    let (as_of, known_at) = (read_time("as_of", as_of)?, read_time("known_at", known_at)?);
    Ok(Moment { now: time::now(), as_of, known_at, history })
}

fn read_span(
    since: Option<Timestamp>,
    until: Option<Timestamp>,
) -> Result<(Option<jiff::Timestamp>, Option<jiff::Timestamp>)> {
    let (since, until) = (read_time("since", since)?, read_time("until", until)?);
    if since.zip(until).is_some_and(|(since, until)| until < since) {
        return Err(Error::invalid("until is before since").because("invalid_time"));
    }
    Ok((since, until))
}

macro_rules! filter_of {
    ($request:ty, $project:path) => {
        impl TryFrom<&$request> for Filter {
            type Error = Error;

            fn try_from(request: &$request) -> Result<Self> {
                let project = read_optional("project", &request.project)?;
                let (since, until) = read_span(request.since, request.until)?;
                Ok(Self {
                    project: project.map_or(ProjectFilter::Any, $project),
                    kinds: Kind::read_all("kinds", &request.kinds)?,
                    labels: read_labels(&request.tags, request.facets.as_ref(), request.scope)?,
                    visibility: Visibility::read("visibility", request.visibility)?,
                    since,
                    until,
                })
            }
        }
    };
}

filter_of!(v1::RecallRequest, ProjectFilter::OrUnfiled);
filter_of!(v1::RecallByUseRequest, ProjectFilter::OrUnfiled);
filter_of!(v1::ListMemoriesRequest, ProjectFilter::Exactly);
filter_of!(v1::ForgetMemoriesRequest, ProjectFilter::Exactly);

impl TryFrom<&v1::GetMapRequest> for Filter {
    type Error = Error;

    fn try_from(request: &v1::GetMapRequest) -> Result<Self> {
        let project = read_optional("project", &request.project)?;
        let (since, until) = read_span(request.since, request.until)?;
        let kinds = Kind::read_all("kinds", &request.kinds)?;
        Ok(Self {
            project: project.map_or(ProjectFilter::Any, ProjectFilter::Exactly),
            kinds: if kinds.is_empty() { Kind::records() } else { kinds },
            since,
            until,
            ..Self::default()
        })
    }
}

impl TryFrom<&v1::GetBriefingRequest> for Filter {
    type Error = Error;

    fn try_from(request: &v1::GetBriefingRequest) -> Result<Self> {
        Ok(Self {
            project: ProjectFilter::around(read_optional("project", &request.project)?),
            labels: read_labels(&[], None, request.scope)?,
            ..Self::default()
        })
    }
}

fn read_labels(
    tags: &[String],
    facets: Option<&v1::FacetFilter>,
    scope: i32,
) -> Result<Vec<Vec<String>>> {
    let mut groups = Vec::from_iter(read_tags(tags)?.into_iter().map(|tag| vec![tag]));
    for (facet, values) in facets.into_iter().flat_map(wanted).filter(|(_, list)| !list.is_empty())
    {
        limits::check("a list of facets", values.len(), limits::TAGS, "entries")?;
        let label =
            |value: &String| limits::check_label("a facet", value).map(|()| facet.label(value));
        groups.push(values.iter().map(label).collect::<Result<_>>()?);
    }
    let scope = match v1::Scope::try_from(scope) {
        Ok(v1::Scope::Unspecified) => None,
        Ok(v1::Scope::Global) => Some(Facet::GLOBAL),
        Ok(v1::Scope::Project) => Some(Facet::PROJECT),
        Err(_) => return Err(Error::invalid(format!("scope has no value numbered {scope}"))),
    };
    groups.extend(scope.map(|scope| vec![Facet::Scope.label(scope)]));
    Ok(groups)
}

fn wanted(filter: &v1::FacetFilter) -> [(Facet, &Vec<String>); 8] {
    [
        (Facet::Category, &filter.categories),
        (Facet::Domain, &filter.domains),
        (Facet::MemoryType, &filter.memory_types),
        (Facet::Frame, &filter.frames),
        (Facet::TopicType, &filter.topic_types),
        (Facet::Observation, &filter.observations),
        (Facet::Concepts, &filter.concepts),
        (Facet::KnowledgeBase, &filter.knowledge_bases),
    ]
}

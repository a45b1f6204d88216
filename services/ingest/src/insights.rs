//! Storing a text as insights.

mod model;

use itertools::Itertools as _;
use scrubjay_core::{
    Body, Kind, Principal, Result, Role, Visibility,
    graph::{Statements, subjects::Subject},
    limits, time,
};
use scrubjay_prose::Lesson;
use scrubjay_proto::{
    convert::{self, Enumeration as _, read_optional, read_tags},
    v1::{CreateInsightsRequest, CreateInsightsResponse, GitContext},
};
use scrubjay_runtime::blocking;

use crate::{Ingest, create::Write};

impl Ingest {
    pub(crate) async fn store_insights(
        &self,
        caller: Principal,
        request: CreateInsightsRequest,
    ) -> Result<CreateInsightsResponse> {
        caller.require(Role::Writer)?;
        limits::check_text("text", &request.text, limits::CONTENT_CHARS)?;
        let (common, given) = read(&caller, &request)?;
        let (mut reply, text) = (CreateInsightsResponse::default(), request.text);
        let answered = match self.extractor.as_ref().filter(|_| !text.trim().is_empty()) {
            Some(extractor) => {
                let lessons = extractor.lessons(&self.store, &caller.tenant, &text).await;
                lessons.map_err(|error| reply.fallback_reason = error.message).ok()
            }
            None => None,
        };
        let by_rule = move || {
            Lesson::all_in(&text).into_iter().map(|lesson| (lesson, String::new())).collect()
        };
        let lessons = match answered {
            Some(lessons) => lessons,
            None => blocking(by_rule).await?,
        };
        let body = |(lesson, original): (Lesson, String)| {
            let mut body = Body { confidence: lesson.confidence(), ..common.clone() };
            body.facets.frame = lesson.frame.to_string();
            body.details.original = if original == lesson.text { String::new() } else { original };
            body.stated = Statements::about(given.iter().cloned().chain(lesson.subjects));
            body.content = lesson.text;
            body.validate().map(|()| body)
        };
        let bodies = lessons.into_iter().map(body).collect::<Result<Vec<_>>>()?;
        if !bodies.is_empty() {
            let stored = self.committer.commit(Write::of_bodies(caller, bodies)).await?;
            reply.insights = convert::memories(
                stored.memories.into_iter().unique_by(|each| each.id).collect(),
                time::now(),
            );
        }
        Ok(reply)
    }
}

/// What all of a request's insights have in common, and the subjects that it gives them.
fn read(caller: &Principal, request: &CreateInsightsRequest) -> Result<(Body, Vec<Subject>)> {
    let mut body = Body {
        kind: Kind::Insight,
        visibility: Visibility::read("visibility", request.visibility)?.unwrap_or_default(),
        project: caller.place(read_optional("project", &request.project)?)?,
        tags: read_tags(&request.domains)?,
        source: request.source.clone().unwrap_or_default().try_into()?,
        ..Body::new("", time::now())
    };
    limits::check("domains", body.tags.len(), limits::CONCEPTS, "entries")?;
    // A filter on these ignores case, as one on tags does not.
    body.facets.concepts = body.tags.iter().map(|domain| domain.to_lowercase()).unique().collect();
    let GitContext { repo, pr, author, project, task } = request.git.clone().unwrap_or_default();
    let git =
        [(repo, "repo"), (pr, "pr"), (author, "person"), (project, "project"), (task, "task")];
    let domains = body.tags.iter().map(|domain| Subject::new(domain, "domain"));
    let subjects =
        git.iter().map(|(name, r#type)| Subject::new(name, r#type)).chain(domains).collect();
    Ok((body, subjects))
}

/// Gives an insight that was written as one memory the frame and the subjects that it lacks.
pub(crate) fn complete(body: &mut Body) {
    if body.kind != Kind::Insight || !body.facets.frame.is_empty() {
        return;
    }
    let lesson = Lesson::of(&body.content);
    body.facets.frame = lesson.frame.to_string();
    if body.stated.is_empty() {
        body.stated = Statements::about(lesson.subjects);
    }
}

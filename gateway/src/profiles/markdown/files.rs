//! The operations on one file or root: `init`, `read`, `write` and `delete`.

use std::path::Path;

use itertools::Itertools as _;
use scrubjay_core::{Error, ErrorKind, Result, text::preview};
use scrubjay_proto::{
    reply,
    v1::{ArchiveTopicRequest, PutTopicRequest, Topic, TopicParts},
};
use scrubjay_topics::FileName;
use serde_json::json;

use super::{
    arguments::{Input, Operation, Scope, required},
    entry::Entry,
    roots::Roots,
};
use crate::{TopicScope, mcp::tool::Reply};

const USUAL_ORIGIN: &str = "neoism-agent";

pub(super) async fn init(roots: &Roots, scope: Scope) -> Result<Reply> {
    for &root in scope.roots() {
        roots.create(root).await?;
    }
    // A new folder is filled with the topics that it already has.
    roots.sync().await?;
    let line = |&root: &TopicScope| format!("{} — {}", root.as_str(), roots.label(root));
    let describe = |&root: &TopicScope| json!({"scope": root.as_str(), "label": roots.label(root), "storageKey": roots.place(root)});
    let described = scope.roots().iter().map(describe).collect_vec();
    Ok(Reply { text: scope.roots().iter().map(line).join("\n"), data: json!({"roots": described}) })
}

pub(super) async fn read(roots: &Roots, scope: Scope, input: &Input) -> Result<Reply> {
    let path = required(input.path.as_deref(), Operation::Read, "path")?;
    let (root, topic) = locate(roots, scope, path).await?;
    Ok(Entry::of(roots, root, &topic).reply(topic.text))
}

pub(super) async fn write(roots: &Roots, scope: Scope, input: Input) -> Result<Reply> {
    let root = scope.root_for(input.r#type.as_deref().unwrap_or_default());
    let bodies = input.body.into_iter().chain(input.content);
    let parts = TopicParts {
        name: required(input.name, Operation::Write, "name")?,
        description: required(input.description, Operation::Write, "description")?,
        r#type: input.r#type,
        body: bodies.find_or_first(|body| !body.trim().is_empty()),
        origin: input.origin.or_else(|| Some(USUAL_ORIGIN.to_owned())),
        created: input.created,
        updated: input.updated,
    };
    let file_name = match &input.file_name {
        Some(given) => target(roots, root, given).await?,
        None => None,
    };
    let request = PutTopicRequest {
        project: roots.project(root),
        file_name: file_name.as_ref().map(FileName::to_string).unwrap_or_default(),
        parts: Some(parts),
        refuse_near_duplicate: !input.force,
        ..PutTopicRequest::default()
    };
    roots.create(root).await?;
    let topic = reply(roots.clients.topics().put_topic(request).await).map_err(with_advice)?;
    roots.sync().await.map_err(|error| error.at("the topic is stored, but not its file"))?;
    Ok(Entry::of(roots, root, &topic).reply(topic.file_name))
}

pub(super) async fn delete(roots: &Roots, scope: Scope, input: &Input) -> Result<Reply> {
    let path = required(input.path.as_deref(), Operation::Delete, "path")?;
    let (root, topic) = locate(roots, scope, path).await?;
    let request = ArchiveTopicRequest {
        project: roots.project(root),
        file_name: topic.file_name.clone(),
        expected_version: None,
    };
    reply(roots.clients.topics().archive_topic(request).await)?;
    roots.sync().await.map_err(|error| error.at("the topic is archived, but its file is left"))?;
    Ok(Entry::of(roots, root, &topic).reply(topic.file_name))
}

/// A file that somebody named by hand is updated under that name. Any other name becomes a slug.
async fn target(roots: &Roots, root: TopicScope, given: &str) -> Result<Option<FileName>> {
    match given.trim().parse::<FileName>() {
        Ok(name) if !name.is_index() && roots.get(root, &name).await?.is_some() => Ok(Some(name)),
        _ => Ok(FileName::suggested(given)),
    }
}

fn with_advice(mut error: Error) -> Error {
    if error.reason == "near_duplicate" {
        error.message += " - give that as fileName to update it, or set force to keep both";
    }
    error
}

/// The file in the first root that has it.
async fn locate(roots: &Roots, scope: Scope, path: &str) -> Result<(TopicScope, Topic)> {
    let prefixed =
        path.trim().split_once(':').and_then(|(scope, rest)| Some((scope.parse().ok()?, rest)));
    let (scope, rest) = prefixed.unwrap_or((scope, path));
    for &root in scope.roots() {
        if let Some(file_name) = within(&roots.place(root), rest.trim())
            && let Some(topic) = roots.get(root, &file_name).await?
        {
            return Ok((root, topic));
        }
    }
    Err(Error::new(ErrorKind::NotFound, format!("no memory file {}", preview(path, 300))))
}

/// The name of the file, if the path leads directly into the root. It is never opened as a path.
fn within(place: &str, path: &str) -> Option<FileName> {
    let path = Path::new(path.trim_start_matches("./"));
    let rest =
        [place, ".neoism/memory", "user"].iter().find_map(|start| path.strip_prefix(start).ok());
    rest.unwrap_or(path).to_str()?.parse().ok()
}

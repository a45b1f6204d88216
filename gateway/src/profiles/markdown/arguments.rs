//! The arguments of the `memory` tool.

use scrubjay_core::{Error, Result, text::preview};
use serde::Deserialize;
use serde_json::{Map, Value};
use strum::VariantNames as _;

use crate::{
    TopicScope,
    mcp::tool::{Parameters, one_of, plain},
};

const USUAL_LIMIT: usize = 40;

pub(super) struct Call {
    pub(super) operation: Operation,
    pub(super) scope: Scope,
    pub(super) input: Input,
}

#[derive(Clone, Copy, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub(super) enum Operation {
    Init,
    List,
    Read,
    Recall,
    Search,
    Write,
    Delete,
}

#[derive(Clone, Copy, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub(super) enum Scope {
    Auto,
    Project,
    User,
    All,
}

#[derive(Deserialize)]
pub(super) struct Input {
    operation: String,
    scope: Option<String>,
    pub(super) project_id: Option<String>,
    limit: Option<i64>,
    pub(super) query: Option<String>,
    pub(super) path: Option<String>,
    pub(super) name: Option<String>,
    pub(super) description: Option<String>,
    pub(super) r#type: Option<String>,
    pub(super) body: Option<String>,
    pub(super) content: Option<String>,
    #[serde(rename = "fileName")]
    pub(super) file_name: Option<String>,
    pub(super) origin: Option<String>,
    pub(super) created: Option<String>,
    pub(super) updated: Option<String>,
    #[serde(default)]
    pub(super) force: bool,
}

impl Call {
    pub(super) fn read(parameters: &Parameters, mut given: Map<String, Value>) -> Result<Self> {
        // A blank query matches everything, and a blank body empties a topic. Other blanks say nothing.
        given.retain(|name, value| match value {
            Value::String(text) if text.trim().is_empty() => {
                ["query", "body", "content"].contains(&name.as_str())
            }
            other => !other.is_null(),
        });
        if !given.contains_key("operation") {
            return Err(Error::invalid("memory operation is required"));
        }
        let input: Input = parameters.read(given)?.parse()?;
        let unknown =
            |noun, word| Error::invalid(format!("unknown memory {noun} {}", preview(word, 60)));
        let (operation, scope) =
            (input.operation.trim(), input.scope.as_deref().map_or("project", str::trim));
        Ok(Self {
            operation: operation.parse().map_err(|_| unknown("operation", operation))?,
            scope: scope.parse().map_err(|_| unknown("scope", scope))?,
            input,
        })
    }
}

impl Scope {
    /// The roots that it reads, in order.
    pub(super) fn roots(self) -> &'static [TopicScope] {
        match self {
            Self::Project => &[TopicScope::Project],
            Self::User => &[TopicScope::User],
            Self::Auto | Self::All => &[TopicScope::Project, TopicScope::User],
        }
    }

    /// The root that it writes a topic of this type to.
    pub(super) fn root_for(self, r#type: &str) -> TopicScope {
        let is_personal =
            ["personal", "preference"].contains(&r#type.trim().to_lowercase().as_str());
        match self {
            Self::User => TopicScope::User,
            Self::Auto if is_personal => TopicScope::User,
            Self::Auto | Self::Project | Self::All => TopicScope::Project,
        }
    }
}

impl Input {
    pub(super) fn limit(&self) -> usize {
        self.limit.map_or(USUAL_LIMIT, |limit| usize::try_from(limit).unwrap_or(0).max(1))
    }
}

pub(super) fn required<T>(value: Option<T>, operation: Operation, name: &str) -> Result<T> {
    value.ok_or_else(|| Error::invalid(format!("memory {operation} requires {name}")))
}

pub(super) fn parameters() -> Parameters {
    let names = "operation* scope project_id limit query path name description type body content \
        fileName origin created updated force";
    Parameters::named(names, property)
}

fn property(name: &str) -> (Value, &'static str) {
    let text = |description| (plain("string"), description);
    match name {
        "operation" => {
            (one_of(Operation::VARIANTS), "recall finds by meaning, and search by parts of words")
        }
        "scope" => (
            one_of(Scope::VARIANTS),
            "project unless given. auto and all read both. A project's facts never belong to user",
        ),
        "project_id" => text("The workspace's project unless given"),
        "limit" => (plain("integer"), "For list, recall and search; 40 unless given"),
        "query" => text("Required by recall and search"),
        "path" => text("Required by read and delete: a file name, such as MEMORY.md"),
        "name" => text("Required by write. Name the topic, never a date or a conversation"),
        "description" => text("Required by write. What the topic says, in a line"),
        "type" => text(
            "project, feedback, bug, feature, reference, perf, preference, workflow or personal",
        ),
        "body" => text("Markdown. A topic keeps its body unless given"),
        "content" => text("Another name for body"),
        "fileName" => text("The file to create or update; made from type and name unless given"),
        "origin" => text("The program that writes"),
        "force" => (plain("boolean"), "Write a new topic even if it resembles another"),
        _ => text("YYYY-MM-DD"),
    }
}

//! How a reply tells of a file.

use itertools::Itertools as _;
use scrubjay_proto::v1::Topic;
use serde::Serialize;
use serde_json::json;

use super::roots::Roots;
use crate::{TopicScope, mcp::tool::Reply};

#[derive(Serialize)]
pub(super) struct Entry {
    scope: &'static str,
    label: String,
    pub(super) path: String,
    description: Option<String>,
    r#type: Option<String>,
    snippet: Option<String>,
    distance: Option<f64>,
}

impl Entry {
    pub(super) fn of(roots: &Roots, root: TopicScope, topic: &Topic) -> Self {
        Self {
            scope: root.as_str(),
            label: roots.label(root).to_owned(),
            path: topic.file_name.clone(),
            description: filled(topic.description.clone()),
            r#type: filled(topic.r#type.clone()),
            snippet: None,
            distance: None,
        }
    }

    pub(super) fn found(self, snippet: String, distance: Option<f64>) -> Self {
        Self { snippet: filled(snippet), distance, ..self }
    }

    pub(super) fn reply(&self, text: String) -> Reply {
        Reply { text, data: json!({"entry": self}) }
    }

    pub(super) fn list(query: Option<&str>, entries: &[Self]) -> Reply {
        let text = entries.iter().map(Self::block).join("\n\n");
        Reply { text, data: json!({"query": query, "entries": entries}) }
    }

    fn block(&self) -> String {
        let detail = self.snippet.as_ref().or(self.description.as_ref());
        let detail = detail.map(|detail| format!("\ndetail: {detail}")).unwrap_or_default();
        format!("path: {}\nscope: {}{detail}", self.path, self.scope)
    }
}

fn filled(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}

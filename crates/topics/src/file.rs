//! One topic's file.

use crate::{
    FileName,
    front_matter::{self, FENCE, FrontMatter},
    one_line,
    text::{as_typed, with_line_feeds},
};

/// Whose folder a topic is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    Project,
    User,
}

impl Scope {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::User => "user",
        }
    }
}

/// What a file says. A key that it lacks is empty. Its `scope` is not here, as its folder decides that.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TopicFile {
    pub name: String,
    pub description: String,
    pub r#type: String,
    pub origin: String,
    pub created: String,
    pub updated: String,
    /// The rest of the front matter, as it was written.
    pub unknown: String,
    pub body: String,
}

impl TopicFile {
    pub fn read(file_name: &FileName, text: &str) -> Self {
        let text = as_typed(text);
        let (block, body) = front_matter::split(&text);
        let keys = FrontMatter::read(block);
        let value = |key| keys.get(key).unwrap_or_default();
        // Claude Code writes the type under `metadata`.
        let r#type = keys.get("type").or_else(|| keys.get_under("metadata", "type"));
        let name = keys.get("name").filter(|name| !name.is_empty());
        Self {
            name: name.unwrap_or_else(|| one_line(file_name.stem())),
            description: value("description"),
            r#type: r#type.unwrap_or_default(),
            origin: value("origin"),
            created: value("created"),
            updated: value("updated"),
            unknown: keys.unknown(),
            body: body.trim().to_owned(),
        }
    }

    pub fn write(&self, scope: Scope) -> String {
        let Self { name, description, r#type, body, .. } = self.tidied();
        let values = [
            ("name", &*name),
            ("description", &description),
            ("type", &r#type),
            ("scope", scope.as_str()),
        ];
        let lines: String = values.map(|(key, value)| front_matter::line(key, value)).concat();
        format!("{FENCE}\n{lines}{}{FENCE}\n\n{body}\n", self.later_lines())
    }

    /// As it will read once it is written.
    #[must_use]
    pub fn tidied(&self) -> Self {
        Self {
            name: one_line(&self.name),
            description: one_line(&self.description),
            r#type: one_line(&self.r#type),
            origin: one_line(&self.origin),
            created: one_line(&self.created),
            updated: one_line(&self.updated),
            unknown: self.unknown.clone(),
            body: with_line_feeds(&self.body).trim().to_owned(),
        }
    }

    /// The front matter that follows `scope`.
    pub(crate) fn later_lines(&self) -> String {
        let values =
            [("origin", &self.origin), ("created", &self.created), ("updated", &self.updated)];
        let known = values.map(|(key, value)| front_matter::line(key, &one_line(value))).concat();
        known + &String::from_iter(self.unknown.lines().flat_map(|line| [line, "\n"]))
    }
}

//! A topic file as a memory.

use jiff::{Timestamp, tz::TimeZone};
use scrubjay_core::{Body, Kind, Memory, Result, limits};

use crate::{
    FileName, TopicFile,
    front_matter::{FENCE, FrontMatter},
    one_line,
    text::as_typed,
};

impl TopicFile {
    /// One that was not stored as a file takes what it lacks from the memory's other fields.
    pub fn of(file_name: &FileName, memory: &Memory) -> Self {
        let Body { title, content, details, facets, source, occurred_at, .. } = &memory.body;
        // Any writer can set this field, and a fence in it would end the front matter early.
        let lines = as_typed(&details.front_matter);
        let lines = lines.split_inclusive('\n').filter(|line| line.trim() != FENCE);
        let lines = String::from_iter(lines);
        let (keys, name) = (FrontMatter::read(&lines), one_line(title));
        let file = Self {
            name: if name.is_empty() { file_name.stem().to_owned() } else { name },
            description: details.description.clone(),
            r#type: facets.topic_type.clone(),
            origin: keys.get("origin").unwrap_or_else(|| source.client.clone()),
            created: keys.get("created").unwrap_or_else(|| Self::day(*occurred_at)),
            updated: keys.get("updated").unwrap_or_else(|| Self::day(memory.updated_at)),
            unknown: keys.unknown(),
            body: content.clone(),
        };
        file.tidied()
    }

    /// Puts it in a memory's body, whose other fields stay.
    pub fn store_in(self, file_name: &FileName, body: &mut Body) -> Result<()> {
        self.check()?;
        body.kind = Kind::Topic;
        body.details.front_matter = self.later_lines();
        body.details.file_name = file_name.to_string();
        body.details.description = self.description;
        body.facets.topic_type = self.r#type;
        (body.title, body.content) = (self.name, self.body);
        Ok(())
    }

    /// A day in UTC, as `created` and `updated` hold it.
    pub fn day(time: Timestamp) -> String {
        TimeZone::UTC.to_datetime(time).date().to_string()
    }

    /// A memory's limits, under the names that the file's writer knows.
    fn check(&self) -> Result<()> {
        limits::check_text("name", &self.name, limits::TITLE_CHARS)?;
        limits::check_text("description", &self.description, limits::NOTE_CHARS)?;
        limits::check_label("type", &self.r#type)?;
        limits::check_text("the front matter", &self.later_lines(), limits::METADATA_CHARS)?;
        limits::check_text("body", &self.body, limits::CONTENT_CHARS)
    }
}

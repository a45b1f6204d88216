//! The names that files give to a memory's fields. `docs/import.md` lists them for users.

pub(crate) struct Column {
    /// Its dotted path in the API's `Memory`.
    pub(super) field: &'static str,
    pub(super) sort: Sort,
    /// As [`plain_name`] gives them, the most telling first.
    names: &'static [&'static str],
}

/// How a column's values are read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Text,
    Time,
    Number,
    Flag,
    List,
    Nested,
    /// An address, or our own `source`.
    Source,
    Id,
    /// A kind or a memory type.
    Type,
    State,
    Archived,
    Ignored,
}

const fn column(field: &'static str, sort: Sort, names: &'static [&'static str]) -> Column {
    Column { field, sort, names }
}

#[rustfmt::skip]
static COLUMNS: &[Column] = &[
    column("content", Sort::Text, &["content", "memory", "text", "body", "fact", "note", "message", "observation", "notes", "description"]),
    column("source.former_id", Sort::Id, &["id", "uuid", "memoryid"]),
    column("title", Sort::Text, &["title", "subject", "heading"]),
    column("tags", Sort::List, &["tags", "tag", "labels", "label", "categories", "keywords"]),
    column("project", Sort::Text, &["project", "projectid"]),
    column("visibility", Sort::Text, &["visibility"]),
    column("kind", Sort::Type, &["kind"]),
    column("kind", Sort::Type, &["type"]),
    column("facets.memory_type", Sort::Type, &["memorytype"]),
    column("facets.category", Sort::Text, &["category"]),
    column("speaker", Sort::Text, &["speaker", "author", "actorid", "role"]),
    column("thread", Sort::Text, &["thread", "threadid", "conversationid", "conversation", "sessionid", "runid"]),
    column("source", Sort::Source, &["source", "url", "uri"]),
    column("occurred_at", Sort::Time, &["occurredat", "timestamp", "datetime", "date", "when", "time"]),
    column("recorded_at", Sort::Time, &["recordedat", "createdat", "created", "createdon", "datecreated", "createdtime"]),
    column("updated_at", Sort::Time, &["updatedat", "updated", "modifiedat", "modified", "lastmodified"]),
    column("last_recalled_at", Sort::Time, &["lastrecalledat", "lastaccessed", "lastaccessedat"]),
    column("valid_from", Sort::Time, &["validfrom"]),
    column("valid_to", Sort::Time, &["validto", "validuntil", "expirationdate"]),
    column("expires_at", Sort::Time, &["expiresat"]),
    column("importance", Sort::Number, &["importance"]),
    column("confidence", Sort::Number, &["confidence"]),
    column("stability", Sort::Number, &["stability"]),
    column("recall_count", Sort::Number, &["recallcount", "accesscount"]),
    column("pinned", Sort::Flag, &["pinned"]),
    column("fades", Sort::Flag, &["fades"]),
    column("state", Sort::State, &["state", "status"]),
    column("state", Sort::Archived, &["archived"]),
    column("metadata", Sort::Nested, &["metadata", "meta"]),
    column("facets", Sort::Nested, &["facets"]),
    column("details", Sort::Nested, &["details"]),
    column("entities", Sort::Nested, &["entities"]),
    column("facts", Sort::Nested, &["facts"]),
    column("", Sort::Ignored, &["embedding", "embeddings", "vector"]),
];

impl Column {
    /// The column of each name. Of several names for one, only the most telling gets it.
    pub(crate) fn assign(
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Vec<Option<&'static Self>> {
        let names = Vec::from_iter(names.into_iter().map(|name| plain_name(name.as_ref())));
        let mut assigned = vec![None; names.len()];
        for column in COLUMNS {
            let position = |known: &&str| names.iter().position(|name| name == known);
            if let Some(index) = column.names.iter().find_map(position) {
                assigned[index] = Some(column);
            }
        }
        assigned
    }

    pub(crate) fn is_content(&self) -> bool {
        self.field == "content"
    }
}

/// The same for `created_at`, `createdAt` and `Created At`.
fn plain_name(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

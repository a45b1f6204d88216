//! The other side of a sync.

use scrubjay_core::{Error, ErrorKind, Result};

/// One folder of topics on a server, as `TopicService` offers it.
///
/// A write to a topic that is no longer at the given version fails with a conflict.
pub trait Server {
    /// Every topic but the index.
    fn list(&self, with_text: bool) -> Result<Vec<Topic>>;

    /// One topic or the index, with its text.
    fn get(&self, file_name: &str) -> Result<Topic>;

    /// Stores a file, and returns what was made of it. Version 0 expects no topic.
    fn put(&self, file_name: &str, text: &str, expected_version: i32) -> Result<Topic>;

    fn rename(&self, topic: &Topic, new_file_name: &str) -> Result<Topic>;

    fn archive(&self, topic: &Topic) -> Result<()>;

    /// Whether it still has this memory anywhere, even in the archive.
    fn holds(&self, id: &str) -> Result<bool>;

    /// The texts of a topic's earlier versions.
    fn history(&self, topic: &Topic) -> Result<Vec<String>>;

    /// What its privacy filter leaves of a text.
    fn redacted(&self, text: &str) -> String;
}

#[derive(Debug, Clone, Default)]
pub struct Topic {
    pub id: String,
    pub version: i32,
    /// Tells apart two versions of one number, as a restored backup can bring about.
    pub stored_at: String,
    pub file_name: String,
    /// Empty in a list without text.
    pub text: String,
    /// Of the index, the lines that were written by hand.
    pub body: String,
}

impl Topic {
    /// What a dry run expects the server to make of a file.
    pub(crate) fn foreseen(file_name: &str, text: &str, server: &dyn Server) -> Self {
        Self { file_name: file_name.to_owned(), text: server.redacted(text), ..Self::default() }
    }
}

/// Whether a failure would meet every file, so that there is no use in going on.
pub(crate) fn is_general(error: &Error) -> bool {
    error.is_transient() || error.kind == ErrorKind::Unauthenticated
}

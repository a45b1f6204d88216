//! Telling a model that what was stored is not all that it sent.

use scrubjay_proto::{describe_redactions, json, v1::Redaction};

use super::tool::Reply;

impl Reply {
    pub(super) fn noting(mut self, redactions: &[Redaction]) -> Self {
        if let Some(sentence) = describe_redactions(redactions) {
            self.text = format!("{}\n{sentence}", self.text);
            self.data["redactions"] = redactions.iter().map(json::to_value).collect();
        }
        self
    }
}

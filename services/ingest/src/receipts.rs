//! `request_id`: a retried write returns its first result.

use scrubjay_core::{Digest, Error, ErrorKind, MemoryId, Result, UserId, limits};
use scrubjay_store::Receipt;

/// A request's id, with a digest that tells a retry from another request under the same id.
#[derive(Debug, Clone)]
pub(crate) struct RequestKey {
    pub(crate) id: String,
    digest: Digest,
}

impl RequestKey {
    pub(crate) fn read<Request: prost::Name>(id: &str, request: &Request) -> Result<Option<Self>> {
        limits::check_label("request_id", id)?;
        let digest = || Digest::of([Request::NAME.as_bytes(), &request.encode_to_vec()]);
        Ok((!id.is_empty()).then(|| Self { id: id.to_owned(), digest: digest() }))
    }

    /// The key of a batch's `index`-th memory. No caller's id can hold the line feed.
    pub(crate) fn item(&self, index: usize) -> Self {
        Self { id: format!("{}\n{index}", self.id), digest: self.digest }
    }

    pub(crate) fn receipt(&self, owner: &UserId, memory_id: MemoryId) -> Receipt {
        Receipt {
            owner: owner.clone(),
            request_id: self.id.clone(),
            request_digest: Some(self.digest),
            memory_id,
        }
    }

    /// Checks that an earlier use of the id was this same request, and that its memory remains.
    pub(crate) fn check(&self, earlier: &Receipt) -> Result<()> {
        match earlier.request_digest {
            Some(digest) if digest == self.digest => Ok(()),
            Some(_) => Err(reused()),
            None => {
                let message = "this request_id wrote a memory that has since been erased";
                Err(Error::new(ErrorKind::NotFound, message).because("erased"))
            }
        }
    }
}

pub(crate) fn reused() -> Error {
    Error::new(ErrorKind::Conflict, "this request_id was used for a different request")
        .because("request_id_reused")
}

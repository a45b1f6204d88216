//! Opaque page tokens that refuse to be reused with other arguments.

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Digest, Error, Result, limits};

const DEFAULT_SIZE: usize = 50;

/// One page of a list whose items are ordered by `Key`.
#[derive(Debug)]
pub struct Page<Key> {
    pub size: usize,
    /// The key of the last item on the page before.
    pub after: Option<Key>,
    arguments: Digest,
}

impl<Key: Serialize + DeserializeOwned> Page<Key> {
    /// `arguments` is whatever must stay the same from one page to the next.
    pub fn new(page_size: i32, page_token: &str, arguments: &impl Serialize) -> Result<Self> {
        let size = limits::count_or("page_size", page_size, DEFAULT_SIZE, limits::PAGE_SIZE)?;
        let arguments = Digest::of([serde_json::to_vec(arguments).map_err(Error::internal)?]);
        let after = (!page_token.is_empty()).then(|| decode(page_token, arguments)).transpose()?;
        Ok(Self { size, after, arguments })
    }

    /// How many items to fetch: one more than fits shows whether another page follows.
    pub fn fetch_size(&self) -> usize {
        self.size + 1
    }

    /// Cuts `items` to the page's count and bytes, and returns the next page's token.
    pub fn cut<Item>(
        &self,
        items: &mut Vec<Item>,
        key: impl Fn(&Item) -> Key,
        bytes: impl Fn(&Item) -> usize,
    ) -> Result<String> {
        let mut total = 0;
        let fits = |item: &&Item| {
            total += bytes(item);
            total <= limits::PAGE_BYTES
        };
        let kept = items.iter().take(self.size).take_while(fits).count().max(1);
        if kept >= items.len() {
            return Ok(String::new());
        }
        items.truncate(kept);
        let token = (self.arguments.to_string(), key(&items[kept - 1]));
        Ok(BASE64.encode(serde_json::to_vec(&token).map_err(Error::internal)?))
    }
}

impl Page<usize> {
    /// How many items to pass over, where the key is an item's place in the list.
    pub fn offset(&self) -> usize {
        self.after.map_or(0, |after| after.saturating_add(1))
    }
}

fn decode<Key: DeserializeOwned>(token: &str, arguments: Digest) -> Result<Key> {
    let refuse = |cause| Error::invalid(format!("page_token {cause}")).because("invalid_cursor");
    let (issued_for, key): (String, Key) = BASE64
        .decode(token)
        .ok()
        .and_then(|json| serde_json::from_slice(&json).ok())
        .ok_or_else(|| refuse("is not one that this server gave out"))?;
    if issued_for != arguments.to_string() {
        return Err(refuse("belongs to a list with other filters"));
    }
    Ok(key)
}

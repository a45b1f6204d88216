//! Lists of a given length, for clients that know nothing of pages.

use scrubjay_core::{Result, limits};
use scrubjay_proto::{
    reply,
    v1::{ListMemoriesRequest, Memory},
};
use scrubjay_runtime::Clients;

/// The first `limit` items. `fetch` takes a page's size and token, and gives the next token too.
pub(super) async fn first<Item, Page>(
    limit: usize,
    fetch: impl Fn(i32, String) -> Page,
) -> Result<Vec<Item>>
where
    Page: Future<Output = Result<(Vec<Item>, String)>>,
{
    let page_size = limit.min(limits::PAGE_SIZE) as i32;
    let (mut items, mut token) = fetch(page_size, String::new()).await?;
    while items.len() < limit && !token.is_empty() {
        let (page, next) = fetch(page_size, token).await?;
        items.extend(page);
        token = next;
    }
    items.truncate(limit);
    Ok(items)
}

/// The newest `limit` memories that pass the filters.
pub(super) async fn memories(
    clients: &Clients,
    filters: &ListMemoriesRequest,
    limit: usize,
) -> Result<Vec<Memory>> {
    first(limit, |page_size, page_token| async move {
        let request = ListMemoriesRequest { page_size, page_token, ..filters.clone() };
        let page = reply(clients.search().list_memories(request).await)?;
        Ok((page.memories, page.next_page_token))
    })
    .await
}

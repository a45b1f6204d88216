//! Pairs of a user's memories that are worth merging.

use scrubjay_core::{Moment, Principal, Result, graph::Link, page::Page, time};
use scrubjay_prose::differ_in_substance;
use scrubjay_proto::v1::{Duplicate, ListDuplicatesRequest, ListDuplicatesResponse};

use crate::Graph;

impl Graph {
    pub(crate) async fn duplicates(
        &self,
        caller: Principal,
        request: ListDuplicatesRequest,
    ) -> Result<ListDuplicatesResponse> {
        let mut view = self.view(&caller, &request.project, Moment::present(time::now())).await?;
        let page = Page::new(request.page_size, &request.page_token, &view.arguments())?;
        let mut links =
            view.reader.list_near_duplicates(&view.lens, page.after, page.fetch_size()).await?;
        let next_page_token =
            page.cut(&mut links, |link| (link.from, link.to), |_| size_of::<Duplicate>())?;
        let ends = Vec::from_iter(links.iter().flat_map(|link| [link.from, link.to]));
        let memories = view.load(ends).await?;
        let duplicate = |link: &Link| {
            let mut pair = [memories.get(&link.from)?, memories.get(&link.to)?];
            pair.sort_by_key(|memory| memory.seniority());
            let can_merge = pair[0].body.kind.is_record()
                && pair[1].absorbing(pair[0]).is_some()
                && !differ_in_substance(pair.map(|memory| memory.body.own_text()));
            let [older, newer] = pair.map(|memory| Some(view.opening(memory.clone())));
            can_merge.then_some(Duplicate { older, newer, similarity: link.strength })
        };
        let duplicates = links.iter().filter_map(duplicate).collect();
        Ok(ListDuplicatesResponse { duplicates, next_page_token })
    }
}

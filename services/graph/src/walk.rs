//! Walking links, through only what the caller may see.

use std::collections::HashSet;

use scrubjay_core::{Memory, MemoryId, Principal, Result, limits, page::Page, time};
use scrubjay_proto::{
    convert,
    v1::{ListRelatedRequest, ListRelatedResponse, Related},
};
use scrubjay_store::Link;

use crate::Graph;

const DEEPEST: usize = 3;
const MOST_REACHED: usize = 1_000;

struct Reached {
    /// Its place in the walk.
    order: usize,
    depth: i32,
    link: Link,
    memory: Memory,
}

impl Graph {
    pub(crate) async fn related(
        &self,
        caller: Principal,
        request: ListRelatedRequest,
    ) -> Result<ListRelatedResponse> {
        let (start, now): (MemoryId, _) = (request.id.parse()?, time::now());
        let depths = limits::count_or("depth", request.depth, 1, DEEPEST)?;
        let page = Page::new(request.page_size, &request.page_token, &(start, depths))?;
        let mut reader = self.store.read(&caller.tenant).await?;
        reader.get(&caller.user, start, now).await?;

        let (mut reached, mut seen, mut frontier) =
            (Vec::new(), HashSet::from([start]), vec![start]);
        for depth in (1..).take(depths) {
            let starts = std::mem::take(&mut frontier);
            let outward = |link: Link| match starts.contains(&link.from) {
                true => link,
                false => Link { from: link.to, to: link.from, ..link },
            };
            let mut links = Vec::from_iter(reader.links(&starts).await?.into_iter().map(outward));
            links.sort_by(|left, right| {
                right.strength.total_cmp(&left.strength).then(left.to.cmp(&right.to))
            });
            links.retain(|link| seen.insert(link.to));
            for links in links.chunks(MOST_REACHED) {
                let ids: Vec<_> = links.iter().map(|link| link.to).collect();
                let mut memories = reader.get_many(&caller.user, &ids, now).await?;
                memories.retain(|_, memory| memory.is_current(now));
                let visible =
                    links.iter().filter_map(|&link| Some((link, memories.remove(&link.to)?)));
                for (link, memory) in visible.take(MOST_REACHED - reached.len()) {
                    frontier.push(memory.id);
                    reached.push(Reached { order: reached.len(), depth, link, memory });
                }
                if reached.len() == MOST_REACHED {
                    frontier.clear();
                    break;
                }
            }
        }

        reached.retain(|each| page.after.is_none_or(|after| each.order > after));
        let next_page_token =
            page.cut(&mut reached, |each| each.order, |each| each.memory.body.size())?;
        let related = reached.into_iter().map(|Reached { depth, link, memory, .. }| Related {
            memory: Some(convert::memory(memory, now)),
            depth,
            via: link.from.to_string(),
            strength: link.strength,
        });
        Ok(ListRelatedResponse { related: related.collect(), next_page_token })
    }
}

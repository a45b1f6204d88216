//! A memory's links, and where they lead.

use itertools::Itertools as _;
use prost::Message as _;
use scrubjay_core::{
    MemoryId, Moment, Principal, Result, graph::Relation, limits, page::Page, time,
};
use scrubjay_proto::{
    convert::{self, Enumeration as _},
    v1::{
        LinkedMemory, ListLinksRequest, ListLinksResponse, ListRelatedRequest, ListRelatedResponse,
        Related,
    },
};
use scrubjay_store::{Reached, Walk};

use crate::Graph;

const DEEPEST: usize = 10;

impl Graph {
    pub(crate) async fn related(
        &self,
        caller: Principal,
        request: ListRelatedRequest,
    ) -> Result<ListRelatedResponse> {
        let (start, now): (MemoryId, _) = (request.id.parse()?, time::now());
        let walk = Walk {
            caller: &caller,
            moment: Moment { history: request.history, ..Moment::present(now) },
            relations: &Relation::read_all("relations", &request.relations)?,
            depth: limits::count_or("depth", request.depth, 1, DEEPEST)? as i32,
        };
        let arguments = (start, walk.depth, walk.relations, request.history);
        let page = Page::new(request.page_size, &request.page_token, &arguments)?;
        let mut reader = self.store.read(&caller.tenant).await?;
        reader.get(&caller, start, now).await?;

        let reached = reader.walk(&walk, vec![start]).await?.into_iter().enumerate();
        let mut reached = reached.skip(page.offset()).collect_vec();
        let next_page_token =
            page.cut(&mut reached, |&(order, _)| order, |(_, each)| each.memory.body.size())?;
        let related = reached.into_iter().map(|(_, Reached { depth, tie, memory })| Related {
            via: tie.link.other_than(memory.id).to_string(),
            memory: Some(convert::memory(memory, now)),
            depth,
            strength: tie.link.strength,
            link: Some(convert::link(tie)),
        });
        Ok(ListRelatedResponse { related: related.collect(), next_page_token })
    }

    pub(crate) async fn links(
        &self,
        caller: Principal,
        request: ListLinksRequest,
    ) -> Result<ListLinksResponse> {
        let (id, now): (MemoryId, _) = (request.id.parse()?, time::now());
        let page = Page::new(request.page_size, &request.page_token, &("links", id))?;
        let mut reader = self.store.read(&caller.tenant).await?;
        reader.get(&caller, id, now).await?;
        let (mut visible, wanted) = (Vec::new(), page.offset().saturating_add(page.fetch_size()));
        for ties in reader.ties(&[id]).await?.chunks(page.fetch_size()) {
            let far = ties.iter().map(|tie| tie.link.other_than(id)).collect_vec();
            let memories = reader.get_many(&caller, &far, now).await?;
            visible.extend(ties.iter().zip(far).filter_map(|(&tie, far)| {
                let memory = convert::opening(memories.get(&far)?.clone(), now);
                Some(LinkedMemory { link: Some(convert::link(tie)), memory: Some(memory) })
            }));
            if visible.len() >= wanted {
                break;
            }
        }
        let mut links = visible.into_iter().enumerate().skip(page.offset()).collect_vec();
        let next_page_token =
            page.cut(&mut links, |&(order, _)| order, |(_, each)| each.encoded_len())?;
        Ok(ListLinksResponse {
            links: links.into_iter().map(|(_, link)| link).collect(),
            next_page_token,
        })
    }
}

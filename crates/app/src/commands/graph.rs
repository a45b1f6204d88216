//! `scrubjay graph`.

use anyhow::Result;
use scrubjay_proto::v1::{ListCommunitiesRequest, ListEntitiesRequest, ListFactsRequest};

use super::{
    fields::{Lens, or_empty},
    pages::Paging,
};
use crate::{
    connection::ClientArgs,
    render::{self, graph},
};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List entities by name
    Entities {
        /// Only names that begin with this
        prefix: Option<String>,
        #[command(flatten)]
        common: Common,
    },
    /// List facts with the times that they held, newest first
    Facts {
        /// Only facts about this entity
        entity: Option<String>,
        #[command(flatten)]
        common: Common,
    },
    /// List groups of entities that are mentioned together, largest first
    Communities(Common),
}

#[derive(clap::Args)]
pub(crate) struct Common {
    #[command(flatten)]
    paging: Paging,
    #[command(flatten)]
    lens: Lens,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(command: Command) -> Result<()> {
    match command {
        Command::Entities { prefix, common: Common { paging, lens, client } } => {
            let (mut service, request) = (
                client.connect().await?.graph(),
                ListEntitiesRequest { prefix: or_empty(prefix), ..lens.into() },
            );
            let fetch = async |page_size, page_token| {
                let request = ListEntitiesRequest { page_size, page_token, ..request.clone() };
                service.list_entities(request).await
            };
            paging
                .print(fetch, |page| render::lines(&page.entities, graph::entity, "No entities."))
                .await
        }
        Command::Facts { entity, common: Common { paging, lens, client } } => {
            let (mut service, request) = (
                client.connect().await?.graph(),
                ListFactsRequest { entity: or_empty(entity), ..lens.into() },
            );
            let fetch = async |page_size, page_token| {
                let request = ListFactsRequest { page_size, page_token, ..request.clone() };
                service.list_facts(request).await
            };
            paging.print(fetch, |page| render::lines(&page.facts, graph::fact, "No facts.")).await
        }
        Command::Communities(Common { paging, lens, client }) => {
            let (mut service, request) =
                (client.connect().await?.graph(), ListCommunitiesRequest::from(lens));
            let fetch = async |page_size, page_token| {
                let request = ListCommunitiesRequest { page_size, page_token, ..request.clone() };
                service.list_communities(request).await
            };
            paging
                .print(fetch, |page| {
                    render::lines(&page.communities, graph::community, "No communities.")
                })
                .await
        }
    }
}

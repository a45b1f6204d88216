//! Fetching and printing a list: one page of it, or all.

use anyhow::Result;
use scrubjay_core::limits;
use scrubjay_proto::reply;
use tonic::Response;

use super::fields::{or_empty, positive};
use crate::output::{self, Format};

pub(super) trait Page: Default + prost::Name {
    fn next_token(&self) -> &str;

    /// Adds the items of `next`, and returns the token of the page after it.
    fn append(&mut self, next: Self) -> String;
}

macro_rules! pages {
    ($($page:ident.$items:ident),+) => {$(
        impl $crate::commands::pages::Page for scrubjay_proto::v1::$page {
            fn next_token(&self) -> &str {
                &self.next_page_token
            }

            fn append(&mut self, next: Self) -> String {
                self.$items.extend(next.$items);
                next.next_page_token
            }
        }
    )+};
}
pub(super) use pages;

pages!(
    ListMemoriesResponse.memories,
    ListMemoryVersionsResponse.versions,
    ListRelatedResponse.related,
    ListLinksResponse.links,
    ListMentionsResponse.memories,
    ListRunsResponse.runs,
    ListActionsResponse.actions,
    ListEntitiesResponse.entities,
    ListFactsResponse.facts,
    ListCommunitiesResponse.communities,
    ListConflictsResponse.conflicts,
    ListJobsResponse.jobs
);

#[derive(clap::Args)]
pub(crate) struct Paging {
    /// How many on a page, up to 1,000
    #[arg(long, short = 'n', visible_alias = "page-size", default_value_t = 50, value_parser = positive())]
    limit: i32,
    /// Go on from the page that gave this token, with the same filters
    #[arg(long, value_name = "TOKEN", allow_hyphen_values = true)]
    page_token: Option<String>,
    /// List every page
    #[arg(long, conflicts_with_all = ["limit", "page_token"])]
    all: bool,
    #[command(flatten)]
    format: Format,
}

impl Paging {
    /// `fetch` takes a page's size and token.
    pub(super) async fn print<P: Page>(
        self,
        mut fetch: impl AsyncFnMut(i32, String) -> tonic::Result<Response<P>>,
        describe: impl FnOnce(&P) -> String,
    ) -> Result<()> {
        let page = match self.all {
            true => all(async |token| fetch(limits::PAGE_SIZE as i32, token).await).await?,
            false => reply(fetch(self.limit, or_empty(self.page_token)).await)?,
        };
        self.format.print(&page, describe)?;
        if !self.format.json && !page.next_token().is_empty() {
            output::note(format_args!(
                "\nFor more, add --all or --page-token {}",
                page.next_token()
            ));
        }
        Ok(())
    }
}

/// Every page, as one last page.
pub(super) async fn all<P: Page>(
    mut fetch: impl AsyncFnMut(String) -> tonic::Result<Response<P>>,
) -> Result<P> {
    let (mut whole, mut token) = (P::default(), String::new());
    loop {
        token = whole.append(reply(fetch(token).await)?);
        if token.is_empty() {
            return Ok(whole);
        }
    }
}

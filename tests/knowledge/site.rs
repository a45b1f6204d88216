//! A pottery handbook whose pages can change, fail or hang.

use std::collections::HashMap;

use axum::{
    Router,
    extract::State,
    http::{StatusCode, Uri},
    response::Html,
};
use tokio::sync::watch;

use crate::harness::{MockServer, until};

pub(super) const BISQUE: &str = "Bisque firing stops at cone 04";
pub(super) const COOLING: &str = "Keep the lid shut until morning";
pub(super) const CELADON: &str = "Celadon turns green in reduction";
pub(super) const WEDGING: &str = "Wedging drives the air out";

#[derive(Clone)]
enum Page {
    Text(String),
    Status(StatusCode),
}

#[derive(Default)]
struct Script {
    pages: HashMap<String, Page>,
    held: Option<String>,
    busy_once: Option<String>,
    asked: Vec<String>,
}

pub(super) struct Site {
    server: MockServer,
    script: watch::Sender<Script>,
}

impl Site {
    /// The index links to `kilns` and `glazes`, and only `glazes` to `clay`.
    pub(super) async fn start() -> Self {
        let script = watch::Sender::new(Script::default());
        let server =
            MockServer::start(Router::new().fallback(answer).with_state(script.clone())).await;
        let site = Self { server, script };
        site.write(
            "",
            &[(
                "Contents",
                r#"Read about <a href="kilns">kilns</a> and <a href="glazes">glazes</a>"#,
            )],
        );
        site.write("kilns", &[("Firing", BISQUE), ("Cooling", COOLING)]);
        site.write(
            "glazes",
            &[("Greens", &format!(r#"{CELADON} on pale <a href="clay">clay</a>"#))],
        );
        site.write("clay", &[("Preparing", WEDGING)]);
        site
    }

    pub(super) fn url(&self, page: &str) -> String {
        format!("{}/{page}", self.server.url())
    }

    /// Each section is long enough to be a chunk of its own.
    pub(super) fn write(&self, page: &str, sections: &[(&str, &str)]) {
        let more = "The rest of this section is practice, patience and careful notes. ".repeat(10);
        let section = |(heading, text): &(&str, &str)| {
            format!(r#"<h2 id="{}">{heading}</h2><p>{text}. {more}</p>"#, heading.to_lowercase())
        };
        let body = String::from_iter(sections.iter().map(section));
        self.set(
            page,
            Page::Text(format!("<!doctype html><title>Handbook</title><main>{body}</main>")),
        );
    }

    pub(super) fn fail(&self, page: &str, status: u16) {
        self.set(page, Page::Status(StatusCode::from_u16(status).unwrap()));
    }

    /// Answers the next request for a page with 429.
    pub(super) fn be_busy_once(&self, page: &str) {
        self.script.send_modify(|script| script.busy_once = Some(page.to_owned()));
    }

    /// Leaves requests for a page unanswered until [`Self::release`].
    pub(super) fn hold(&self, page: &str) {
        self.script.send_modify(|script| script.held = Some(page.to_owned()));
    }

    pub(super) fn release(&self) {
        self.script.send_modify(|script| script.held = None);
    }

    pub(super) fn times_asked(&self, page: &str) -> usize {
        self.script.borrow().asked.iter().filter(|asked| *asked == page).count()
    }

    pub(super) async fn is_asked(&self, page: &str, times: usize) {
        until("the page is asked for", async || self.times_asked(page) >= times).await;
    }

    fn set(&self, name: &str, page: Page) {
        self.script.send_modify(|script| drop(script.pages.insert(name.to_owned(), page)));
    }
}

async fn answer(
    State(script): State<watch::Sender<Script>>,
    uri: Uri,
) -> Result<Html<String>, StatusCode> {
    let name = &uri.path()[1..];
    script.send_modify(|script| script.asked.push(name.to_owned()));
    drop(script.subscribe().wait_for(|script| script.held.as_deref() != Some(name)).await);
    if script.send_if_modified(|script| script.busy_once.take_if(|busy| busy == name).is_some()) {
        return Err(StatusCode::TOO_MANY_REQUESTS);
    }
    let page = script.borrow().pages.get(name).cloned();
    match page.unwrap_or(Page::Status(StatusCode::NOT_FOUND)) {
        Page::Text(html) => Ok(Html(html)),
        Page::Status(status) => Err(status),
    }
}

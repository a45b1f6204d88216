//! The crawler against servers that the tests run on loopback.

#![allow(clippy::unwrap_used)]

mod fetching;
mod firecrawl;
mod guard;
mod sites;

use std::{collections::HashMap, io::Write, sync::Arc};

use axum::{
    Router,
    body::Bytes,
    extract::Request,
    http::{HeaderMap, HeaderName, StatusCode},
};
use flate2::{Compression, write::GzEncoder};
use parking_lot::Mutex;
use scrubjay_crawl::{Crawler, Settings, Site};
use tokio::net::TcpListener;
use url::Url;

type Answer = (StatusCode, HeaderMap, Vec<u8>);

/// Gives the answers that it was told to, or 404, and keeps the requests.
#[derive(Clone)]
struct Server {
    root: Url,
    answers: Arc<Mutex<HashMap<String, Answer>>>,
    requests: Arc<Mutex<Vec<Request<Bytes>>>>,
}

impl Server {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let root = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
        let server = Self { root, answers: Arc::default(), requests: Arc::default() };
        let shared = server.clone();
        let router = Router::new().fallback(move |request| shared.clone().serve(request));
        tokio::spawn(axum::serve(listener, router).into_future());
        server
    }

    async fn serve(self, request: Request) -> Answer {
        let (parts, body) = request.into_parts();
        let answer = self.answers.lock().get(parts.uri.path()).cloned();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        self.requests.lock().push(Request::from_parts(parts, body));
        answer.unwrap_or((StatusCode::NOT_FOUND, HeaderMap::new(), Vec::new()))
    }

    fn answer(
        &self,
        path: &str,
        status: u16,
        headers: &[(&'static str, &str)],
        body: impl Into<Vec<u8>>,
    ) {
        let headers = headers
            .iter()
            .map(|(name, value)| (HeaderName::from_static(name), value.parse().unwrap()));
        let answer = (status.try_into().unwrap(), headers.collect(), body.into());
        self.answers.lock().insert(path.into(), answer);
    }

    fn file(&self, path: &str, body: impl Into<Vec<u8>>) {
        self.answer(path, 200, &[], body);
    }

    fn redirect(&self, path: &str, target: &str) {
        self.answer(path, 301, &[("location", target)], "");
    }

    fn url(&self, path: &str) -> Url {
        self.root.join(path).unwrap()
    }

    fn was_asked_for(&self, path: &str) -> bool {
        self.requests.lock().iter().any(|request| request.uri().path() == path)
    }

    async fn site(&self, start: &str) -> Site {
        crawler().site(&self.url(start)).await.unwrap()
    }
}

fn settings() -> Settings {
    Settings { allowed: vec!["127.0.0.1/32".parse().unwrap()], ..Settings::default() }
}

fn crawler() -> Crawler {
    Crawler::new(settings()).unwrap()
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

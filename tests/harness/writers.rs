//! Eight clients that write through any fault, and the audit of what they were promised.

use std::{
    cell::{Cell, RefCell},
    error::Error as _,
};

use futures::future::join_all;
use itertools::Itertools as _;
use reqwest::Client;
use scrubjay_proto::v1::{CreateMemoryRequest, Kind};
use scrubjay_runtime::Clients;
use serde_json::json;
use tonic::Code;

use super::{Deployment, Reply, User, eventually, grpc, items, text, until, user::http_client};

const WRITERS: usize = 8;
/// Notes share a tag in pages of this size, so that one recall can return a page whole.
const PAGE: usize = 50;

pub(crate) struct Writers(Vec<Writer>);

impl Writers {
    /// Half of them speak REST, and half gRPC.
    pub(crate) fn new(deployment: &Deployment) -> Self {
        let writer = |number: usize| {
            let mut users = deployment.user_at_each_gateway("heron", &format!("writer{number}"));
            let first = number / 2 % users.len();
            users.rotate_left(first);
            let connect = |user: &User| match number % 2 {
                0 => Connection::Rest(http_client().build().unwrap(), user.clone()),
                _ => Connection::Grpc(Box::new(user.grpc())),
            };
            Writer {
                connections: users.iter().map(connect).collect(),
                user: users.swap_remove(0),
                acknowledged: RefCell::default(),
                failures: Cell::default(),
            }
        };
        Self((0..WRITERS).map(writer).collect())
    }

    /// Each writes until it has `total` notes acknowledged.
    pub(crate) async fn write_up_to(&self, total: usize) {
        self.write_while(|writer| writer.written() < total).await;
    }

    /// Each writes so many more.
    pub(crate) async fn write(&self, count: usize) {
        join_all(self.0.iter().map(async |writer| {
            for _ in 0..count {
                writer.write_next().await;
            }
        }))
        .await;
    }

    /// Sets off `fault` among writes in flight, which go on until it is over.
    pub(crate) async fn write_through(&self, fault: impl Future<Output = ()>) {
        let (before, over) = (self.acknowledged(), Cell::new(false));
        tokio::join!(self.write_while(|_| !over.get()), async {
            until("writing is under way", async || self.acknowledged() >= before + WRITERS).await;
            fault.await;
            over.set(true);
        });
    }

    async fn write_while(&self, more: impl Fn(&Writer) -> bool) {
        join_all(self.0.iter().map(async |writer| {
            while more(writer) {
                writer.write_next().await;
            }
        }))
        .await;
    }

    pub(crate) fn acknowledged(&self) -> usize {
        self.0.iter().map(Writer::written).sum()
    }

    /// How many calls have had to be made again.
    pub(crate) fn failures(&self) -> usize {
        self.0.iter().map(|writer| writer.failures.get()).sum()
    }

    /// Checks that all work ends, and that recall gives each acknowledged note once and no other.
    pub(crate) async fn audit(&self) {
        for Writer { user, acknowledged, .. } in &self.0 {
            let acknowledged = acknowledged.borrow().clone();
            user.settle().await;
            assert_eq!(user.status().await["memories"], acknowledged.len());
            for (page, ids) in acknowledged.chunks(PAGE).enumerate() {
                let request = json!({"query": "ledger", "tags": [tag(page)], "limit": 2 * PAGE});
                let reply = user.search(request).await;
                assert_eq!(reply["degraded_reasons"], json!([]));
                let found = items(&reply["hits"]).iter().map(|hit| text(&hit["memory"]["id"]));
                assert_eq!(found.sorted().collect_vec(), ids.iter().sorted().collect_vec());
            }
        }
    }
}

struct Writer {
    user: User,
    /// One to each gateway, made once. A failure moves it on to the next.
    connections: Vec<Connection>,
    acknowledged: RefCell<Vec<String>>,
    failures: Cell<usize>,
}

impl Writer {
    fn written(&self) -> usize {
        self.acknowledged.borrow().len()
    }

    async fn write_next(&self) {
        let id = eventually("a write is acknowledged", async || {
            let connection = &self.connections[self.failures.get() % self.connections.len()];
            let id = connection.write(self.written()).await;
            self.failures.update(|failures| failures + usize::from(id.is_none()));
            id
        })
        .await;
        self.acknowledged.borrow_mut().push(id);
    }
}

enum Connection {
    Rest(Client, User),
    Grpc(Box<Clients>),
}

impl Connection {
    /// Returns the note's id, or nothing after an error that tells a client to try again.
    ///
    /// Notes are messages, which never merge, so only `request_id` keeps a retry from doubling one.
    async fn write(&self, number: usize) -> Option<String> {
        let (content, request_id) = (format!("ledger entry{number}"), format!("r-{number}"));
        let tags = vec![tag(number / PAGE)];
        match self {
            Self::Rest(client, user) => {
                let note = json!({
                    "content": content, "kind": "message", "tags": tags, "request_id": request_id,
                });
                let request = client.post(format!("{}/v1/memories", user.url())).json(&note);
                let reply = Reply::attempt(request.bearer_auth(user.token())).await.ok()?;
                (reply.status != 503).then(|| text(&reply.ok()["id"]).to_owned())
            }
            Self::Grpc(clients) => {
                let kind = Kind::Message.into();
                let note = CreateMemoryRequest {
                    kind,
                    tags,
                    request_id,
                    ..grpc::memory_request(&content)
                };
                match clients.ingest().create_memory(note).await {
                    Ok(memory) => Some(memory.into_inner().id),
                    Err(status) if status.code() == Code::Unavailable => None,
                    // Only a status made on this side, of a broken connection, has a source.
                    Err(status) if status.source().is_some() => None,
                    Err(status) => panic!("{status}"),
                }
            }
        }
    }
}

fn tag(page: usize) -> String {
    format!("page{page}")
}

//! The callers, and the things of the owner's that they try to reach.

use std::sync::atomic::{AtomicUsize, Ordering};

use axum::{Router, response::Html, routing::get};
use itertools::Itertools as _;
use regex::Regex;
use scrubjay_core::Role;
use scrubjay_gateway::Profile;
use serde_json::{Value, json};

use crate::harness::{Deployment, MockServer, Port, User, text};

/// A word that is only in what is private, in the project or in the tenant, and who may read it.
pub(super) const SECRETS: [(&str, &str); 3] =
    [("zqmine", "O"), ("zqours", "OTR"), ("zqall", "OTNRA")];

pub(super) struct World {
    pub(super) callers: [(char, User); 8],
    pub(super) owner: User,
    admin: User,
    listeners: Vec<(&'static str, Port)>,
    site: MockServer,
    made: AtomicUsize,
    _deployment: Deployment,
}

impl World {
    pub(super) async fn start() -> Self {
        let listeners = Profile::ALL.iter().map(|each| (each.name, Port::reserve())).collect_vec();
        let profiles =
            listeners.iter().map(|(name, port)| format!("{name}={}", port.address())).join(",");
        let deployment = Deployment::start_with(&[
            ("SCRUBJAY_PROFILE", &profiles),
            ("SCRUBJAY_CRAWL_ALLOW", "127.0.0.1"),
            ("SCRUBJAY_CRAWL_DELAY", "0"),
        ])
        .await;
        let (owner, admin) = (
            deployment.user("heron", "ilse"),
            deployment.user_in_role("heron", "ada", Role::Admin),
        );
        admin
            .restrict("apollo", &[("ilse", "writer"), ("bram", "writer"), ("rhea", "writer")])
            .await;
        let callers = [
            ('O', owner.clone()),
            ('T', deployment.user("heron", "bram")),
            ('N', deployment.user("heron", "nils")),
            ('R', deployment.user_in_role("heron", "rhea", Role::Reader)),
            ('A', admin.clone()),
            ('X', deployment.user_in_role("egret", "ilse", Role::Admin)),
            ('L', deployment.user_limited_to("heron", "ilse", "side")),
            ('-', deployment.caller(None)),
        ];
        let page = Html("<main><p>A page that anybody may read.</p></main>");
        let site = MockServer::start(Router::new().route("/", get(page))).await;
        let world = Self {
            callers,
            owner,
            admin,
            listeners,
            site,
            made: 0.into(),
            _deployment: deployment,
        };
        world.furnish().await;
        world
    }

    pub(super) fn at(&self, profile: &str, caller: &User) -> User {
        let (_, port) = self.listeners.iter().find(|(name, _)| *name == profile).unwrap();
        caller.at(format!("http://{}", port.address()))
    }

    pub(super) async fn latest_entry(&self) -> Value {
        self.admin.get("/v1/audit?page_size=1").await.ok()["entries"][0].take()
    }

    /// Makes a fresh prop for each `$name`. Returns the arguments, and the names of the props.
    pub(super) async fn fill(&self, template: &str) -> (Value, Vec<String>) {
        let (mut filled, mut props) = (template.to_owned(), Vec::new());
        let pattern = Regex::new(r"\$[a-z]+[0-9]?").unwrap();
        let names = pattern.find_iter(template).map(|found| found.as_str()).unique();
        for name in names.sorted().rev() {
            let prop = self.make(name[1..].trim_end_matches(char::is_numeric)).await;
            filled = filled.replace(name, &prop);
            props.extend(
                (!["$new", "$leaver", "$member", "$token"].contains(&name)).then_some(prop),
            );
        }
        (serde_json::from_str(&filled).expect(template), props)
    }

    /// Something of each kind in each pool, for lists and searches to find.
    async fn furnish(&self) {
        for (word, visibility, project) in [
            ("Zqmine", "private", ""),
            ("Zqmine", "private", "apollo"),
            ("Zqours", "shared", "apollo"),
            ("Zqall", "shared", ""),
        ] {
            for kind in ["fact", "decision", "commitment", "meeting", "insight", "reflection"] {
                let content = format!("The beacon of {word} runs on Postgres, as a {kind}");
                let facts = json!([{"subject": "Beacon", "relation": "uses", "object": word}]);
                let memory = json!({
                    "content": content, "kind": kind, "visibility": visibility, "project": project,
                    "tags": [word], "facts": facts, "pinned": true,
                });
                self.owner.store(memory).await;
            }
        }
        self.owner
            .post("/v1/activity/events", json!({"app": "Zqmine", "window": "beacon"}))
            .await
            .ok();
        self.owner
            .post("/v1/topics", json!({"file_name": "own.md", "text": "The beacon of Zqmine"}))
            .await
            .ok();
        self.owner.post("/v1/tokens", json!({"name": "laptop"})).await.ok();
        for (_, writer) in self.callers.iter().filter(|(who, _)| "OTNAXL".contains(*who)) {
            let entities =
                json!([{"name": "till", "type": "repo"}, {"name": "shop", "type": "project"}]);
            let memory =
                json!({"content": "The shop has a till", "kind": "insight", "entities": entities});
            writer.store(memory).await;
            writer.settle().await;
        }
        self.fill(r#"["$topic", "$base", "$claimed"]"#).await;
        self.owner.settle().await;
    }

    async fn make(&self, prop: &str) -> String {
        let Self { owner, admin, site, .. } = self;
        let new = format!("prop{}x", self.made.fetch_add(1, Ordering::Relaxed));
        let id = |made: Value| text(&made["id"]).to_owned();
        let ours = format!("The beacon {new} of Zqours");
        let shared = |kind| json!({"content": ours, "kind": kind, "visibility": "shared", "project": "apollo"});
        let task = json!({"id": new, "title": ours, "project": "apollo"});
        let page = json!({"url": site.url(), "description": ours, "visibility": "shared", "project": "apollo"});
        match prop {
            "new" => {}
            "site" => return site.url(),
            "mine" => return id(owner.remember(&format!("The beacon {new} of Zqmine")).await),
            "ours" => return id(owner.store(shared("fact")).await),
            "archived" => {
                let memory = owner.store(shared("fact")).await;
                return id(owner.edit(&memory, json!({"state": "archived"})).await.ok());
            }
            "lesson" => return id(owner.store(shared("insight")).await),
            "promise" => return id(owner.store(shared("commitment")).await),
            "run" => return id(owner.post("/v1/runs", json!({"own": true})).await.ok()),
            "token" => return id(owner.post("/v1/tokens", json!({})).await.ok()["record"].take()),
            "job" => {
                let crawl = json!({"url": site.url(), "crawl": true});
                let job =
                    owner.post(&format!("/v1/knowledge/{new}/learn"), crawl).await.ok()["job"]
                        .take();
                return id(owner.job_reaches(&job, "completed").await);
            }
            "topic" => {
                let topic =
                    json!({"project": "apollo", "file_name": format!("{new}.md"), "text": ours});
                owner.post("/v1/topics", topic).await.ok();
                return format!("{new}.md");
            }
            "base" => _ = owner.post(&format!("/v1/knowledge/{new}/learn"), page).await.ok(),
            "task" => _ = owner.post("/v1/tasks", task).await.ok(),
            "locked" => {
                owner.post("/v1/tasks", task).await.ok();
                owner.post(&format!("/v1/tasks/{new}/locks"), json!({"paths": [new]})).await.ok();
            }
            "claimed" => {
                owner.post("/v1/tasks", task).await.ok();
                let claim =
                    json!({"id": new, "lease_seconds": 600, "paths": [format!("zqours/{new}")]});
                owner.post("/v1/tasks/claim", claim).await.ok();
            }
            "member" => admin.restrict("apollo", &[(&new, "reader")]).await,
            "leaver" => {
                _ = admin.patch(&format!("/v1/users/{new}"), json!({"suspended": true})).await.ok()
            }
            other => panic!("there is no prop {other}"),
        }
        new
    }
}

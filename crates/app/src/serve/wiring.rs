//! Starting this process's roles, and giving each its way to the others.

use std::{future::ready, sync::Arc};

use anyhow::Result;
use axum::{Router, extract::Request, response::IntoResponse as _};
use itertools::Itertools as _;
use scrubjay_consolidator::Schedule;
use scrubjay_core::{Error, ErrorKind, token::Signer};
use scrubjay_gateway::{Gateway, Identity, refuse, sign_in::SignIn};
use scrubjay_runtime::{
    Need, PRINCIPAL_HEADER, Peers, Relay, Repeats, Replicas, Services, Transport, Worker, guard,
};
use scrubjay_store::Store;
use tonic::{body::Body, service::Routes};
use tower::ServiceExt as _;

use super::{Process, layout::OTHER_SECRET, listeners::ProfilePort, settings::Role, tls};
use crate::secrets::secret_in;

/// The gRPC services that each role serves.
const SERVICES: [(Role, &str); 20] = [
    (Role::Ingest, "scrubjay.v1.IngestService"),
    (Role::Ingest, "scrubjay.v1.AccessService"),
    (Role::Ingest, "scrubjay.v1.JobService"),
    (Role::Ingest, "scrubjay.v1.KnowledgeService"),
    (Role::Ingest, "scrubjay.v1.ActivityService"),
    (Role::Ingest, "scrubjay.v1.TopicService"),
    (Role::Ingest, "scrubjay.internal.v1.ChangeService"),
    (Role::Ingest, "scrubjay.internal.v1.ModelService"),
    (Role::Ingest, "scrubjay.internal.v1.AdmissionService"),
    (Role::Search, "scrubjay.internal.v1.AdmissionService"),
    (Role::Search, "scrubjay.v1.SearchService"),
    (Role::Search, "scrubjay.internal.v1.LikenessService"),
    (Role::Search, "scrubjay.internal.v1.MeaningService"),
    (Role::Graph, "scrubjay.v1.GraphService"),
    (Role::Consolidator, "scrubjay.v1.ConsolidatorService"),
    (Role::Consolidator, "scrubjay.v1.DreamService"),
    (Role::Consolidator, "scrubjay.v1.ErasureService"),
    (Role::Ingest, "scrubjay.internal.v1.RowErasureService"),
    (Role::Search, "scrubjay.internal.v1.ScrubService"),
    (Role::Tasks, "scrubjay.v1.TaskService"),
];

impl Process {
    /// Returns what the main port is to serve.
    pub(super) async fn start_roles(&self, profiles: &[ProfilePort]) -> Result<Router> {
        let signer = self.layout.internal_key.clone();
        let mut peers = Peers { services: self.remote_services().await?, signer };
        if self.layout.needs_database() {
            let store = self.store.get_or_try_init(|| self.open_store()).await?;
            self.start_services(store, &mut peers).await?;
        }
        let internal = self.internal_routes(peers.services.clone())?;
        if !self.layout.runs(Role::Gateway) {
            return Ok(internal);
        }
        let public = self.start_gateway(peers, profiles).await?;
        if !self.layout.takes_internal_calls {
            return Ok(public);
        }
        // The gateway and the services answer at the same paths.
        Ok(Router::new().fallback(async move |request: Request| {
            let is_internal = request.headers().contains_key(PRINCIPAL_HEADER);
            (if is_internal { internal } else { public }).oneshot(request).await
        }))
    }

    async fn remote_services(&self) -> Result<Services> {
        let (mut services, trust) = (Services::absent(), tls::trust(&self.args.tls)?);
        for role in [Role::Ingest, Role::Search, Role::Graph, Role::Consolidator, Role::Tasks] {
            // Search never calls graph, but recall says when graph is down.
            let watched = role == Role::Graph && self.layout.runs(Role::Search);
            let urls = self.args.peers.of(role);
            if self.layout.runs(role) || urls.is_empty() || !(self.layout.calls(role) || watched) {
                continue;
            }
            let repeats = match role {
                Role::Ingest | Role::Tasks => Repeats::Unsafe,
                _ => Repeats::Safe,
            };
            let replicas = Replicas::new(role.into(), urls.to_vec(), trust.clone(), repeats);
            *transport_of(role, &mut services) = replicas.transport();
            let refresh = move || replicas.clone().refresh();
            self.health.depend_on(role.into(), Need::Helpful, &self.tasks, refresh).await;
        }
        Ok(services)
    }

    /// In the order that calls between them need.
    async fn start_services(&self, store: &Store, peers: &mut Peers) -> Result<()> {
        let Self { args, layout, health, tasks, .. } = self;
        let guarded =
            |routes: Routes| guard(routes, layout.internal_key.clone(), args.max_in_flight);
        let relay = Relay::new(self.open_bus().await?);
        let worker = Worker { store: store.clone(), relay, tries: args.work_tries };

        if layout.runs(Role::Ingest) {
            scrubjay_ingest::set_defaults(store, &args.lifecycle.read()?).await?;
            let extractor = args.language_model.open()?;
            peers.services.ingest = guarded(scrubjay_ingest::start(
                worker.clone(),
                extractor,
                args.crawling.open()?,
                args.activity.policy()?,
                args.access.audit_kept_for(),
                tasks,
            ));
        }
        if layout.runs(Role::Search) {
            let (index, embedder) = tokio::join!(self.open_index(store), self.open_embedder(store));
            let config = scrubjay_search::Config {
                index: index?,
                embedder: embedder?,
                reranker: scrubjay_embed::start_reranker(args.reranker.clone()).await,
                count_uses_every: args.count_uses_every,
            };
            let search = scrubjay_search::start(
                worker.clone(),
                peers.clone(),
                config,
                health.clone(),
                tasks,
            );
            peers.services.search = guarded(search.await?);
        }
        if layout.runs(Role::Graph) {
            peers.services.graph = guarded(scrubjay_graph::start(worker, peers.clone(), tasks));
        }
        if layout.runs(Role::Consolidator) {
            let schedule = Schedule {
                purge_every: args.consolidate_every,
                reshape_every: args.reshape_every,
                dream_every: args.dream_every,
                safeguard: self.safeguard()?,
                leading: self.elect(store),
            };
            let consolidator = scrubjay_consolidator::start(
                store.clone(),
                peers.clone(),
                schedule,
                self.backup_count()?,
                tasks,
            );
            peers.services.consolidator = guarded(consolidator);
        }
        if layout.runs(Role::Tasks) {
            peers.services.tasks = guarded(scrubjay_tasks::start(store.clone()));
        }
        Ok(())
    }

    /// The services here, as other processes call them.
    fn internal_routes(&self, mut services: Services) -> Result<Router> {
        let mut router = scrubjay_gateway::reflection()?;
        let here = SERVICES.into_iter().filter(|&(role, _)| self.layout.runs(role));
        for (role, service) in here.unique_by(|&(_, service)| service) {
            let transport = transport_of(role, &mut services).clone();
            let forward = async move |request: Request| {
                let outcome = transport.oneshot(request.map(Body::new)).await;
                outcome.unwrap_or_else(tonic::Status::into_http).into_response()
            };
            router = router.route(&format!("/{service}/{{method}}"), axum::routing::post(forward));
        }
        Ok(router.fallback(async |request: Request| {
            let cause = "this process does not serve that: call the gateway";
            refuse(
                request.headers(),
                Error::new(ErrorKind::NotFound, cause).because("unknown_route"),
            )
        }))
    }

    async fn start_gateway(&self, peers: Peers, profiles: &[ProfilePort]) -> Result<Router> {
        let health = self.health.clone();
        let can_serve = move || {
            let cut_off =
                health.is_down(Role::Ingest.into()) && health.is_down(Role::Search.into());
            ready(if cut_off {
                Err(Error::unavailable("ingest and search are down"))
            } else {
                Ok(())
            })
        };
        self.health.depend_on("services", Need::Vital, &self.tasks, can_serve).await;
        let identity = if self.args.no_auth {
            Identity::Local { alias: self.args.default_user.name()? }
        } else {
            Identity::Tokens(
                Signer::new(&self.args.data.secret()?)?
                    .also_accepting(secret_in(OTHER_SECRET)?.as_deref())?,
            )
        };
        let public_host = self.args.sign_in.public_url()?.map(|url| url.authority().to_owned());
        let gateway = Gateway::new(scrubjay_gateway::Config {
            peers,
            identity,
            sign_in: self.start_sign_in().await?,
            allowed_hosts: self.args.allowed_hosts.iter().cloned().chain(public_host).collect(),
            max_in_flight: self.args.max_in_flight,
            rate_limits: self.args.access.rate_limits(),
        })?;
        profiles.iter().for_each(|profile| profile.serve(&gateway));
        Ok(gateway.router()?)
    }

    async fn start_sign_in(&self) -> Result<Option<Arc<SignIn>>> {
        let Some(settings) = self.args.sign_in.settings()? else { return Ok(None) };
        let sign_in = SignIn::start(settings, &self.tasks)?;
        let watched = sign_in.clone();
        let check = move || ready(watched.check());
        self.health.depend_on("identity_provider", Need::Helpful, &self.tasks, check).await;
        Ok(Some(sign_in))
    }
}

fn transport_of(role: Role, services: &mut Services) -> &mut Transport {
    match role {
        Role::Ingest => &mut services.ingest,
        Role::Search => &mut services.search,
        Role::Graph => &mut services.graph,
        Role::Consolidator => &mut services.consolidator,
        Role::Tasks => &mut services.tasks,
        Role::Gateway => unreachable!("nothing calls the gateway"),
    }
}

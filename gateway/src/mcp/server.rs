//! The one MCP server, over stateless streamable HTTP and over stdio. It serves any set of tools.

use std::sync::Arc;

use async_trait::async_trait;
use axum::{
    Extension, Router,
    body::Body,
    extract::{Request, State},
    http::{
        HeaderValue,
        header::{ACCEPT, CONTENT_TYPE},
    },
    response::Response,
    routing::post,
};
use futures::{FutureExt as _, future::BoxFuture};
use itertools::Itertools as _;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt as _,
    model::{
        self, CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, Implementation,
        ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
        ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, Resource,
        ResourceContents, ResourceTemplate, ServerCapabilities, ServerConfig,
    },
    service::{RequestContext, ServerInitializeError},
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use scrubjay_core::{Error, ErrorKind, Result, limits, text::preview};
use scrubjay_runtime::trace;
use serde_json::{Map, Value};
use tracing::{Instrument as _, Span};

use super::tool::Tool;
use crate::{
    Caller, body,
    problem::{Problem, disclose},
};

/// Revision 2026-07-28 requires a lifetime and a scope of each list. Some change only with a release.
const FIVE_MINUTES_MS: u64 = 300_000;

/// What a client sees as one server.
pub(crate) struct ToolSet {
    name: &'static str,
    instructions: &'static str,
    tools: Vec<(model::Tool, Handler)>,
    /// Names that are answered but not listed, each with the tool that it stands for.
    aliases: &'static [(&'static str, &'static str)],
    resources: Option<&'static dyn Resources>,
}

/// Documents that a client may put in its model's context.
#[async_trait]
pub(crate) trait Resources: Sync {
    fn templates(&self) -> Vec<ResourceTemplate>;
    async fn list(&self, caller: Caller) -> Result<Vec<Resource>>;
    async fn read(&self, caller: Caller, uri: &str) -> Result<ResourceContents>;
}

type Handler =
    Box<dyn Fn(Caller, Map<String, Value>) -> BoxFuture<'static, CallToolResult> + Send + Sync>;

impl ToolSet {
    /// `answer` reads a call's arguments, runs its tool and puts the outcome in the set's envelope.
    pub(crate) fn new<Run: Sync, Answer>(
        name: &'static str,
        instructions: &'static str,
        tools: &'static [Tool<Run>],
        answer: fn(&'static Tool<Run>, Caller, Map<String, Value>) -> Answer,
    ) -> Self
    where
        Answer: Future<Output = CallToolResult> + Send + 'static,
    {
        let handler = |tool| -> Handler {
            Box::new(move |caller, given| answer(tool, caller, given).boxed())
        };
        let tools = tools.iter().map(|tool| (tool.definition(), handler(tool))).collect();
        Self { name, instructions, tools, aliases: &[], resources: None }
    }

    pub(crate) fn with_aliases(self, aliases: &'static [(&str, &str)]) -> Self {
        Self { aliases, ..self }
    }

    pub(crate) fn with_resources(self, resources: &'static dyn Resources) -> Self {
        Self { resources: Some(resources), ..self }
    }

    pub(super) fn listing(&self) -> ListToolsResult {
        ListToolsResult::with_all_items(self.tools.iter().map(|(tool, _)| tool.clone()).collect())
            .with_ttl_ms(FIVE_MINUTES_MS)
            .with_cache_scope(CacheScope::Public)
    }
}

/// Serves one client on standard input and output, until it hangs up.
pub(crate) async fn serve_stdio(caller: Caller, set: &'static ToolSet) -> Result<()> {
    match (Server { set, caller, request: Span::none() }).serve(rmcp::transport::stdio()).await {
        Ok(session) => session.waiting().await.map(drop).map_err(Error::internal),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(Error::invalid(format!("the MCP client failed to start: {error}"))),
    }
}

pub(crate) fn router(path: &str, set: &'static ToolSet) -> Router {
    Router::new().route(path, post(answer)).route(&format!("{path}/"), post(answer)).with_state(set)
}

/// Each request gets a server of its own, so any replica can answer it.
async fn answer(
    State(set): State<&'static ToolSet>,
    Extension(caller): Extension<Caller>,
    request: Request,
) -> Result<Response, Problem> {
    let (mut parts, body) = request.into_parts();
    let body = Body::from(body::read(body).await?);
    // Both directions are always JSON, so a client that does not say so is served all the same.
    parts.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    parts.headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));

    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(limits::REQUEST_BYTES)
        // Host and Origin have been checked by now, by the same rule as on every route.
        .disable_allowed_hosts();
    let server = Server { set, caller, request: Span::current() };
    let transport = StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::<NeverSessionManager>::default(),
        config,
    );
    Ok(transport.handle(Request::from_parts(parts, body)).await.map(Body::new))
}

/// A set of tools, acting for one caller.
#[derive(Clone)]
struct Server {
    set: &'static ToolSet,
    caller: Caller,
    /// rmcp calls tools from a task of its own, which the request's span would not reach.
    request: Span,
}

impl Server {
    fn resources(&self) -> Result<&'static dyn Resources, ErrorData> {
        let lacking = || {
            ErrorData::new(model::ErrorCode::METHOD_NOT_FOUND, "this server has no resources", None)
        };
        self.set.resources.ok_or_else(lacking)
    }
}

/// Unlike a tool's, a resource's failure is an error of the protocol.
fn protocol_error(error: Error) -> ErrorData {
    let Error { kind, message, .. } = disclose(error);
    match kind {
        ErrorKind::NotFound => ErrorData::resource_not_found(message, None),
        ErrorKind::InvalidArgument => ErrorData::invalid_params(message, None),
        _ => ErrorData::internal_error(message, None),
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder().enable_tools().build();
        capabilities.resources = self.set.resources.map(|_| Default::default());
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new(self.set.name, env!("CARGO_PKG_VERSION")))
            .with_instructions(self.set.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(self.set.listing())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let listing = self.resources()?.list(self.caller.clone()).instrument(self.request.clone());
        let result = ListResourcesResult::with_all_items(listing.await.map_err(protocol_error)?);
        Ok(result.with_ttl_ms(0).with_cache_scope(CacheScope::Private))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        let result = ListResourceTemplatesResult::with_all_items(self.resources()?.templates());
        Ok(result.with_ttl_ms(FIVE_MINUTES_MS).with_cache_scope(CacheScope::Public))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let reading = self.resources()?.read(self.caller.clone(), &request.uri);
        let contents = reading.instrument(self.request.clone()).await.map_err(protocol_error)?;
        let result = ReadResourceResult::new(vec![contents]);
        Ok(result.with_ttl_ms(0).with_cache_scope(CacheScope::Private).into())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tools = &self.set.tools;
        let alias = self.set.aliases.iter().find(|&&(alias, _)| alias == request.name);
        let wanted = alias.map_or(&*request.name, |&(_, name)| name);
        let Some((tool, handler)) = tools.iter().find(|(tool, _)| tool.name == wanted) else {
            let names = tools.iter().map(|(tool, _)| &tool.name).join(", ");
            let message =
                format!("{:?} is not one of the tools: {names}", preview(&request.name, 60));
            return Err(ErrorData::invalid_params(message, None));
        };
        let name = format!("tools/call {}", tool.name);
        let traceparent = context.meta.get_traceparent().unwrap_or_default();
        let span = self.request.in_scope(|| trace::span(&name, "server", traceparent));
        let call = handler(self.caller.clone(), request.arguments.unwrap_or_default());
        let result = call.instrument(span.clone()).await;
        trace::conclude(&span, result.is_error == Some(true));
        Ok(result.into())
    }
}

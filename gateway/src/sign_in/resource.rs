//! This server as protected resources (RFC 9728): the whole of it, and each MCP endpoint.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{MatchedPath, Request, State},
    http::{HeaderValue, StatusCode, header::WWW_AUTHENTICATE},
    middleware::{Next, from_fn_with_state},
    response::Response,
    routing::get,
};
use scrubjay_core::{Error, Result};
use serde_json::{Value, json};
use url::Url;

use super::Issuer;
use crate::{Profile, identity::bearer_token};

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

pub(super) struct Resources {
    origin: String,
    /// The whole server's is empty.
    paths: Vec<String>,
    issuer: Issuer,
    scopes: Vec<String>,
}

impl Resources {
    pub(super) fn new(public_url: &Url, issuer: Issuer, scopes: Vec<String>) -> Result<Self> {
        let is_allowed = |byte: u8| byte.is_ascii_graphic() && !b"\"\\".contains(&byte);
        if let Some(scope) = scopes.iter().find(|scope| !scope.bytes().all(is_allowed)) {
            return Err(Error::invalid(format!("{scope:?} is not an OAuth scope")));
        }
        let profiles = Profile::ALL.iter().map(|profile| format!("/mcp/{}", profile.name));
        let paths = [String::new(), "/mcp".to_owned()].into_iter().chain(profiles).collect();
        Ok(Self { origin: public_url.origin().ascii_serialization(), paths, issuer, scopes })
    }

    /// All reach the same memories, so a token for one is good for the others.
    pub(super) fn include(&self, audience: &str) -> bool {
        audience.split_at_checked(self.origin.len()).is_some_and(|(origin, path)| {
            origin.eq_ignore_ascii_case(&self.origin) && self.find(path).is_some()
        })
    }

    pub(super) fn advertise(self: &Arc<Self>, calls: Router) -> Router {
        let mut router = calls.route_layer(from_fn_with_state(self.clone(), challenge));
        for path in &self.paths {
            router = router.route(&format!("{WELL_KNOWN}{path}"), get(Json(self.metadata(path))));
        }
        router
    }

    fn find(&self, path: &str) -> Option<&str> {
        let path = path.strip_suffix('/').unwrap_or(path);
        self.paths.iter().map(String::as_str).find(|&known| known == path)
    }

    fn metadata(&self, path: &str) -> Value {
        let mut document = json!({
            "resource": format!("{}{path}", self.origin),
            "resource_name": "Scrubjay",
            "authorization_servers": [self.issuer.as_str()],
            "bearer_methods_supported": ["header"],
        });
        if !self.scopes.is_empty() {
            document["scopes_supported"] = json!(self.scopes);
        }
        document
    }

    fn challenge(&self, route: &str, had_token: bool) -> String {
        let (origin, path) = (&self.origin, self.find(route).unwrap_or_default());
        let mut challenge =
            format!(r#"Bearer realm="scrubjay", resource_metadata="{origin}{WELL_KNOWN}{path}""#);
        if !self.scopes.is_empty() {
            challenge.push_str(&format!(r#", scope="{}""#, self.scopes.join(" ")));
        }
        if had_token {
            challenge.push_str(r#", error="invalid_token""#);
        }
        challenge
    }
}

/// Makes each 401 say where to sign in.
async fn challenge(
    State(resources): State<Arc<Resources>>,
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Response {
    let had_token = bearer_token(request.headers()).is_some();
    let mut response = next.run(request).await;
    if response.status() == StatusCode::UNAUTHORIZED
        && let Ok(value) = HeaderValue::try_from(resources.challenge(route.as_str(), had_token))
    {
        response.headers_mut().insert(WWW_AUTHENTICATE, value);
    }
    response
}

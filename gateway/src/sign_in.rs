//! Sign-in through the team's OpenID Connect provider, with the gateway as an OAuth resource server.

mod claims;
mod jwt;
mod keys;
mod names;
mod provider;
mod resource;

use std::{fmt::Display, sync::Arc, time::Duration};

use axum::Router;
use scrubjay_core::{Error, ErrorKind, Principal, Result, time};
use scrubjay_runtime::Tasks;
use url::{Host, Url};

pub use self::{
    claims::{Mapping, Roles, Tenants},
    names::UserPrefix,
    provider::Issuer,
};
use self::{jwt::Jwt, provider::Provider, resource::Resources};

pub struct Settings {
    pub issuer: Issuer,
    /// The scheme, host and port at which clients reach the main port.
    pub public_url: Url,
    /// Audiences to accept besides this server's own URLs.
    pub audiences: Vec<String>,
    /// What clients are told to ask the provider for.
    pub scopes: Vec<String>,
    pub mapping: Mapping,
    pub refresh_every: Duration,
}

pub struct SignIn {
    provider: Arc<Provider>,
    resources: Arc<Resources>,
    audiences: Vec<String>,
    mapping: Mapping,
}

impl SignIn {
    /// Reads the provider's keys in the background, so one that is down does not stop the start.
    pub fn start(settings: Settings, tasks: &Tasks) -> Result<Arc<Self>> {
        let Settings { issuer, public_url, audiences, scopes, mapping, refresh_every } = settings;
        let resources = Arc::new(Resources::new(&public_url, issuer.clone(), scopes)?);
        let provider = Arc::new(Provider::new(issuer, refresh_every)?);
        tasks.spawn_abortable(provider.clone().follow());
        Ok(Arc::new(Self { provider, resources, audiences, mapping }))
    }

    /// Whether the last attempt to read the provider's keys worked.
    pub fn check(&self) -> Result<()> {
        self.provider.check()
    }

    /// Tells the provider's tokens from HMAC tokens, which have two parts.
    pub(crate) fn recognizes(&self, token: &str) -> bool {
        token.split('.').count() == 3
    }

    pub(crate) async fn verify(&self, token: &str) -> Result<Principal> {
        let jwt = Jwt::parse(token, self.provider.issuer())?;
        let keys = self.provider.keys_with(jwt.key_id()).await?;
        let claims = jwt.verify(&keys)?;
        claims.check_lifetime(time::now())?;
        let is_ours = |audience: &str| {
            self.resources.include(audience) || self.audiences.iter().any(|ours| ours == audience)
        };
        if !claims.texts("aud").into_iter().any(is_ours) {
            return Err(refuse("its audience is not this server"));
        }
        self.mapping.principal(&claims)
    }

    /// Adds to the main port's calls what a client needs to find the provider.
    pub(crate) fn advertise(&self, calls: Router) -> Router {
        self.resources.advertise(calls)
    }
}

/// Whether nobody on the way to a URL can read or change what passes.
pub fn is_confidential(url: &Url) -> bool {
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback)
}

fn refuse(cause: impl Display) -> Error {
    Error::new(ErrorKind::Unauthenticated, format!("the token is not valid: {cause}"))
        .because("token_invalid")
}

#[cfg(test)]
mod tests {
    use super::is_confidential;

    #[test]
    fn plain_http_is_confidential_only_on_loopback() {
        for (url, expected) in [
            ("https://login.example", true),
            ("http://localhost:8080", true),
            ("http://[::1]", true),
            ("http://login.example", false),
            ("http://localhost.example", false),
            ("http://192.0.2.7", false),
        ] {
            assert_eq!(is_confidential(&url.parse().unwrap()), expected, "{url}");
        }
    }
}

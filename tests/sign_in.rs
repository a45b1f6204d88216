//! Sign-in with the tokens of an OpenID Connect provider.

mod discovery;
mod key;
mod outages;
mod people;
mod provider;
mod rotation;
mod settings;
mod tokens;

use serde_json::{Value, json};

use self::{key::Key, provider::MockProvider};
use crate::harness::{Deployment, Service, User};

/// Only a name: tests reach the server at its own address, as a proxy in front of it would.
const PUBLIC_URL: &str = "https://memory.heron.example";
const YEAR_2100: i64 = 4_102_444_800;
const EAGER_REFRESH: (&str, &str) = ("SCRUBJAY_OIDC_REFRESH_EVERY", "100ms");

/// A deployment, and the provider that it trusts.
struct Team {
    deployment: Deployment,
    provider: MockProvider,
    /// The provider's only key at first.
    key: Key,
}

impl Team {
    async fn start(settings: &[(&str, &str)]) -> Self {
        Self::stopped().await.started(settings).await
    }

    async fn stopped() -> Self {
        let (mut deployment, provider) = (Deployment::stopped().await, MockProvider::start().await);
        deployment.set("SCRUBJAY_PUBLIC_URL", PUBLIC_URL);
        deployment.set("SCRUBJAY_OIDC_ISSUER", &provider.issuer());
        let key = Key::new("first", "ES256");
        provider.publish([key.public()]);
        Self { deployment, provider, key }
    }

    /// Does not wait for the provider, which may be down.
    async fn started(mut self, settings: &[(&str, &str)]) -> Self {
        let deployment = &mut self.deployment;
        settings.iter().for_each(|(name, value)| deployment.set(name, value));
        deployment.all().into_iter().for_each(|id| deployment.spawn(id));
        for id in deployment.all() {
            let is_optional = |name: &&str| ["embedder", "identity_provider"].contains(name);
            deployment[id].ready_with(|down| down.iter().all(is_optional)).await;
        }
        self
    }

    /// The claims of a good token for Ilse, with changes. A null takes a claim out.
    fn claims(&self, changes: Value) -> Value {
        let (issuer, audience) = (self.provider.issuer(), format!("{PUBLIC_URL}/mcp"));
        changed(json!({"iss": issuer, "aud": audience, "sub": "ilse", "exp": YEAR_2100}), changes)
    }

    fn with_claims(&self, changes: Value) -> User {
        self.deployment.caller(Some(&self.key.token(&self.claims(changes))))
    }

    fn signed_with(&self, key: &Key) -> User {
        self.deployment.caller(Some(&key.token(&self.claims(json!({})))))
    }

    async fn reports_provider_down(&mut self, expected: bool) {
        let gateway = self.deployment.first(Service::Gateway);
        let as_expected = |down: &[&str]| down.contains(&"identity_provider") == expected;
        self.deployment[gateway].ready_with(as_expected).await;
    }
}

fn changed(mut object: Value, changes: Value) -> Value {
    let members = object.as_object_mut().unwrap();
    members.extend(changes.as_object().unwrap().clone());
    members.retain(|_, value| !value.is_null());
    object
}

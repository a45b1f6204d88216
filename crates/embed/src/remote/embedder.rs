//! An embedding API, watched for a change of the model behind it.

mod form;

use std::time::{Duration, Instant};

use async_trait::async_trait;
use parking_lot::Mutex;
use scrubjay_core::{
    Error, Result, Vector,
    embedder::{Embedder, Model},
};
use scrubjay_provider::Provider;
use url::Url;

use self::form::{Form, Purpose, Reply};
use super::{Account, Endpoint};
use crate::{
    embedder::{Options, misconfigured},
    space::{self, PROBE},
};

/// A recall would rather go on with keywords than wait longer.
const QUERY_TIMEOUT: Duration = Duration::from_secs(3);
const PASSAGES_TIMEOUT: Duration = Duration::from_secs(60);
/// A server may restart with another model between two calls, and neither would fail.
const TRUSTED_FOR: Duration = Duration::from_secs(10);

pub(crate) struct RemoteEmbedder {
    api: Api,
    model: Model,
    probe: Vector,
    /// When the probe last got the same vector, unless a call has failed since.
    confirmed_at: Mutex<Option<Instant>>,
}

struct Api {
    endpoint: Endpoint,
    form: Form,
    model: String,
    dimensions: Option<usize>,
}

impl RemoteEmbedder {
    /// Learns which model answers, and its dimensions, by asking it for one vector.
    pub(crate) async fn connect(base: &Url, account: Account, options: &Options) -> Result<Self> {
        let provider = options.provider.unwrap_or_else(|| Provider::at(base));
        let name = account.model.unwrap_or_else(|| form::default_model(provider).to_owned());
        let form = Form::of(provider, &name).map_err(misconfigured)?;
        let endpoint = Endpoint::new("embedder", provider, form.url(base, &name), account.key)?;
        let mut api = Api { endpoint, form, model: name.clone(), dimensions: options.dimensions };
        let probe = match api.probe(PASSAGES_TIMEOUT).await {
            // A model of one size may refuse to be told any, even its own.
            Err(error) if !error.is_transient() && api.dimensions.is_some() => {
                api.dimensions = None;
                api.probe(PASSAGES_TIMEOUT).await?
            }
            outcome => outcome?,
        };
        let model = match &options.probes {
            Some(probes) => space::identify(&name, &probe, probes.as_ref()).await?,
            None => Model { name, dimensions: probe.components().len() },
        };
        Ok(Self { api, model, probe, confirmed_at: Mutex::new(Some(Instant::now())) })
    }

    async fn embed(&self, texts: &[String], purpose: Purpose) -> Result<Vec<Vector>> {
        let timeout = if purpose == Purpose::Query { QUERY_TIMEOUT } else { PASSAGES_TIMEOUT };
        let outcome =
            tokio::try_join!(self.api.embed(texts, purpose, timeout), self.confirm(timeout));
        outcome
            .and_then(|(vectors, ())| vectors.into_iter().map(|each| self.check(each)).collect())
            .inspect_err(|_| *self.confirmed_at.lock() = None)
    }

    fn check(&self, vector: Vector) -> Result<Vector> {
        match (vector.components().len(), self.model.dimensions) {
            (given, expected) if given == expected => Ok(vector),
            (given, expected) => {
                Err(self.api.endpoint.refused(format!("gave {given} dimensions, not {expected}")))
            }
        }
    }

    /// Fails if another model answers by now.
    async fn confirm(&self, timeout: Duration) -> Result<()> {
        if self.confirmed_at.lock().is_some_and(|then| then.elapsed() < TRUSTED_FOR) {
            return Ok(());
        }
        if !space::are_alike(&self.api.probe(timeout).await?, &self.probe) {
            return Err(Error::unavailable("the embedder's model has changed"));
        }
        *self.confirmed_at.lock() = Some(Instant::now());
        Ok(())
    }
}

impl Api {
    async fn probe(&self, timeout: Duration) -> Result<Vector> {
        Ok(self.embed(&[PROBE.to_owned()], Purpose::Passage, timeout).await?.remove(0))
    }

    /// One vector for each text, in order.
    async fn embed(
        &self,
        texts: &[String],
        purpose: Purpose,
        timeout: Duration,
    ) -> Result<Vec<Vector>> {
        let body = self.form.body(&self.model, texts, purpose, self.dimensions);
        let reply: Reply = self.endpoint.post(&body, timeout, "embeddings").await?;
        let vectors = reply.into_vectors();
        if vectors.len() != texts.len() || vectors.iter().any(Vec::is_empty) {
            let cause = format!("did not give one vector for each of {} texts", texts.len());
            return Err(self.endpoint.refused(cause));
        }
        Ok(vectors.iter().map(|components| Vector::quantize(components)).collect())
    }
}

#[async_trait]
impl Embedder for RemoteEmbedder {
    fn model(&self) -> Result<Model> {
        Ok(self.model.clone())
    }

    async fn embed_query(&self, query: &str) -> Result<Vector> {
        Ok(self.embed(&[query.to_owned()], Purpose::Query).await?.remove(0))
    }

    async fn embed_passages(&self, passages: Vec<String>) -> Result<Vec<Vector>> {
        let mut vectors = Vec::with_capacity(passages.len());
        let mut most = self.api.form.texts_per_request();
        while let Some(texts) = passages[vectors.len()..].chunks(most).next() {
            match self.embed(texts, Purpose::Passage).await {
                // Some servers take only 32 texts at once, or 10, and each says so in its own way.
                Err(error) if !error.is_transient() && texts.len() > 1 => most = texts.len() / 2,
                outcome => vectors.extend(outcome?),
            }
        }
        Ok(vectors)
    }
}

//! Plays `month.yaml` against the REST API.

use std::{collections::HashMap, time::Duration};

use anyhow::{Context as _, Result, ensure};
use jiff::{Span, Timestamp, ZonedDateTime, civil::Time};
use reqwest::{Client, Method};
use scrubjay_core::{Principal, Role, token::Signer};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};
use url::Url;

pub(super) const ADMIN: &str = "ines";
pub(super) const TEAMMATE: &str = "tomas";
/// The console marks this tenant's data as a sample.
const TENANT: &str = "sample-data";
/// The model may still be on its way, and the demo works without it.
const SETTLING_PATIENCE: Duration = Duration::from_secs(20);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Step {
    by: String,
    /// A method and a path. With none, `with` is a memory, shared unless it says otherwise.
    call: Option<String>,
    #[serde(default)]
    with: Value,
    /// What later steps call the reply's id, after a `$`.
    name: Option<String>,
    /// Waits for the user's background work first.
    #[serde(default)]
    settled: bool,
}

pub(super) fn principal(user: &str) -> Result<Principal> {
    let role = if user == ADMIN { Role::Admin } else { Role::Writer };
    Ok(Principal::new(TENANT.parse()?, user.parse()?, role))
}

pub(super) struct Team {
    client: Client,
    url: Url,
    signer: Signer,
    ids: HashMap<String, String>,
}

impl Team {
    pub(super) fn new(url: Url, signer: Signer) -> Result<Self> {
        Ok(Self { client: Client::builder().no_proxy().build()?, url, signer, ids: HashMap::new() })
    }

    pub(super) async fn play(mut self) -> Result<()> {
        let steps: Vec<Step> = serde_saphyr::from_str(include_str!("month.yaml"))?;
        for Step { by, call, mut with, name, settled } in steps {
            if settled {
                self.settle(&by).await?;
            }
            if call.is_none() {
                with["source"]["client"] = "scrubjay demo (sample data)".into();
                if with["visibility"].is_null() {
                    with["visibility"] = "shared".into();
                }
            }
            self.fill(&mut with)?;
            let reply =
                self.call(&by, call.as_deref().unwrap_or("POST /v1/memories"), with).await?;
            self.ids.extend(name.zip(reply["id"].as_str().map(str::to_owned)));
        }
        Ok(())
    }

    async fn call(&self, user: &str, call: &str, body: Value) -> Result<Value> {
        let (method, path) = call.split_once(' ').context("a call is a method and a path")?;
        let parts = path.split('/').map(|part| self.id(part).unwrap_or(part));
        let url = self.url.join(&Vec::from_iter(parts).join("/"))?;
        let request = self.client.request(method.parse::<Method>()?, url);
        let request = request.bearer_auth(self.signer.issue(&principal(user)?, None));
        let response = request.json(&if body.is_null() { json!({}) } else { body }).send().await?;
        let (status, reply) = (response.status(), response.json::<Value>().await?);
        ensure!(status.is_success(), "{call} failed: {}", reply["detail"]);
        Ok(reply)
    }

    async fn settle(&self, user: &str) -> Result<()> {
        let give_up_at = Instant::now() + SETTLING_PATIENCE;
        while self.call(user, "GET /v1/status", Value::Null).await?["pending"] != 0
            && Instant::now() < give_up_at
        {
            sleep(Duration::from_millis(50)).await;
        }
        Ok(())
    }

    fn id(&self, text: &str) -> Option<&str> {
        self.ids.get(text.strip_prefix('$')?).map(String::as_str)
    }

    fn fill(&self, value: &mut Value) -> Result<()> {
        match value {
            Value::String(text) if let Some(id) = self.id(text) => *text = id.to_owned(),
            Value::String(text) if let Some(when) = text.strip_prefix("day ") => {
                *text = moment(when)?.to_string();
            }
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.fill(item))?,
            Value::Object(fields) => fields.values_mut().try_for_each(|field| self.fill(field))?,
            _ => {}
        }
        Ok(())
    }
}

/// Reads `-3 14:00`, in days from today and local time. Today's are never still to come.
fn moment(when: &str) -> Result<Timestamp> {
    let (days, time) = when.split_once(' ').context("a moment is a day and a time")?;
    let (days, now) = (days.parse::<i64>()?, ZonedDateTime::now());
    let day = now.checked_add(Span::new().days(days))?;
    let moment = day.with().time(time.parse::<Time>()?).build()?.timestamp();
    Ok(if days == 0 { moment.min(now.timestamp()) } else { moment })
}

//! Reading and changing the life cycle's settings.

use std::collections::BTreeMap;

use scrubjay_core::{Error, Principal, Result, Role, lifecycle::Settings, limits, time};
use scrubjay_proto::v1::{GetLifecycleRequest, Lifecycle, UpdateLifecycleRequest};
use scrubjay_store::{Durability, Reach, Store};
use serde_json::Value;

use crate::{Ingest, changes::Changes};

/// Makes these the settings of every user who has not set their own.
pub async fn set_defaults(store: &Store, leaves: &BTreeMap<String, Value>) -> Result<()> {
    if !store.set_lifecycle_defaults(leaves).await? {
        return Ok(());
    }
    for tenant in store.tenants().await? {
        let mut writer = store.write(&tenant, Durability::Synced).await?;
        writer.review_all(&Reach::Fading, time::now()).await?;
        _ = writer.commit().await?;
    }
    Ok(())
}

impl Ingest {
    pub(crate) async fn lifecycle(
        &self,
        caller: Principal,
        _: GetLifecycleRequest,
    ) -> Result<Lifecycle> {
        let preferences =
            self.store.read(&caller.tenant).await?.preferences(&[&caller.user]).await?;
        let leaves = Settings::leaves("", preferences.settings_of(&caller.user)?.tree());
        Ok(Lifecycle {
            settings: leaves.into_iter().map(|(key, value)| (key, value.to_string())).collect(),
            changed: preferences.set_by(&caller.user).map(|(key, _)| key.clone()).collect(),
            fade_facts: preferences.fade_facts,
        })
    }

    pub(crate) async fn prefer(
        &self,
        caller: Principal,
        request: UpdateLifecycleRequest,
    ) -> Result<Lifecycle> {
        let UpdateLifecycleRequest { key, value, fade_facts } = request;
        if key.is_empty() && (fade_facts.is_none() || !value.is_empty()) {
            return Err(Error::invalid("key is required"));
        }
        let mut changes = Changes::begin(&self.store, caller.clone(), Durability::Synced).await?;
        if let Some(is_on) = fade_facts {
            caller.require(Role::Admin)?;
            changes.writer.set_fade_facts(is_on, changes.now).await?;
        }
        if !key.is_empty() {
            changes.prefer(&key, &value).await?;
        }
        self.relay.commit(changes.writer).await?;
        self.lifecycle(caller, GetLifecycleRequest {}).await
    }
}

impl Changes {
    /// `json` is empty to go back to the server's value.
    pub(crate) async fn prefer(&mut self, key: &str, json: &str) -> Result<()> {
        limits::check_text("value", json, limits::METADATA_CHARS)?;
        let (user, is_reset) = (&self.caller.user, json.is_empty());
        let default = Settings::default().get(key)?;
        let value = match is_reset {
            true => default,
            false => {
                serde_json::from_str(json).map_err(|_| Error::invalid("it is not JSON").at(key))?
            }
        };
        let leaves = Settings::leaves(key, value);
        Settings::with(&leaves)?;
        for (key, value) in &leaves {
            self.writer
                .set_preference(user, key, Some(value).filter(|_| !is_reset), self.now)
                .await?;
        }
        // Only these decide what the passes do.
        if ["consolidation", "contradiction", "decay"].iter().any(|group| key.starts_with(group)) {
            self.writer.review_all(&Reach::Owner(user.clone()), self.now).await?;
        }
        Ok(())
    }
}

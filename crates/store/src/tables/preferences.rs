//! Life-cycle settings: the server's, a tenant's and each user's.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use scrubjay_core::{Result, UserId, lifecycle::Settings};
use serde_json::Value;

use crate::{
    Reader, Store, Writer,
    sql::{Sql, json, sql},
};

const SERVER_DEFAULTS: &str = "life cycle";
const FADE_FACTS: &str = "fade_facts";

#[derive(Debug, Clone, Default)]
pub struct Preferences {
    /// Whether the tenant lets memories fade whose writers did not ask for it.
    pub fade_facts: bool,
    server: BTreeMap<String, Value>,
    users: HashMap<UserId, BTreeMap<String, Value>>,
}

impl Preferences {
    /// The settings that a user has changed.
    pub fn set_by(&self, user: &UserId) -> impl Iterator<Item = (&String, &Value)> {
        self.users.get(user).into_iter().flatten()
    }

    pub fn settings_of(&self, user: &UserId) -> Result<Settings> {
        Settings::with(self.server.iter().chain(self.set_by(user)))
    }
}

impl Store {
    /// Keeps the server's settings where every role finds them. Says whether they changed.
    pub async fn set_lifecycle_defaults(&self, leaves: &BTreeMap<String, Value>) -> Result<bool> {
        let stored = json(leaves)?;
        let is_new = self.setting(SERVER_DEFAULTS).await?.as_deref().unwrap_or("{}") != stored;
        if is_new {
            self.set_setting(SERVER_DEFAULTS, &stored).await?;
        }
        Ok(is_new)
    }
}

impl Reader {
    pub async fn settings(&mut self, user: &UserId) -> Result<Settings> {
        self.preferences(&[user]).await?.settings_of(user)
    }

    /// The server's, the tenant's, and those of `users`.
    pub async fn preferences(&mut self, users: &[&UserId]) -> Result<Preferences> {
        let query = sql!(
            "SELECT owner, name, value FROM preferences WHERE tenant = ? AND owner IN ? \
             UNION ALL SELECT '', name, value FROM settings WHERE name = ?",
            &self.tenant,
            Sql::list(users.iter().map(|user| user.as_str()).chain([""])),
            SERVER_DEFAULTS,
        );
        let rows: Vec<(String, String, Value)> =
            self.session.fetch(query, |row| Ok((row.next()?, row.next()?, row.next()?))).await?;
        let mut preferences = Preferences::default();
        for (owner, name, value) in rows {
            match (owner.as_str(), name.as_str()) {
                ("", FADE_FACTS) => preferences.fade_facts = value == true,
                ("", SERVER_DEFAULTS) => preferences.server = Settings::leaves("", value),
                ("", _) => {}
                _ => _ = preferences.users.entry(owner.parse()?).or_default().insert(name, value),
            }
        }
        Ok(preferences)
    }
}

impl Writer {
    /// Sets one leaf for a user, or with nothing goes back to the server's value.
    pub async fn set_preference(
        &mut self,
        user: &UserId,
        key: &str,
        value: Option<&Value>,
        now: Timestamp,
    ) -> Result<()> {
        self.prefer(user.as_str(), key, value, now).await
    }

    pub async fn set_fade_facts(&mut self, is_on: bool, now: Timestamp) -> Result<()> {
        self.prefer("", FADE_FACTS, Some(&is_on.into()), now).await?;
        self.apply_fading_policy(is_on, now).await
    }

    async fn prefer(
        &mut self,
        owner: &str,
        name: &str,
        value: Option<&Value>,
        now: Timestamp,
    ) -> Result<()> {
        self.register_tenant().await?;
        let tenant = &self.tenant;
        let statement = match value {
            Some(value) => sql!(
                "INSERT INTO preferences (tenant, owner, name, value, updated_at) VALUES (?, ?, ?, ?, ?) \
                 ON CONFLICT (tenant, owner, name) DO UPDATE SET value = excluded.value, updated_at = excluded.updated_at",
                tenant,
                owner,
                name,
                value.to_string(),
                now,
            ),
            None => sql!(
                "DELETE FROM preferences WHERE tenant = ? AND owner = ? AND name = ?",
                tenant,
                owner,
                name
            ),
        };
        self.session.execute(statement).await.map(drop)
    }
}

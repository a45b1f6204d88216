//! A user's time zone and deny rules.

use scrubjay_core::{
    Principal, Result, Role,
    activity::{DenyRules, Habits, time_zone, zone_name},
};
use scrubjay_proto::v1::{
    self, ActivitySettings, GetActivitySettingsRequest, UpdateActivitySettingsRequest,
};
use scrubjay_store::Durability;

use super::Activity;

impl Activity {
    pub(super) async fn settings(
        &self,
        caller: Principal,
        _: GetActivitySettingsRequest,
    ) -> Result<ActivitySettings> {
        self.describe(self.ingest.store.read(&caller.tenant).await?.habits(&caller.user).await?)
    }

    pub(super) async fn change_settings(
        &self,
        caller: Principal,
        request: UpdateActivitySettingsRequest,
    ) -> Result<ActivitySettings> {
        caller.require(Role::Writer)?;
        let mut writer = self.ingest.store.write_as(&caller, Durability::Synced).await?;
        let old = writer.habits(&caller.user).await?;
        let habits = Habits {
            time_zone: request.time_zone.unwrap_or(old.time_zone),
            rules: request
                .own_rules
                .map_or(old.rules, |v1::DenyRules { apps, titles }| DenyRules { apps, titles }),
        };
        habits.rules.validate()?;
        let settings = self.describe(habits.clone())?;
        writer.set_habits(&caller.user, &habits).await?;
        self.ingest.relay.commit(writer).await.map(|()| settings)
    }

    pub(super) fn shows_screenshots(&self) -> bool {
        self.policy.model_reads_screenshots && self.ingest.extractor.is_some()
    }

    fn describe(&self, habits: Habits) -> Result<ActivitySettings> {
        let to_wire = |DenyRules { apps, titles }| Some(v1::DenyRules { apps, titles });
        Ok(ActivitySettings {
            time_zone: zone_name(&time_zone(&habits.time_zone)?),
            server_rules: to_wire(self.policy.rules.clone()),
            own_rules: to_wire(habits.rules),
            model_reads_screenshots: self.shows_screenshots(),
        })
    }
}

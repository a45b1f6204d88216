//! The file of life-cycle settings.

use std::{collections::BTreeMap, fs, path::PathBuf};

use anyhow::{Context as _, Result};
use scrubjay_core::lifecycle::Settings;
use serde_json::Value;

use crate::{input, profiles::inherited};

const ALIAS: &str = "SYNAPTRA_CONFIG";

#[derive(clap::Args)]
pub(super) struct LifecycleArgs {
    /// A YAML file of life-cycle settings, for users who have not set their own
    #[arg(long, env = "SCRUBJAY_LIFECYCLE_CONFIG", value_name = "FILE")]
    lifecycle_config: Option<PathBuf>,
}

impl LifecycleArgs {
    pub(super) fn read(&self) -> Result<BTreeMap<String, Value>> {
        let Some(path) = self.lifecycle_config.clone().or_else(|| inherited(ALIAS).map(Into::into))
        else {
            return Ok(BTreeMap::new());
        };
        let name = path.display();
        let bytes = fs::read(&path).with_context(|| format!("cannot read {name}"))?;
        let tree = serde_saphyr::from_str(input::decode(&bytes, &name)?);
        let tree: Option<Value> =
            tree.map_err(|error| input::invalid(format!("{name}: {error}")))?;
        let mut leaves = Settings::leaves("", tree.unwrap_or_default());
        let known = Settings::default().tree();
        leaves.retain(|key, value| {
            // The other system's file also has groups for its storage and its model.
            let is_foreign =
                key.split_once('.').is_some_and(|(group, _)| known.get(group).is_none());
            if is_foreign {
                tracing::warn!(key, "{name} has a setting that does not apply");
            }
            !is_foreign && !value.is_null()
        });
        Settings::with(&leaves).map_err(|error| error.at(name))?;
        Ok(leaves)
    }
}

//! What Claude Code tells a hook.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tokio::task;

use crate::input;

#[derive(Serialize, Deserialize)]
pub(super) struct Event {
    /// It follows the agent's `cd`.
    pub(super) cwd: PathBuf,
    #[serde(flatten)]
    pub(super) occasion: Occasion,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "hook_event_name")]
pub(super) enum Occasion {
    SessionStart,
    UserPromptSubmit {
        prompt: String,
    },
    PreCompact(Session),
    SessionEnd(Session),
    #[serde(other)]
    Other,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Session {
    pub(super) session_id: String,
    pub(super) transcript_path: PathBuf,
}

impl Event {
    pub(super) async fn read() -> Result<Self> {
        Ok(serde_json::from_str(&task::spawn_blocking(input::from_stdin).await??)?)
    }
}

//! What a listener is told about its server.

use scrubjay_core::{
    Error, Result,
    activity::{SCREENSHOT_CHARS, TEXT_CHARS},
    limits::REQUEST_BYTES,
};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Setup {
    pub port: u16,
    pub language_model: Option<String>,
    /// Whether the database is a file that this process holds.
    pub is_embedded: bool,
    pub caps: Caps,
}

impl Setup {
    /// The app knows two modes of storage, so any database server goes by the second.
    pub(super) fn config(&self) -> Value {
        json!({
            "llm_enabled": self.language_model.is_some(),
            "llm_mode": if self.language_model.is_some() { "litellm" } else { "disabled" },
            "litellm_model": self.language_model.as_deref().unwrap_or_default(),
            "gemini_model": "",
            "mcp_port": self.port,
            "storage_mode": if self.is_embedded { "embedded_sqlite" } else { "open_local_neo4j" },
        })
    }
}

/// The sizes that the listener takes. None can be above the native API's.
#[derive(Clone, Copy)]
pub struct Caps {
    pub(super) request_bytes: usize,
    pub(super) text_chars: usize,
    pub(super) screenshot_chars: usize,
}

impl Caps {
    /// Reads the other system's variables.
    pub fn read(variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let cap = |name, default, most| {
            let Some(text) = variable(name) else { return Ok(default) };
            let cap = text.trim().replace('_', "").parse().ok();
            cap.filter(|cap| (1..=most).contains(cap)).ok_or_else(|| {
                Error::invalid(format!("{name} must be a whole number from 1 to {most}"))
            })
        };
        Ok(Self {
            request_bytes: cap("MAX_REQUEST_BYTES", 12_000_000, REQUEST_BYTES)?,
            text_chars: cap("MAX_TEXT_CHARS", TEXT_CHARS, TEXT_CHARS)?,
            screenshot_chars: cap(
                "MAX_SCREENSHOT_BASE64_CHARS",
                SCREENSHOT_CHARS,
                SCREENSHOT_CHARS,
            )?,
        })
    }
}

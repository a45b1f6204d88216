//! How a client reaches Scrubjay, and how its entry in the settings says so.

use serde_json::{Map, Value, json};

use super::McpClient;

const TOKEN_VARIABLE: &str = "SCRUBJAY_TOKEN";
const AUTHORIZATION: &str = "Authorization";

/// The keys of one transport. Codex refuses an entry that has some of each.
const STDIO_KEYS: &[&str] = &["command", "args", "env", "env_vars", "cwd"];
const HTTP_KEYS: &[&str] = &[
    "url",
    "httpUrl",
    "headers",
    "http_headers",
    "env_http_headers",
    "bearer_token_env_var",
    "oauth",
    "oauth_resource",
];

pub(crate) enum Route {
    Stdio { program: String, arguments: Vec<String>, token: Option<String> },
    Http { url: String, token: Option<String> },
}

impl Route {
    pub(crate) fn token(&self) -> Option<&str> {
        let (Self::Stdio { token, .. } | Self::Http { token, .. }) = self;
        token.as_deref()
    }

    pub(super) fn read(client: McpClient, entry: &Value) -> Option<Self> {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        if let Some(url) = text(&entry[client.url_key()]).or_else(|| text(&entry["url"])) {
            let header = entry[client.headers_key()][AUTHORIZATION].as_str();
            let token = header.and_then(|header| header.strip_prefix("Bearer "));
            return Some(Self::Http { url, token: token.map(str::to_owned) });
        }
        Some(Self::Stdio {
            program: text(&entry["command"])?,
            arguments: entry["args"].as_array().into_iter().flatten().filter_map(text).collect(),
            token: text(&entry["env"][TOKEN_VARIABLE]),
        })
    }

    /// Points `entry` along this route. What else the user put there stays, if it still applies.
    pub(super) fn write(&self, client: McpClient, entry: &mut Map<String, Value>) {
        set(entry, "type", client.transport_name(self).map(Value::from));
        match self {
            Self::Stdio { program, arguments, token } => {
                entry.retain(|key, _| !HTTP_KEYS.contains(&key.as_str()));
                set(entry, "command", Some(json!(program)));
                set(entry, "args", Some(json!(arguments)));
                // Unlike an argument, a variable does not show in the list of processes.
                set_within(entry, "env", TOKEN_VARIABLE, token.clone());
            }
            Self::Http { url, token } => {
                entry.retain(|key, _| !STDIO_KEYS.contains(&key.as_str()));
                for key in ["url", "httpUrl"] {
                    set(entry, key, (key == client.url_key()).then(|| json!(url)));
                }
                if token.is_some() {
                    set(entry, "bearer_token_env_var", None);
                }
                let header = token.as_ref().map(|token| format!("Bearer {token}"));
                set_within(entry, client.headers_key(), AUTHORIZATION, header);
            }
        }
    }
}

fn set(object: &mut Map<String, Value>, key: &str, value: Option<Value>) {
    match value {
        Some(value) => object.insert(key.to_owned(), value),
        None => object.shift_remove(key),
    };
}

fn set_within(entry: &mut Map<String, Value>, group: &str, key: &str, value: Option<String>) {
    let mut members = entry.get(group).and_then(Value::as_object).cloned().unwrap_or_default();
    if value.is_some() || members.contains_key(key) {
        set(&mut members, key, value.map(Value::from));
        set(entry, group, (!members.is_empty()).then_some(members.into()));
    }
}

//! The MCP clients that `scrubjay connect` knows, and where each keeps its servers.

mod jsonc;
mod route;
mod settings;
mod syntax;
mod toml;

use std::{env, path::PathBuf};

use anyhow::{Context as _, Result};

use self::syntax::Syntax;
pub(crate) use self::{route::Route, settings::Settings};

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum McpClient {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
    Codex,
    #[value(alias = "gemini-cli")]
    Gemini,
}

impl McpClient {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
        }
    }

    /// The file that holds this user's servers for every project.
    pub(crate) fn settings_file(self) -> Result<PathBuf> {
        let named = |variable| env::var_os(variable).filter(|it| !it.is_empty()).map(PathBuf::from);
        let home = |name| Some(dirs::home_dir()?.join(name));
        let file = || {
            Some(match self {
                Self::ClaudeCode => {
                    named("CLAUDE_CONFIG_DIR").or_else(dirs::home_dir)?.join(".claude.json")
                }
                Self::ClaudeDesktop => claude_desktop_folder()?.join("claude_desktop_config.json"),
                Self::Cursor => home(".cursor")?.join("mcp.json"),
                Self::Vscode => dirs::config_dir()?.join("Code").join("User").join("mcp.json"),
                Self::Codex => named("CODEX_HOME").or_else(|| home(".codex"))?.join("config.toml"),
                Self::Gemini => {
                    let home = named("GEMINI_CLI_HOME").or_else(dirs::home_dir)?;
                    home.join(".gemini").join("settings.json")
                }
            })
        };
        file().context("this account has no home folder")
    }

    /// Whether its settings can name a server by URL.
    pub(crate) fn speaks_http(self) -> bool {
        self != Self::ClaudeDesktop
    }

    fn syntax(self) -> &'static dyn Syntax {
        if self == Self::Codex { &toml::Toml } else { &jsonc::Jsonc }
    }

    fn servers_key(self) -> &'static str {
        match self {
            Self::Vscode => "servers",
            Self::Codex => "mcp_servers",
            _ => "mcpServers",
        }
    }

    /// To Gemini CLI, a plain `url` has meant the older SSE transport.
    fn url_key(self) -> &'static str {
        if self == Self::Gemini { "httpUrl" } else { "url" }
    }

    fn headers_key(self) -> &'static str {
        if self == Self::Codex { "http_headers" } else { "headers" }
    }

    /// The value of `type`, for the clients that ask for one.
    fn transport_name(self, route: &Route) -> Option<&'static str> {
        match (self, route) {
            (Self::ClaudeCode | Self::Vscode | Self::Cursor, Route::Stdio { .. }) => Some("stdio"),
            (Self::ClaudeCode | Self::Vscode, Route::Http { .. }) => Some("http"),
            _ => None,
        }
    }
}

/// On Windows, an app installed as a package reads its own copy of `%APPDATA%`.
fn claude_desktop_folder() -> Option<PathBuf> {
    const PACKAGED: &str = r"Packages\Claude_pzs8sxrjxfjjc\LocalCache\Roaming\Claude";
    let packaged = dirs::data_local_dir().map(|local| local.join(PACKAGED));
    let packaged = packaged.filter(|folder| cfg!(windows) && folder.is_dir());
    packaged.or_else(|| Some(dirs::config_dir()?.join("Claude")))
}

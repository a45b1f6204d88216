//! `scrubjay connect`: what it writes for each client, and that this works.

mod files;

use serde_json::{Value, json};
use tokio::process::Command;

use crate::harness::{Deployment, Home, Outcome, Service, StdioClient, items, one_user, text};

const PROGRAM: &str = env!("CARGO_BIN_EXE_scrubjay");
const CONFIG: &str =
    if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
const CURSOR: &str = ".cursor/mcp.json";
const CODEX: &str = ".codex/config.toml";
/// Only ever written to a file.
const REMOTE: [&str; 4] = ["--url", "https://memory.example", "--token", "acorn"];

async fn connect(home: &Home, client: &str, flags: &[&str]) -> Outcome {
    home.run(&[&["connect", client], flags].concat()).await
}

fn document(home: &Home, file: &str) -> Value {
    serde_json::from_str(&home.read(file)).unwrap()
}

/// Starts an entry's command as a client would, with none of the shell's variables.
async fn launch(entry: &Value) -> StdioClient {
    let mut command = Command::new(text(&entry["command"]));
    command.args(items(&entry["args"]).iter().map(text)).env_clear().kill_on_drop(true);
    let variables = entry["env"].as_object().into_iter().flatten();
    command.envs(variables.map(|(name, value)| (name, text(value))));
    StdioClient::start(command).await
}

#[tokio::test]
async fn each_json_client_gets_its_own_form_in_its_own_file() {
    let home = Home::new();
    let args = json!(["mcp", "--data", home.path("data")]);
    let plain = json!({"command": PROGRAM, "args": args});
    let typed = json!({"type": "stdio", "command": PROGRAM, "args": args});
    let (url, headers) = ("https://memory.example/mcp", json!({"Authorization": "Bearer acorn"}));
    let http = json!({"type": "http", "url": url, "headers": headers});
    let bridge = json!({
        "command": PROGRAM,
        "args": ["mcp", "--url", "https://memory.example"],
        "env": {"SCRUBJAY_TOKEN": "acorn"},
    });
    let desktop = format!("{CONFIG}/Claude/claude_desktop_config.json");
    let vscode = format!("{CONFIG}/Code/User/mcp.json");
    let cursor = json!({"url": url, "headers": headers});
    let gemini = json!({"httpUrl": url, "headers": headers});
    for (client, file, key, local, remote) in [
        ("claude-code", ".claude.json", "mcpServers", &typed, &http),
        ("claude-desktop", desktop.as_str(), "mcpServers", &plain, &bridge),
        ("cursor", CURSOR, "mcpServers", &typed, &cursor),
        ("vscode", vscode.as_str(), "servers", &typed, &http),
        ("gemini", ".gemini/settings.json", "mcpServers", &plain, &gemini),
    ] {
        for (flags, entry) in [(&[][..], local), (&REMOTE[..], remote), (&[][..], local)] {
            connect(&home, client, flags).await.ok();
            assert_eq!(document(&home, file), json!({key: {"scrubjay": entry}}), "{client}");
        }
        connect(&home, client, &["--remove"]).await.ok();
        assert_eq!(document(&home, file), json!({key: {}}), "{client}");
    }
}

#[tokio::test]
async fn codex_gets_a_table_with_the_keys_of_one_transport() {
    let home = Home::new();
    connect(&home, "codex", &REMOTE).await.ok();
    let remote = "[mcp_servers.scrubjay]\nurl = \"https://memory.example/mcp\"\n\
                  http_headers = { Authorization = \"Bearer acorn\" }\n";
    assert_eq!(home.read(CODEX), remote);
    connect(&home, "codex", &["--data", "/srv/my jay"]).await.ok();
    let local = format!("command = {PROGRAM:?}\nargs = [\"mcp\", \"--data\", \"/srv/my jay\"]\n");
    assert_eq!(home.read(CODEX), format!("[mcp_servers.scrubjay]\n{local}"));
    connect(&home, "codex", &["--remove"]).await.ok();
    assert_eq!(home.read(CODEX), "");
}

#[tokio::test]
async fn a_clients_own_variable_or_a_flag_moves_the_file() {
    let home = Home::new();
    for (client, variable, file) in [
        ("claude-code", "CLAUDE_CONFIG_DIR", "moved/.claude.json"),
        ("codex", "CODEX_HOME", "moved/config.toml"),
        ("gemini", "GEMINI_CLI_HOME", "moved/.gemini/settings.json"),
    ] {
        let mut command = home.command(&["connect", client]);
        Outcome::of(command.env(variable, home.path("moved")), "").await.ok();
        assert!(home.read(file).contains("scrubjay"), "{client}");
    }
    connect(&home, "claude-code", &["--file", ".mcp.json"]).await.ok();
    assert!(home.read(".mcp.json").contains("scrubjay"));
}

#[tokio::test]
async fn the_written_command_reaches_the_data_folders_server() {
    let mut deployment = Deployment::embedded().await;
    deployment.unset("SCRUBJAY_SECRET");
    let (deployment, home) = (deployment.started().await, Home::new());
    let data = deployment[deployment.first(Service::Gateway)].data();
    let (data, url) = (data.to_str().unwrap(), deployment.url());
    for flags in [&["--data", data][..], &["--data", data, "--url", &url]] {
        connect(&home, "cursor", flags).await.ok();
        let mut client = launch(&document(&home, CURSOR)["mcpServers"]["scrubjay"]).await;
        let fact = format!("Odile keeps {} hives", flags.len());
        client.tool("remember", json!({"content": fact})).await.ok();
        assert!(home.run(&["recall", "hives", "--data", data]).await.ok().contains(&fact));
    }
}

#[tokio::test]
async fn the_bridge_and_the_http_entry_both_act_as_the_tokens_user() {
    let ((deployment, ilse), home) = (one_user().await, Home::new());
    let entry = async |client| {
        let flags = ["--print", "--url", ilse.url(), "--token", ilse.token()];
        connect(&home, client, &flags).await.json()["mcpServers"]["scrubjay"].take()
    };
    let mut bridge = launch(&entry("claude-desktop").await).await;
    bridge.tool("remember", json!({"content": "Odile keeps bees"})).await.ok();

    let http = entry("claude-code").await;
    let token = text(&http["headers"]["Authorization"]).strip_prefix("Bearer ");
    let caller = deployment.caller(token).at(text(&http["url"]).to_owned());
    let call = json!({"name": "recall", "arguments": {"query": "bees"}});
    let reply = caller.mcp_request_at("", "tools/call", call).send().await.unwrap();
    assert!(reply.text().await.unwrap().contains("Odile keeps bees"));
    assert_eq!(ilse.list().await, ["Odile keeps bees"]);
}

#[tokio::test]
async fn printing_and_removing_nothing_make_no_file() {
    let home = Home::new();
    let printed = connect(&home, "codex", &["--print"]).await;
    assert!(printed.stderr.contains(CODEX), "{printed:?}");
    assert!(printed.ok().starts_with("[mcp_servers.scrubjay]\n"));
    assert!(connect(&home, "codex", &["--remove"]).await.ok().contains("is not connected"));
    assert_eq!(home.path("").read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn a_remote_server_without_a_sound_token_is_flagged() {
    let home = Home::new();
    let signing_in = connect(&home, "cursor", &REMOTE[..2]).await;
    assert!(signing_in.stderr.contains("must sign in"), "{signing_in:?}");
    let entry = json!({"url": "https://memory.example/mcp"});
    assert_eq!(document(&home, CURSOR)["mcpServers"]["scrubjay"], entry);
    assert_eq!(connect(&home, "claude-desktop", &REMOTE[..2]).await.failed("needs a token"), 2);
    assert_eq!(connect(&home, "cursor", &["--token", "a\nb"]).await.failed("plain ASCII"), 2);
    let plain = connect(&home, "cursor", &["--url", "http://memory.example", "--token", "a"]).await;
    assert!(plain.stderr.contains("unencrypted"), "{plain:?}");
}

//! MCP on the wire, as a client of an older revision speaks it.

use std::process::Stdio;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt as _, AsyncWriteExt as _, BufReader, Lines},
    process::{Child, ChildStdout, Command},
};

use super::{Reply, User, items, text, within_patience};

const REVISION: &str = "2025-06-18";

/// The parameters of `initialize`.
pub(crate) fn greeting(revision: &str) -> Value {
    let client = json!({"name": "scrubjay-tests", "version": "1"});
    json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client})
}

fn call(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

impl User {
    pub(crate) fn mcp_request(&self, method: &str, params: Value) -> RequestBuilder {
        self.mcp_request_at("/mcp", method, params)
    }

    pub(crate) fn mcp_request_at(&self, path: &str, method: &str, params: Value) -> RequestBuilder {
        let revision = params["protocolVersion"].as_str().unwrap_or(REVISION).to_owned();
        self.request(Method::POST, path)
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", revision)
            .json(&call(method, params))
    }

    /// The result of one call over HTTP.
    pub(crate) async fn mcp(&self, method: &str, params: Value) -> Value {
        result(Reply::to(self.mcp_request(method, params)).await.ok())
    }

    pub(crate) async fn tool(&self, name: &str, arguments: Value) -> ToolReply {
        ToolReply(self.mcp("tools/call", json!({"name": name, "arguments": arguments})).await)
    }

    pub(crate) async fn profile_tool(
        &self,
        profile: &str,
        name: &str,
        arguments: Value,
    ) -> ToolReply {
        let params = json!({"name": name, "arguments": arguments});
        ToolReply(self.profile_mcp(profile, "tools/call", params).await)
    }

    pub(crate) async fn profile_mcp(&self, profile: &str, method: &str, params: Value) -> Value {
        result(
            Reply::to(self.mcp_request_at(&format!("/mcp/{profile}"), method, params)).await.ok(),
        )
    }
}

/// A `scrubjay mcp` process, past its handshake.
pub(crate) struct StdioClient {
    child: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl StdioClient {
    pub(crate) async fn start(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut client = Self { child, replies };
        client.mcp("initialize", greeting(REVISION)).await;
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await;
        client
    }

    pub(crate) async fn tool(&mut self, name: &str, arguments: Value) -> ToolReply {
        ToolReply(self.mcp("tools/call", json!({"name": name, "arguments": arguments})).await)
    }

    /// Closes its input, as a host does, and checks that it leaves cleanly.
    pub(crate) async fn close(mut self) {
        let status = within_patience("the client ends", self.child.wait()).await.unwrap();
        assert!(status.success(), "{status}");
    }

    pub(crate) async fn mcp(&mut self, method: &str, params: Value) -> Value {
        self.send(call(method, params)).await;
        let line = within_patience("the client answers", self.replies.next_line()).await.unwrap();
        result(serde_json::from_str(&line.expect("the client has ended")).unwrap())
    }

    async fn send(&mut self, message: Value) {
        let stdin = self.child.stdin.as_mut().unwrap();
        stdin.write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }
}

fn result(mut response: Value) -> Value {
    assert!(response.get("result").is_some(), "{response}");
    response["result"].take()
}

/// The result of `tools/call`.
pub(crate) struct ToolReply(pub(crate) Value);

impl ToolReply {
    /// The text of a call that worked.
    #[track_caller]
    pub(crate) fn ok(&self) -> String {
        assert_ne!(self.0["isError"], true, "{}", self.0);
        self.text()
    }

    /// The `structuredContent` of a call that worked.
    #[track_caller]
    pub(crate) fn data(&self) -> &Value {
        self.ok();
        &self.0["structuredContent"]
    }

    #[track_caller]
    pub(crate) fn refused(&self, cause: &str) {
        assert_eq!(self.0["isError"], true, "{}", self.0);
        assert!(self.text().contains(cause), "{cause:?} is not named in {}", self.0);
    }

    fn text(&self) -> String {
        items(&self.0["content"]).iter().map(|block| text(&block["text"])).collect()
    }
}

/// Where a profile's tools are, or the `native` ones.
pub(crate) fn mcp_path(set: &str) -> String {
    if set == "native" { "/mcp".to_owned() } else { format!("/mcp/{set}") }
}

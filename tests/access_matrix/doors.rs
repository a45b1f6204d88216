//! Finding every way in, and trying one.

use std::fmt;

use http_body_util::{BodyExt as _, Full};
use prost::Message as _;
use reqwest::Method;
use scrubjay_gateway::Profile;
use scrubjay_proto::json::{as_text, read_as, shape};
use serde_json::{Value, json};
use tonic::{Code, Status, body::Body};
use tower::ServiceExt as _;

use super::world::World;
use crate::harness::{Reply, User, items, mcp_path, text};

pub(super) enum Door {
    Grpc {
        call: String,
    },
    /// A route of the main port has the rule of its call, and a profile's has its own.
    Route {
        profile: Option<&'static str>,
        rule: String,
        method: Method,
        path: String,
    },
    /// A tool, or with no name the reading of a resource.
    Mcp {
        set: &'static str,
        tool: Option<String>,
    },
}

pub(super) struct Answer {
    /// It succeeded, or met a conflict, which comes after the check of access.
    pub(super) passed: bool,
    pub(super) is_unauthenticated: bool,
    pub(super) is_malformed: bool,
    pub(super) body: String,
}

pub(super) async fn discover(world: &World) -> Vec<Door> {
    let calls = shape::public_services().flat_map(|service| Vec::from_iter(service.methods()));
    let mut doors = Vec::from_iter(calls.map(|call| Door::Grpc { call: call.name().to_owned() }));

    let document = world.owner.get("/openapi.json").await.ok();
    for (path, operations) in document["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let (rule, method) =
                (text(&operation["operationId"]).to_owned(), method.to_uppercase());
            doors.push(Door::Route {
                profile: None,
                rule,
                method: method.parse().unwrap(),
                path: path.clone(),
            });
        }
    }
    for profile in Profile::ALL {
        for path in profile.paths() {
            let probe = world.at(profile.name, &world.owner).request(Method::TRACE, path).send();
            let allowed = probe.await.unwrap().headers()["allow"].to_str().unwrap().to_owned();
            doors.extend(allowed.split(',').filter(|&method| method != "HEAD").map(|method| {
                Door::Route {
                    profile: Some(profile.name),
                    rule: format!("{}:{method}:{path}", profile.name),
                    method: method.parse().unwrap(),
                    path: path.to_owned(),
                }
            }));
        }
    }
    for set in Profile::ALL.iter().map(|profile| profile.name).chain(["native"]) {
        let ask = async |method| {
            Reply::to(world.owner.mcp_request_at(&mcp_path(set), method, json!({}))).await
        };
        let listing = ask("tools/list").await.ok();
        let tools = items(&listing["result"]["tools"]).iter();
        doors.extend(
            tools.map(|tool| Door::Mcp { set, tool: Some(text(&tool["name"]).to_owned()) }),
        );
        let has_resources = ask("resources/templates/list").await.body.contains("uriTemplate");
        doors.extend(has_resources.then_some(Door::Mcp { set, tool: None }));
    }
    doors
}

impl Door {
    pub(super) fn rule(&self) -> String {
        match self {
            Self::Grpc { call: rule } | Self::Route { rule, .. } => rule.clone(),
            Self::Mcp { set, tool } => format!("{set}/{}", tool.as_deref().unwrap_or("resources")),
        }
    }

    pub(super) async fn knock(&self, world: &World, caller: &User, arguments: Value) -> Answer {
        match self {
            Self::Grpc { call } => over_grpc(caller, call, arguments).await,
            Self::Route { profile, method, path, .. } => {
                let caller = profile.map_or_else(|| caller.clone(), |name| world.at(name, caller));
                over_rest(&caller, method, path, arguments).await
            }
            Self::Mcp { set, tool } => over_mcp(caller, set, tool.as_deref(), arguments).await,
        }
    }
}

impl fmt::Display for Door {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}{}",
            self.rule(),
            if matches!(self, Self::Grpc { .. }) { " by gRPC" } else { "" }
        )
    }
}

async fn over_grpc(caller: &User, name: &str, arguments: Value) -> Answer {
    let call = shape::public_services()
        .find_map(|each| each.methods().find(|call| call.name() == name))
        .unwrap();
    let message = read_as(&call.input(), arguments).unwrap().encode_to_vec();
    let frame = [&[0][..], &u32::try_from(message.len()).unwrap().to_be_bytes(), &message].concat();
    let mut request = http::Request::post(format!("/{}/{name}", call.parent_service().full_name()));
    request = request.header("content-type", "application/grpc");
    if caller.has_token() {
        request = request.header("authorization", caller.authorization());
    }
    let response = caller
        .channel()
        .oneshot(request.body(Body::new(Full::from(frame))).unwrap())
        .await
        .unwrap();
    let status = Status::from_header_map(response.headers()).unwrap_or(Status::ok(""));
    let body = response.into_body().collect().await.unwrap().to_bytes();
    Answer {
        passed: matches!(status.code(), Code::Ok | Code::Aborted),
        is_unauthenticated: status.code() == Code::Unauthenticated,
        is_malformed: matches!(status.code(), Code::InvalidArgument | Code::Internal),
        body: format!("{}{}", status.message(), String::from_utf8_lossy(&body)),
    }
}

async fn over_rest(caller: &User, method: &Method, pattern: &str, arguments: Value) -> Answer {
    let Value::Object(mut fields) = arguments else { panic!("arguments are an object") };
    let segment = |part: &str| match part.strip_prefix('{').and_then(|name| name.strip_suffix('}'))
    {
        Some(name) => as_text(&fields.remove(name).expect(name)),
        None => part.to_owned(),
    };
    let path = Vec::from_iter(pattern.split('/').map(segment)).join("/");
    let pairs = |fields: &serde_json::Map<_, _>| {
        Vec::from_iter(fields.iter().map(|(name, value)| (String::clone(name), as_text(value))))
    };
    let mut request = caller.request(method.clone(), &path);
    if let Some(Value::Object(query)) = fields.remove("?") {
        request = request.query(&pairs(&query));
    }
    request = match *method {
        Method::GET => request.query(&pairs(&fields)),
        Method::DELETE if fields.is_empty() => request,
        _ => request.json(&fields),
    };
    let Reply { status, body, .. } = Reply::to(request).await;
    Answer {
        passed: status < 300 || status == 409,
        is_unauthenticated: status == 401,
        is_malformed: ![401, 403, 404].contains(&status),
        body,
    }
}

async fn over_mcp(caller: &User, set: &str, tool: Option<&str>, arguments: Value) -> Answer {
    let (method, parameters) = match tool {
        Some(name) => ("tools/call", json!({"name": name, "arguments": arguments})),
        None => ("resources/read", arguments),
    };
    let Reply { status, body, .. } =
        Reply::to(caller.mcp_request_at(&mcp_path(set), method, parameters)).await;
    let result = &serde_json::from_str::<Value>(&body).unwrap()["result"];
    // Some profiles report a failure within their JSON.
    let data: Value =
        serde_json::from_str(result["content"][0]["text"].as_str().unwrap_or_default())
            .unwrap_or_default();
    Answer {
        passed: result.is_object() && result["isError"] != true && data["error"].is_null(),
        is_unauthenticated: status == 401,
        is_malformed: false,
        body: if result.is_object() { result.to_string() } else { body },
    }
}

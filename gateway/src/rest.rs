//! REST: each route reads one call's request, makes the call and writes its reply as JSON.

pub(crate) mod input;
pub(crate) mod openapi;

use axum::{
    Extension, Router,
    extract::Request,
    http::{Extensions, Method, header::CONTENT_TYPE},
    routing::{MethodFilter, MethodRouter, on},
};
use prost::Name;
use prost_reflect::MethodDescriptor;
use scrubjay_proto::{
    json::{self, shape},
    reply,
};
use scrubjay_runtime::Clients;
use tonic::{Response, Status};

use crate::problem::Problem;

pub(crate) fn router(routes: Vec<Route>) -> Router {
    routes.into_iter().fold(Router::new(), |router, route| router.route(route.path, route.handler))
}

/// Completes a reply with what the gateway knows of its request.
pub(crate) type Finish<Output> = fn(&Extensions, Output) -> scrubjay_core::Result<Output>;

pub(crate) struct Route {
    method: Method,
    /// A `{name}` in it fills the request's field of that name.
    pub(crate) path: &'static str,
    pub(crate) call: MethodDescriptor,
    pub(crate) handler: MethodRouter,
}

impl Route {
    pub(crate) fn new<Input, Output, Reply>(
        method: Method,
        path: &'static str,
        send: fn(Clients, Input) -> Reply,
        finish: Finish<Output>,
    ) -> Self
    where
        Input: Name + Default + 'static,
        Output: Name + 'static,
        Reply: Future<Output = Result<Response<Output>, Status>> + Send + 'static,
    {
        let handler = move |Extension(clients): Extension<Clients>, request: Request| async move {
            let extensions = request.extensions().clone();
            let input = input::read(request).await?;
            let output = finish(&extensions, reply(send(clients, input).await)?)?;
            Ok::<_, Problem>(([(CONTENT_TYPE, "application/json")], json::to_string(&output)))
        };
        let filter = MethodFilter::try_from(method.clone()).expect("a standard method");
        let input = shape::of::<Input>();
        let call = shape::public_services()
            .find_map(|service| service.methods().find(|call| call.input() == input))
            .expect("each public call has a request type of its own");
        Self { method, path, call, handler: on(filter, handler) }
    }
}

/// Whether a method's fields travel in the body, and not in the query string.
fn has_body(method: &Method) -> bool {
    matches!(*method, Method::POST | Method::PATCH)
}

//! The `learn` tool.

use scrubjay_core::Result;
use scrubjay_proto::{
    reply,
    v1::{LearnRequest, LearnResponse},
};
use scrubjay_runtime::Clients;
use serde_json::json;

use super::{
    card::quote,
    tool::{Arguments, Effect, Parameters, Reply, Tool},
};

pub(super) fn tool() -> Tool {
    Tool {
        name: "learn",
        description: "Add a url or a document to a knowledge base, for recall.",
        effect: Effect::Fetches,
        parameters: Parameters::default()
            .fields::<LearnRequest>(&[
                ("name", "The base"),
                ("url", ""),
                ("crawl", "Whole site"),
                ("limit", ""),
                ("content", ""),
                ("content_base64", "PDF"),
                ("document", "File name"),
                ("visibility", ""),
                ("project", ""),
            ])
            .require("name"),
        run: |clients, arguments| Box::pin(run(clients, arguments)),
    }
}

async fn run(clients: Clients, arguments: Arguments) -> Result<Reply> {
    let request: LearnRequest = arguments.into_request()?;
    let name = request.name.clone();
    let LearnResponse { chunks, added, job, redactions } =
        reply(clients.knowledge().learn(request).await)?;
    let reply = match job {
        Some(job) => Reply {
            text: format!(
                "Crawling into {} as job {}. Recall finds each page once it is read.",
                quote(&name),
                job.id,
            ),
            data: json!({"name": name, "job_id": job.id}),
        },
        None => Reply {
            text: format!("Learned into {}. Chunks: {chunks}, new: {added}.", quote(&name)),
            data: json!({"name": name, "chunks": chunks, "added": added}),
        },
    };
    Ok(reply.noting(&redactions))
}

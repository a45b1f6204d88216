//! A real model, behind a server that `SCRUBJAY_TEST_LLM_URL` names.

use std::env;

use scrubjay_core::language_model::{LanguageModel as _, Prompt};
use scrubjay_llm::RemoteModel;
use scrubjay_provider::Provider;
use serde_json::Value;

use crate::server::{prompt, settings};

#[tokio::test]
#[ignore = "needs llama.cpp's server"]
async fn a_real_server_keeps_to_the_schema_and_the_limit() {
    let url = env::var("SCRUBJAY_TEST_LLM_URL").expect("SCRUBJAY_TEST_LLM_URL is not set");
    let model = RemoteModel::new(settings(&url, Provider::OpenAi, "default")).unwrap();

    let whole = model.complete(&prompt()).await.unwrap();
    let reply: Value = serde_json::from_str(&whole.text).unwrap();
    assert!(reply["city"].is_string() && whole.tokens.is_some() && !whole.was_cut, "{whole:?}");
    assert!(model.complete(&Prompt { max_reply_tokens: 2, ..prompt() }).await.unwrap().was_cut);
}

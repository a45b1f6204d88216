//! What each provider is sent, and how its reply is read.

use scrubjay_core::language_model::{Completion, LanguageModel as _};
use scrubjay_llm::{RemoteModel, Settings};
use scrubjay_provider::Provider::{self, *};
use serde_json::{Value, json};

use crate::server::*;

/// Checks that `reply` is read as [`REPLY`], and returns the request.
async fn exchange(provider: Provider, model: &str, reply: Value) -> Request {
    let server = Server::answering(200, reply).await;
    let completion = server.model(provider, model).complete(&prompt()).await.unwrap();
    assert_eq!(completion, Completion { text: REPLY.into(), tokens: Some(42), was_cut: false });
    assert_eq!(server.calls(), 1);
    server.last()
}

/// Returns the body of the request that follows a refusal.
async fn after_refusal(server: &Server, model: &RemoteModel, message: &str) -> Value {
    server.answer(400, json!({"error": {"type": "invalid_request_error", "message": message}}));
    let before = server.calls();
    assert!(model.complete(&prompt()).await.unwrap_err().is_transient(), "{message}");
    assert_eq!(server.calls(), before + 1);
    server.answer(503, json!({}));
    model.complete(&prompt()).await.unwrap_err();
    server.last().body
}

#[tokio::test]
async fn openai_is_sent_a_strict_schema_and_the_models_whole_name() {
    let request = exchange(OpenAi, "mistral-medium", openai_reply(REPLY, "stop")).await;
    assert_eq!(request.path, "/v1/chat/completions");
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    let schema = json!({"name": "reply", "strict": true, "schema": prompt().schema});
    let expected = json!({
        "model": "mistral-medium",
        "stream": false,
        "messages": [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": INPUT}],
        "response_format": {"type": "json_schema", "json_schema": schema},
        "temperature": 0.0,
        "max_tokens": 50,
    });
    assert_eq!(request.body, expected);
}

#[tokio::test]
async fn anthropic_is_sent_the_schema_as_its_output_format() {
    let reply = json!({
        "type": "message",
        "role": "assistant",
        "content": [{"type": "text", "text": REPLY}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 30, "output_tokens": 12},
    });
    let request = exchange(Anthropic, "claude-haiku-4-5", reply).await;
    assert_eq!(request.path, "/v1/messages");
    assert_eq!(request.headers["x-api-key"], KEY);
    assert_eq!(request.headers["anthropic-version"], "2023-06-01");
    let expected = json!({
        "model": "claude-haiku-4-5",
        "stream": false,
        "system": INSTRUCTIONS,
        "messages": [{"role": "user", "content": INPUT}],
        "output_config": {"format": {"type": "json_schema", "schema": prompt().schema}},
        "max_tokens": 50,
    });
    assert_eq!(request.body, expected);
}

#[tokio::test]
async fn gemini_is_sent_the_schema_in_its_generation_config() {
    let content = json!({"role": "model", "parts": [{"text": REPLY}]});
    let reply = json!({
        "candidates": [{"content": content, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 30, "candidatesTokenCount": 12, "totalTokenCount": 42},
    });
    let Request { path, headers, body } = exchange(Gemini, "gemini-2.5-flash", reply).await;
    assert_eq!(path, "/v1beta/models/gemini-2.5-flash:generateContent");
    assert_eq!(headers["x-goog-api-key"], KEY);
    assert_eq!(body["systemInstruction"]["parts"], json!([{"text": INSTRUCTIONS}]));
    assert_eq!(body["contents"], json!([{"role": "user", "parts": [{"text": INPUT}]}]));
    let config = json!({
        "responseMimeType": "application/json",
        "responseJsonSchema": prompt().schema,
        "maxOutputTokens": 50,
    });
    assert_eq!(body["generationConfig"], config);
}

#[tokio::test]
async fn bedrock_is_sent_the_schema_as_a_tool_and_may_answer_with_it_or_in_text() {
    let call = json!({"toolUse": {"toolUseId": "t1", "name": "reply", "input": {"city": "Lyon"}}});
    for (content, stop_reason) in
        [(json!([{"text": "Here:"}, call]), "tool_use"), (json!([{"text": REPLY}]), "end_turn")]
    {
        let reply = json!({
            "output": {"message": {"role": "assistant", "content": content}},
            "stopReason": stop_reason,
            "usage": {"inputTokens": 30, "outputTokens": 12, "totalTokens": 42},
        });
        let Request { path, headers, body } =
            exchange(Bedrock, "amazon.nova-lite-v1:0", reply).await;
        assert_eq!(path, "/model/amazon.nova-lite-v1:0/converse");
        assert_eq!(headers["authorization"], format!("Bearer {KEY}"));
        assert!(body["system"][0]["text"].as_str().unwrap().starts_with(INSTRUCTIONS));
        assert_eq!(body["messages"], json!([{"role": "user", "content": [{"text": INPUT}]}]));
        assert_eq!(body["inferenceConfig"], json!({"maxTokens": 50}));
        let tool = &body["toolConfig"]["tools"][0]["toolSpec"];
        assert_eq!(tool["inputSchema"]["json"], prompt().schema);
    }
}

#[tokio::test]
async fn with_no_key_none_is_sent() {
    let server = Server::answering(401, json!({})).await;
    for provider in [OpenAi, Anthropic, Gemini, Bedrock] {
        let keyless = Settings { key: None, ..settings(&server.url, provider, "m") };
        RemoteModel::new(keyless).unwrap().complete(&prompt()).await.unwrap_err();
        for name in ["authorization", "x-api-key", "x-goog-api-key"] {
            assert_eq!(server.last().headers.get(name), None, "{provider}");
        }
    }
    assert_eq!(server.calls(), 4);
}

#[tokio::test]
async fn thinking_aloud_is_left_out_of_the_text() {
    exchange(OpenAi, "m", openai_reply(&format!("<think>Hm.</think>\n{REPLY}"), "stop")).await;
}

#[tokio::test]
async fn a_reply_that_ran_out_of_tokens_says_so_even_if_empty() {
    for text in [r#"{"ci"#, ""] {
        let server = Server::answering(200, openai_reply(text, "length")).await;
        let completion = server.model(OpenAi, "m").complete(&prompt()).await.unwrap();
        assert_eq!(completion, Completion { text: text.into(), tokens: Some(42), was_cut: true });
    }
}

#[tokio::test]
async fn a_server_that_refuses_a_schema_is_asked_for_any_json_and_then_in_words() {
    let server = Server::answering(200, json!({})).await;
    let model = server.model(OpenAi, "m");
    let refusal = "This response_format type is unavailable";

    let body = after_refusal(&server, &model, refusal).await;
    assert_eq!(body["response_format"], json!({"type": "json_object"}));
    let body = after_refusal(&server, &model, refusal).await;
    assert_eq!(body.get("response_format"), None);
    let instructions = body["messages"][0]["content"].as_str().unwrap();
    assert!(instructions.ends_with(&prompt().schema.to_string()), "{instructions}");

    server.answer(400, json!({"error": {"message": refusal}}));
    assert!(!model.complete(&prompt()).await.unwrap_err().is_transient());
}

#[tokio::test]
async fn a_model_that_refuses_max_tokens_or_a_temperature_is_not_sent_them_again() {
    let server = Server::answering(200, json!({})).await;
    let model = server.model(OpenAi, "my-deployment");

    let refusal = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
    let body = after_refusal(&server, &model, refusal).await;
    assert_eq!((body.get("max_tokens"), &body["max_completion_tokens"]), (None, &json!(50)));
    let body = after_refusal(&server, &model, "Unsupported value: 'temperature'").await;
    assert_eq!((body.get("temperature"), &body["max_completion_tokens"]), (None, &json!(50)));
    assert_eq!(body["response_format"]["type"], "json_schema");
}

#[tokio::test]
async fn other_providers_models_with_no_structured_output_are_asked_in_words() {
    let server = Server::answering(200, json!({})).await;
    for (provider, refusal, option) in [
        (Anthropic, "This model does not support output format.", "/output_config"),
        (Gemini, "JSON mode is not enabled", "/generationConfig/responseJsonSchema"),
        (Bedrock, "This model doesn't support tool use.", "/toolConfig"),
    ] {
        let body = after_refusal(&server, &server.model(provider, "m"), refusal).await;
        assert_eq!(body.pointer(option), None, "{provider}");
        assert!(body.to_string().contains("additionalProperties"), "{provider}");
    }
}

//! Putting a prompt in the terms that a server accepts.
//!
//! A model's name does not say which options its server takes, so that is learned from refusals.

use genai::chat::{
    ChatMessage, ChatOptions, ChatRequest, ChatResponseFormat, ContentPart, JsonSpec,
    ReasoningEffort, Tool,
};
use reqwest::StatusCode;
use scrubjay_core::language_model::{Image, Prompt};
use scrubjay_provider::Provider;
use serde_json::json;

/// The name of the schema, and of the tool that stands in for it.
const REPLY: &str = "reply";
/// What servers call structured output when they refuse it.
const FORMAT_WORDS: [&str; 8] = [
    "response_format",
    "json_schema",
    "json_object",
    "json mode",
    "responsejsonschema",
    "output_config",
    "output format",
    "tool use",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Dialect {
    provider: Provider,
    format: Format,
    /// Small local models wander at their servers' default temperature.
    sets_temperature: bool,
    /// OpenAI's newer name for `max_tokens`, which genai uses only for the models that it knows.
    says_max_completion_tokens: bool,
}

/// How the reply is held to the schema, from the strictest way to the loosest.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Format {
    Schema,
    /// The input of a tool, since genai sends Bedrock no schema for the reply itself.
    Tool,
    AnyJson,
    InstructionsAlone,
}

impl Dialect {
    pub(crate) fn of(provider: Provider) -> Self {
        Self {
            provider,
            format: if provider == Provider::Bedrock { Format::Tool } else { Format::Schema },
            sets_temperature: provider == Provider::OpenAi,
            says_max_completion_tokens: false,
        }
    }

    pub(crate) fn phrase(self, prompt: &Prompt) -> (ChatRequest, ChatOptions) {
        let Prompt { instructions, input, image, schema, max_reply_tokens } = prompt;
        let request = match image {
            None => ChatRequest::from_user(input.clone()),
            Some(Image { media_type, base64 }) => {
                let image = ContentPart::from_binary_base64(*media_type, base64.clone(), None);
                ChatRequest::new(vec![ChatMessage::user(vec![input.as_str().into(), image])])
            }
        };
        let spelled_out =
            || format!("{instructions}\n\nReply only with JSON of this schema: {schema}");
        let (request, response_format) = match self.format {
            Format::Schema => {
                let spec = JsonSpec::new(REPLY, schema.clone());
                (request.with_system(instructions), Some(spec.into()))
            }
            Format::Tool => {
                let tool = Tool::new(REPLY).with_description("Takes your reply.");
                let system = format!("{instructions}\n\nReply only by calling the tool `{REPLY}`.");
                (request.with_system(system).with_tools([tool.with_schema(schema.clone())]), None)
            }
            Format::AnyJson => {
                (request.with_system(spelled_out()), Some(ChatResponseFormat::JsonMode))
            }
            Format::InstructionsAlone => (request.with_system(spelled_out()), None),
        };
        let renames_limit = self.says_max_completion_tokens;
        let options = ChatOptions {
            response_format,
            temperature: self.sets_temperature.then_some(0.0),
            max_tokens: (!renames_limit).then_some(*max_reply_tokens),
            extra_body: renames_limit.then(|| json!({ "max_completion_tokens": max_reply_tokens })),
            // This is never sent. Without it, genai takes the end off a name such as `mistral-medium`.
            reasoning_effort: (self.provider == Provider::OpenAi)
                .then_some(ReasoningEffort::Budget(0)),
            // Moves a `<think>` block out of the text.
            normalize_reasoning_content: Some(true),
            // genai reads neither OpenAI's refusal nor Gemini's reason for blocking a prompt.
            capture_raw_body: Some(true),
            ..ChatOptions::default()
        };
        (request, options)
    }

    /// The dialect to try next, if the refusal is of an option that can be done without.
    pub(crate) fn after_refusal(self, status: StatusCode, body: &str) -> Option<Self> {
        if !matches!(status.as_u16(), 400 | 422) {
            return None;
        }
        let (body, is_openai) = (body.to_lowercase(), self.provider == Provider::OpenAi);
        let mut next = self;
        next.sets_temperature &= !body.contains("temperature");
        next.says_max_completion_tokens |=
            is_openai && body.contains("max_completion_tokens") && body.contains("unsupported");
        if FORMAT_WORDS.iter().any(|word| body.contains(word)) {
            next.format = match self.format {
                Format::Schema if is_openai => Format::AnyJson,
                _ => Format::InstructionsAlone,
            };
        }
        (next != self).then_some(next)
    }
}

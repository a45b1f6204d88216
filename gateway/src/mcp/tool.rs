//! What a tool is made of: its parameters, the arguments of one call, and the reply.

use futures::future::BoxFuture;
use prost::Name;
use rmcp::model::{self, CallToolResult, ContentBlock, ToolAnnotations};
use scrubjay_core::{Error, Result, text::preview};
use scrubjay_proto::json::{self, shape};
use scrubjay_runtime::Clients;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::card::CAUTION;
use crate::schema;

/// `Run` is what the tool does, in the form that its set calls it.
pub(crate) struct Tool<Run = fn(Clients, Arguments) -> BoxFuture<'static, Result<Reply>>> {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) effect: Effect,
    pub(crate) parameters: Parameters,
    pub(crate) run: Run,
}

/// What a call can do to stored memories, which clients use to decide when to ask their user.
pub(crate) enum Effect {
    Reads,
    Adds,
    /// Adds what it reads from an address that the caller names.
    Fetches,
    Alters,
}

impl<Run> Tool<Run> {
    pub(super) fn definition(&self) -> model::Tool {
        let hints = ToolAnnotations::new().open_world(false);
        let hints = match self.effect {
            Effect::Reads => hints.read_only(true),
            Effect::Adds => hints.destructive(false),
            Effect::Fetches => hints.destructive(false).open_world(true),
            Effect::Alters => hints.destructive(true),
        };
        model::Tool::new(self.name, self.description, self.parameters.schema()).annotate(hints)
    }
}

/// One flat object of plain types, since several model providers refuse anything more.
#[derive(Default)]
pub(crate) struct Parameters {
    properties: Map<String, Value>,
    required: Vec<&'static str>,
}

impl Parameters {
    /// `names` are apart by spaces, and a star marks the required. `property` gives each one's
    /// schema and description.
    pub(crate) fn named(names: &'static str, property: fn(&str) -> (Value, &'static str)) -> Self {
        names.split_whitespace().fold(Self::default(), |parameters, marked| {
            let name = marked.trim_end_matches('*');
            let (mut schema, description) = property(name);
            schema["description"] = description.into();
            let parameters = parameters.with(name, schema);
            if name == marked { parameters } else { parameters.require(name) }
        })
    }

    /// Offers fields of a request under their own names. A hint is empty where the name is enough.
    pub(crate) fn fields<Message: Name>(self, hints: &[(&str, &str)]) -> Self {
        let message = shape::of::<Message>();
        hints.iter().fold(self, |parameters, &(name, hint)| {
            let field = message.get_field_by_name(name).expect("the message has the field");
            let mut property = schema::of(&field);
            if !hint.is_empty() {
                property["description"] = hint.into();
            }
            parameters.with(name, property)
        })
    }

    pub(crate) fn with(mut self, name: &str, property: Value) -> Self {
        self.properties.insert(name.to_owned(), property);
        self
    }

    pub(crate) fn require(mut self, name: &'static str) -> Self {
        self.required.push(name);
        self
    }

    pub(crate) fn requires(&self, name: &str) -> bool {
        self.required.contains(&name)
    }

    fn schema(&self) -> Map<String, Value> {
        let required = (!self.required.is_empty()).then(|| ("required", json!(self.required)));
        let members = [("type", json!("object")), ("properties", json!(self.properties))];
        members.into_iter().chain(required).map(|(key, value)| (key.to_owned(), value)).collect()
    }

    pub(crate) fn read(&self, given: Map<String, Value>) -> Result<Arguments> {
        let mut arguments = Map::new();
        for (name, value) in given {
            let Some(property) = self.properties.get(&name) else {
                return Err(json::unknown_field(name, self.properties.keys()));
            };
            // Models send numbers, flags and lists encoded as strings, and null for "not given".
            let encoded = value.as_str().filter(|_| property["type"] != "string");
            encoded.map(|text| json::check_size(text.as_bytes())).transpose()?;
            let value = encoded.and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value);
            if !value.is_null() {
                arguments.insert(name, value);
            }
        }
        match self.required.iter().find(|&&name| !arguments.contains_key(name)) {
            Some(name) => Err(Error::invalid(format!("{name} is required"))),
            None => Ok(Arguments(arguments)),
        }
    }
}

pub(crate) fn plain(kind: &str) -> Value {
    json!({"type": kind})
}

pub(crate) fn one_of(words: &[&str]) -> Value {
    json!({"type": "string", "enum": words})
}

pub(crate) fn list(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

/// Lists tools whose handlers take the caller's clients and a type that their arguments are read into.
macro_rules! tools {
    ($property:path; $($name:literal($effect:ident, $parameters:literal) => $handler:path, $description:literal;)+) => {
        vec![$($crate::mcp::tool::Tool {
            name: $name,
            description: $description,
            effect: $crate::mcp::tool::Effect::$effect,
            parameters: $crate::mcp::tool::Parameters::named($parameters, $property),
            run: |clients, arguments| Box::pin(async move { $handler(clients, arguments.parse()?).await }),
        }),+]
    };
}
pub(crate) use tools;

/// The arguments of one call. Each is a parameter of its tool, and none is null.
pub(crate) struct Arguments(pub(crate) Map<String, Value>);

impl Arguments {
    /// Removes an argument that is the tool's own, and no field of its request.
    pub(crate) fn take(&mut self, name: &str) -> Option<Value> {
        self.0.shift_remove(name)
    }

    pub(crate) fn parse<Input: DeserializeOwned>(self) -> Result<Input> {
        serde_path_to_error::deserialize(Value::from(self.0))
            .map_err(|error| Error::invalid(preview(&error.to_string(), 300)))
    }

    pub(crate) fn into_request<Message: Name + Default>(self) -> Result<Message> {
        json::from_value(self.0.into())
    }
}

/// The same answer twice, as text and as data. Some clients show their model only the data.
pub(crate) struct Reply {
    pub(crate) text: String,
    pub(crate) data: Value,
}

impl From<Reply> for CallToolResult {
    fn from(Reply { text, mut data }: Reply) -> Self {
        if let Some(fields) = data.as_object_mut().filter(|_| text.contains(CAUTION)) {
            fields.shift_insert(0, "caution".into(), CAUTION.into());
        }
        let mut result = Self::success(vec![ContentBlock::text(text)]);
        result.structured_content = Some(data);
        result
    }
}

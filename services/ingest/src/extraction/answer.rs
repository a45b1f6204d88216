//! The form that a model is asked to answer in.

use std::sync::LazyLock;

use itertools::Itertools as _;
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use scrubjay_core::Category;
use serde::Deserialize;
use serde_json::Value;
use strum::VariantArray as _;

/// In the plain form that every provider takes: no references, and every property required.
pub(crate) fn plain_schema<Form: JsonSchema>() -> Value {
    let plain = |schema: &mut Schema| {
        for keyword in ["title", "format", "default"] {
            schema.remove(keyword);
        }
    };
    let settings =
        SchemaSettings::draft07().for_serialize().with_transform(RecursiveTransform(plain));
    let settings =
        settings.with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    settings.into_generator().into_root_schema_for::<Form>().into()
}

pub(super) static SCHEMA: LazyLock<Value> = LazyLock::new(plain_schema::<Answer>);

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
#[expect(dead_code, reason = "only its schema is used, since its facts are read one by one")]
struct Answer {
    facts: Vec<AnsweredFact>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub(super) struct AnsweredFact {
    #[serde(alias = "text", alias = "fact", alias = "memory")]
    pub(super) content: String,
    #[schemars(extend("enum" = Category::VARIANTS.iter().map(ToString::to_string).collect_vec()))]
    pub(super) category: String,
    // Signed, as the schema is: a number that points at nothing must not cost the fact.
    pub(super) line: i64,
    pub(super) entities: Vec<AnsweredEntity>,
    pub(super) relations: Vec<AnsweredRelation>,
    pub(super) replaces: Vec<i64>,
    pub(super) contradicts: Vec<i64>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub(super) struct AnsweredEntity {
    pub(super) name: String,
    pub(super) r#type: String,
    pub(super) aliases: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub(super) struct AnsweredRelation {
    pub(super) subject: String,
    pub(super) relation: String,
    pub(super) object: String,
}

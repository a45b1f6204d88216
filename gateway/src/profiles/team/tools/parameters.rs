//! The tools' parameters, each described once.

use serde_json::{Value, json};

use crate::{
    mcp::tool::{Parameters, list, one_of, plain},
    profiles::team::vocabulary::{
        CONCEPTS, DOMAINS, OBSERVATION_TYPES, SCOPES, SOURCE_TYPES, VISIBILITIES, categories,
    },
};

/// `user_id` and these names, of which a star marks the required.
pub(super) fn parameters(names: &'static str) -> Parameters {
    let (mut user, description) = property("user_id");
    user["description"] = description.into();
    Parameters::named(names, property).with("user_id", user)
}

fn property(name: &str) -> (Value, &'static str) {
    match name {
        "user_id" => (plain("string"), "Whom to act for; optional with a user token"),
        "project_id" => (plain("string"), "Letters, digits, _ . and -"),
        "memory_id" => (plain("string"), "Overrides the filters"),
        "query" => (plain("string"), "A question or keywords"),
        "content" => (plain("string"), "A sentence that stands alone"),
        "expires_at" => (plain("string"), "When to erase it, in ISO 8601"),
        "limit" => (plain("integer"), "The most to return"),
        "confidence" => (plain("number"), "From 0 to 1"),
        "wait" => (plain("boolean"), "Reply with the stored memories; default false"),
        "include_shared" => (plain("boolean"), "Default true when reading, false when deleting"),
        "filter_null_category" => (plain("boolean"), "Only memories with no category"),
        "scope" => (one_of(SCOPES), "Whether it belongs to a project"),
        "visibility" => (one_of(VISIBILITIES), "Yours alone, or the whole team's"),
        "domain" => (one_of(DOMAINS), "The field of work"),
        "observation_type" => (one_of(OBSERVATION_TYPES), "What sort of finding it is"),
        "source_type" => (one_of(SOURCE_TYPES), "How it was learned"),
        "category" => (
            one_of(&categories()),
            "tech_stack, convention, architecture and dependency belong to a project",
        ),
        "categories" => (list(one_of(&categories())), "Only these categories"),
        "concepts" => (list(one_of(CONCEPTS)), "Up to 5"),
        "tags" => (list(plain("string")), "Up to 20"),
        "related_memory_ids" => (list(plain("string")), "Up to 10"),
        "messages" => {
            let fields = json!({"role": plain("string"), "content": plain("string")});
            (list(json!({"type": "object", "properties": fields})), "Up to 500, in order")
        }
        other => unreachable!("{other} is not a parameter"),
    }
}

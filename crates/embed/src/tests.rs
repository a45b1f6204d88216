//! In the crate, so that tests can download a model that has no name, and give a key without
//! setting a variable.

mod folders;
mod real_models;
mod remote_embedder;
mod remote_reranker;
mod sources;

fn texts(texts: &[&str]) -> Vec<String> {
    texts.iter().map(ToString::to_string).collect()
}

//! Embedders and rerankers, local and remote.

mod catalog;
mod download;
mod embedder;
mod local;
mod remote;
mod reranker;
mod source;
mod space;
mod supervisor;
#[cfg(test)]
mod tests;

pub use embedder::{Options, load, start};
pub use reranker::{load_reranker, start_reranker};
pub use source::{RerankerSource, Source};
pub use space::Probes;

/// Makes ring the process's TLS provider. Call it before building any HTTP client.
pub fn install_tls() {
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds everywhere with only a C compiler"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // An error means that one is installed already.
    _ = provider.install_default();
}

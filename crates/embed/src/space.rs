//! Telling apart the models that have answered to one name, by their vectors for one fixed text.

use async_trait::async_trait;
use scrubjay_core::{Error, Result, Vector, embedder::Model};

/// Its vectors are stored, so a change to it would embed every memory again.
pub(crate) const PROBE: &str =
    "Seventeen jays cached 340 acorns beneath the oaks, then forgot six.";
/// Above this cosine, two vectors of the probe differ only by rounding or by hardware.
const SAME_MODEL: f32 = 0.98;
/// Only a server that answers at random gets this far.
const MODELS_PER_NAME: usize = 100;

/// Where all replicas keep each model's vector of the probe.
#[async_trait]
pub trait Probes: Send + Sync {
    /// The first vector that was ever offered for `model`, which may be this one.
    async fn first(&self, model: &Model, offered: &Vector) -> Result<Vector>;
}

/// The first model to answer to a name keeps it. Later ones are `name#2`, `name#3` and so on.
pub(crate) async fn identify(name: &str, probe: &Vector, probes: &dyn Probes) -> Result<Model> {
    for number in 1..=MODELS_PER_NAME {
        let name = if number == 1 { name.to_owned() } else { format!("{name}#{number}") };
        let model = Model { name, dimensions: probe.components().len() };
        if are_alike(&probes.first(&model, probe).await?, probe) {
            return Ok(model);
        }
    }
    Err(Error::invalid("the embedder keeps giving different vectors for the same text"))
}

pub(crate) fn are_alike(one: &Vector, other: &Vector) -> bool {
    let cosine = || one.to_unit().iter().zip(other.to_unit()).map(|(a, b)| a * b).sum::<f32>();
    one == other || (one.components().len() == other.components().len() && cosine() >= SAME_MODEL)
}

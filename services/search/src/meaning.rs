//! Comparing short texts that are not memories, such as the names of topics.

use itertools::Itertools as _;
use scrubjay_core::{Principal, Result, Vector, limits};
use scrubjay_proto::internal::{PairTextsRequest, PairTextsResponse, TextPair};
use scrubjay_runtime::blocking;

use crate::Search;

const MOST_TEXTS: usize = 1_000;
/// A thousand texts that are all alike would make half a million.
const MOST_PAIRS: usize = 10_000;

impl Search {
    pub(crate) async fn pair(
        &self,
        _: Principal,
        PairTextsRequest { texts, min_cosine }: PairTextsRequest,
    ) -> Result<PairTextsResponse> {
        limits::check("texts", texts.len(), MOST_TEXTS, "entries")?;
        limits::check_fraction("min_cosine", min_cosine)?;
        texts.iter().try_for_each(|text| limits::check_label("a text", text))?;
        let Some(embedder) = self.embedder.as_ref().filter(|_| texts.len() > 1) else {
            return Ok(PairTextsResponse::default());
        };
        let vectors = embedder.embed_passages(texts).await?;
        let pairs = blocking(move || closest_pairs(&vectors, min_cosine)).await?;
        Ok(PairTextsResponse { pairs })
    }
}

fn closest_pairs(vectors: &[Vector], min_cosine: f64) -> Vec<TextPair> {
    let units = (0..).zip(vectors.iter().map(Vector::to_unit)).collect_vec();
    let mut pairs = Vec::new();
    for (at, (first, one)) in units.iter().enumerate() {
        for (second, other) in &units[at + 1..] {
            let cosine = f64::from(one.iter().zip(other).map(|(x, y)| x * y).sum::<f32>());
            if cosine >= min_cosine {
                pairs.push(TextPair { first: *first, second: *second, cosine });
            }
        }
    }
    pairs.sort_by(|left, right| right.cosine.total_cmp(&left.cosine));
    pairs.truncate(MOST_PAIRS);
    pairs
}

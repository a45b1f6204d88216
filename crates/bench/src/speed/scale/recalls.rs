//! Timing recalls against the bare embedding of the same queries.

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use scrubjay_core::embedder::Embedder;
use serde_json::json;

use super::{
    exact::TOP,
    report::{Exploring, Timing},
};
use crate::{
    client::User,
    latency::Latency,
    speed::{
        rate::{Done, Rate},
        texts::{HUB, RARE_TAG, Texts},
    },
};

const WARM_UP: usize = 20;
/// Kinds of query other than the plain question are asked a tenth as often, and at least this often.
const FEWEST_QUERIES: usize = 5;
const ROUNDS: u32 = 3;

/// Asks queries, numbered so that a cache in the server cannot answer for the embedder.
pub(super) struct Recalls<'a> {
    embedder: &'a dyn Embedder,
    texts: Texts,
    asked: usize,
}

impl<'a> Recalls<'a> {
    pub(super) fn new(embedder: &'a dyn Embedder, texts: Texts) -> Self {
        Self { embedder, texts, asked: 0 }
    }

    /// Times each kind of query, one call at a time.
    pub(super) async fn timings(
        &mut self,
        large: &User<'_>,
        small: &User<'_>,
        questions: usize,
    ) -> Result<Vec<Timing>> {
        let (texts, few) = (self.texts, (questions / 10).max(FEWEST_QUERIES));
        let question = |number| texts.question(number);
        self.time("warm-up", large, &[], WARM_UP, question).await?;
        Ok(vec![
            self.time("questions", large, &[], questions, question).await?,
            self.time("rare tag", large, &[RARE_TAG], few, question).await?,
            self.time("small user", small, &[], few, question).await?,
            self.time("2,000 characters", large, &[], few, |n| texts.long_query(n)).await?,
            self.time("stop words", large, &[], few, Texts::stop_words).await?,
            self.time("punctuation", large, &[], few, Texts::punctuation).await?,
            self.time("common word", large, &[], few, |_| Texts::commonest_word()).await?,
        ])
    }

    /// Two hops from the hub, taking turns with recalls.
    pub(super) async fn explore(&mut self, user: &User<'_>, count: usize) -> Result<Exploring> {
        let (mut explores, mut recalls, mut neighbours) = (Vec::new(), Vec::new(), 0);
        for number in (self.asked..).take(count) {
            recalls.push(user.recall(&self.texts.question(number), TOP).await?.took);
            let (found, took) =
                user.post("v1/graph/explore", &json!({"entity": HUB, "depth": 2})).await?;
            explores.push(took);
            neighbours = found["neighbours"].as_array().map_or(0, Vec::len);
        }
        self.asked += count;
        let (explore, recall) =
            Latency::of(explores).zip(Latency::of(recalls)).context("there are no questions")?;
        Ok(Exploring { neighbours, p50_over_recall: explore.p50_ms / recall.p50_ms, explore })
    }

    /// Many clients at once for `span`, in rounds that take turns with the bare embedder's.
    pub(super) async fn rate(&mut self, user: &User<'_>, span: Duration) -> Result<Rate> {
        let (mut recalls, mut floor) = (Done::default(), Done::default());
        for _ in 0..ROUNDS {
            let question = |number| self.texts.question(self.asked + recalls.count + number);
            let embed = async |n| Ok(self.embedder.embed_query(&question(n)).await.map(drop)?);
            floor += Done::by_clients(span / ROUNDS, embed).await?;
            let recall = async |n| user.recall(&question(n), TOP).await.map(drop);
            let round = Done::by_clients(span / ROUNDS, recall).await?;
            recalls += round;
        }
        self.asked += recalls.count;
        Ok(Rate::of(recalls, floor))
    }

    async fn time(
        &mut self,
        queries: &'static str,
        user: &User<'_>,
        tags: &[&str],
        count: usize,
        query: impl Fn(usize) -> String,
    ) -> Result<Timing> {
        let (mut recalls, mut floors, mut hits) = (Vec::new(), Vec::new(), 0);
        for query in (self.asked..).take(count).map(query) {
            // Taking turns with the recalls, the floor meets the same load on the machine.
            let started = Instant::now();
            self.embedder.embed_query(&query).await?;
            floors.push(started.elapsed());
            let request = json!({ "query": query, "limit": TOP, "tags": tags });
            let answer = user.recall_with(&request).await.context(queries)?;
            recalls.push(answer.took);
            hits += answer.ids.len();
        }
        self.asked += count;
        let (recall, floor) =
            Latency::of(recalls).zip(Latency::of(floors)).context("there are no questions")?;
        Ok(Timing {
            queries,
            count,
            mean_hits: hits as f64 / count as f64,
            recall,
            floor,
            p50_over_floor: recall.p50_ms / floor.p50_ms,
            p99_over_p50: recall.p99_ms / recall.p50_ms,
        })
    }
}

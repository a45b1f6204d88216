//! Shaping a recall's reply to what an agent's context can take.

use std::ops::Range;

use jiff::Timestamp;
use scrubjay_core::{
    Error, Memory, Result, limits,
    text::{estimate_tokens, fit_to_budget, preview},
};
use scrubjay_proto::{
    convert, json,
    v1::{self, Hit, RecallRequest, RecallResponse},
};

use super::{candidates::Lacking, conflicts::Rivals, context::Context};
use crate::ranking::{CONFIDENT, Ranked, Signal};

/// A longer memory comes back as its matching passage.
const WHOLE_BYTES: usize = 2_000;

/// What a caller asked of the reply.
pub(super) struct Form {
    budget: Option<usize>,
    min_score: f64,
    explain: bool,
}

impl Form {
    pub(super) fn of(request: &RecallRequest) -> Result<Self> {
        let &RecallRequest { max_tokens, min_score, explain, .. } = request;
        let budget = match usize::try_from(max_tokens) {
            Ok(0) => None,
            Ok(budget) if budget >= limits::MIN_TOKEN_BUDGET => Some(budget),
            _ => {
                return Err(Error::invalid(format!(
                    "max_tokens is {max_tokens}, and must be at least {}",
                    limits::MIN_TOKEN_BUDGET
                )));
            }
        };
        limits::check_fraction("min_score", min_score)?;
        Ok(Self { budget, min_score, explain })
    }

    pub(super) fn reply(
        &self,
        found: Vec<(Memory, Ranked)>,
        rivals: &Rivals,
        contexts: Vec<Context>,
        lacking: &Lacking,
        now: Timestamp,
    ) -> RecallResponse {
        let mut reply = RecallResponse {
            degraded: !lacking.is_empty(),
            degraded_reasons: lacking.iter().map(|&part| part.into()).collect(),
            low_confidence: true,
            ..RecallResponse::default()
        };
        let Some(first) = found.first().map(|(_, ranked)| ranked.clone()) else { return reply };
        reply.low_confidence = first.score(&first) < CONFIDENT;
        reply.explanation = self.explained(&first.confidence);
        let hits = found.into_iter().map(|(memory, ranked)| Hit {
            explanation: self.explained(&ranked.signals),
            conflicts_with: rivals
                .get(&memory.id)
                .into_iter()
                .flatten()
                .map(ToString::to_string)
                .collect(),
            ..hit(memory, &ranked.span, ranked.score(&first), now)
        });
        reply.hits = hits.take_while(|hit| hit.score >= self.min_score).collect();
        match self.budget {
            Some(budget) => fit(reply, contexts, budget),
            None => with_contexts(reply, contexts),
        }
    }

    fn explained(&self, signals: &[Signal]) -> Vec<v1::Signal> {
        let to_wire = |signal: &Signal| v1::Signal {
            name: signal.name.to_owned(),
            value: rounded(signal.value),
            contribution: rounded(signal.contribution()),
        };
        signals.iter().filter(|signal| self.explain && signal.value != 0.0).map(to_wire).collect()
    }
}

pub(crate) fn hit(mut memory: Memory, span: &Range<u32>, score: f32, now: Timestamp) -> Hit {
    let content = &mut memory.body.content;
    let excerpt = content.len() > WHOLE_BYTES;
    if excerpt {
        // The span may be from before an edit.
        let passage = content.get(span.start as usize..span.end as usize);
        *content = passage.map_or_else(|| preview(content, WHOLE_BYTES / 4), str::to_owned);
    }
    Hit {
        memory: Some(convert::memory(memory, now)),
        score: rounded(score),
        excerpt,
        ..Hit::default()
    }
}

fn rounded(number: f32) -> f64 {
    (f64::from(number) * 1e6).round() / 1e6
}

fn with_contexts(mut reply: RecallResponse, contexts: Vec<Context>) -> RecallResponse {
    for (hit, context) in reply.hits.iter_mut().zip(contexts) {
        (hit.before, hit.after) = context;
    }
    reply
}

/// Cuts the reply so that the whole of it fits as JSON. Hits come first, then the best hits' contexts.
fn fit(mut bare: RecallResponse, contexts: Vec<Context>, budget: usize) -> RecallResponse {
    let hits = std::mem::take(&mut bare.hits);
    if estimate_tokens(&json::to_string(&bare)) > budget {
        (bare.explanation, bare.truncated) = (Vec::new(), true);
    }
    let holding = |hits: &[Hit], cut: bool| RecallResponse {
        hits: hits.to_vec(),
        truncated: cut || bare.truncated,
        ..bare.clone()
    };
    let render = |hits: &[Hit], cut| json::to_string(&holding(hits, cut));
    let (hits, cut) = fit_to_budget(hits, budget, render, shortened);
    if cut || contexts.is_empty() {
        return holding(&hits, cut);
    }
    let surrounded =
        |contexts: &[Context], cut| with_contexts(holding(&hits, cut), contexts.to_vec());
    let render = |contexts: &[Context], cut| json::to_string(&surrounded(contexts, cut));
    let (contexts, cut) = fit_to_budget(contexts, budget, render, |_, _| Context::default());
    surrounded(&contexts, cut)
}

/// A hit with only the start of its text, and without the fields that can be long.
fn shortened(hit: &Hit, max_chars: usize) -> Hit {
    let whole = hit.memory.clone().unwrap_or_default();
    let content = preview(&whole.content, max_chars);
    let excerpt = hit.excerpt || content != whole.content;
    let (title, tags, metadata, facets, details, source, entities, facts) = Default::default();
    let memory = v1::Memory {
        content,
        title,
        tags,
        metadata,
        facets,
        details,
        source,
        entities,
        facts,
        ..whole
    };
    Hit { memory: Some(memory), excerpt, score: hit.score, ..Hit::default() }
}

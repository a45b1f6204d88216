//! Each tenant's daily budget of tokens. A call reserves the most that it can use, so calls at once
//! on any number of replicas cannot overspend.

use std::time::Duration;

use jiff::{Timestamp, civil::Date, tz::Offset};
use scrubjay_core::{
    Error, Result, TenantId,
    language_model::{Completion, Prompt, TIMED_OUT, after_thinking},
    text::estimate_tokens,
    time,
};
use scrubjay_privacy::redact;
use scrubjay_store::{DailyUsage, Durability, Store};

use super::Extractor;

pub(crate) const OVER_BUDGET: &str = "llm_budget";

/// A call with less room than this for its reply is not worth making.
const LEAST_REPLY_TOKENS: u32 = 256;
/// A reservation whose worker has died lapses after this.
const RESERVED_FOR: Duration = Duration::from_mins(10);

impl Extractor {
    /// Makes a call within the budget, and charges for it. The completion always has its tokens.
    ///
    /// The input may be older than a rule of the privacy filter, and the answer may tell what an image
    /// showed, so both pass through it.
    pub(crate) async fn ask(
        &self,
        store: &Store,
        tenant: &TenantId,
        mut prompt: Prompt,
    ) -> Result<Completion> {
        prompt.input = redact(&prompt.input).text.into_owned();
        let day = today(time::now());
        let asked = tokens(&prompt.instructions)
            + tokens(&prompt.input)
            + tokens(&prompt.schema.to_string());
        let mut reserved = 0;
        if let Some(budget) = self.daily_tokens {
            let most = prompt.max_reply_tokens;
            reserved =
                amend(store, tenant, day, |usage| reserve(usage, budget, asked, most)).await?;
            prompt.max_reply_tokens = reserved - asked;
        }
        let mut outcome = self.model.complete(&prompt).await;
        let used = match &mut outcome {
            Ok(completion) => {
                completion.text = without_secrets(&completion.text);
                *completion.tokens.get_or_insert_with(|| asked + tokens(&completion.text))
            }
            // The provider may well have read it.
            Err(error) if error.reason == TIMED_OUT => asked,
            Err(_) => 0,
        };
        let charge = |usage: &mut DailyUsage| {
            usage.reserved = usage.reserved.saturating_sub(reserved);
            usage.tokens = usage.tokens.saturating_add(used);
            usage.calls += u32::from(outcome.is_ok());
            Ok(())
        };
        if reserved > 0 || used > 0 {
            amend(store, tenant, day, charge).await?;
        }
        outcome
    }
}

/// Takes the prompt's tokens and as many for the reply as there is room for, and returns their sum.
fn reserve(usage: &mut DailyUsage, budget: u32, asked: u32, most_for_reply: u32) -> Result<u32> {
    let (now, left) = (time::now(), budget.saturating_sub(usage.tokens));
    if left < asked + LEAST_REPLY_TOKENS {
        let message = format!(
            "the tenant has used {} of its {budget} tokens for today, and this needs more than is left",
            usage.tokens
        );
        return Err(Error::invalid(message).because(OVER_BUDGET));
    }
    if usage.reserved_until <= now {
        usage.reserved = 0;
    }
    let wanted = left.min(asked + most_for_reply);
    if usage.reserved.saturating_add(wanted) > left {
        return Err(Error::unavailable(
            "other calls hold the rest of the tenant's tokens for today",
        ));
    }
    (usage.reserved, usage.reserved_until) = (usage.reserved + wanted, now + RESERVED_FOR);
    Ok(wanted)
}

async fn amend<T>(
    store: &Store,
    tenant: &TenantId,
    day: Date,
    change: impl FnOnce(&mut DailyUsage) -> Result<T>,
) -> Result<T> {
    let mut writer = store.write(tenant, Durability::Repeatable).await?;
    let unused =
        DailyUsage { day, tokens: 0, calls: 0, reserved: 0, reserved_until: Timestamp::UNIX_EPOCH };
    let mut usage =
        writer.model_usage(day, 1).await?.pop().filter(|usage| usage.day == day).unwrap_or(unused);
    let outcome = change(&mut usage)?;
    writer.save_model_usage(&usage).await?;
    writer.commit().await.map(|_| outcome)
}

/// The JSON in a reply is filtered as JSON, or an escape before a secret would hide it.
fn without_secrets(reply: &str) -> String {
    let reply = after_thinking(reply);
    let start = reply.find(['{', '[']).unwrap_or(0);
    let end = reply.rfind(['}', ']']).map_or(reply.len(), |last| start.max(last + 1));
    [&reply[..start], &reply[start..end], &reply[end..]].map(|part| redact(part).text).concat()
}

fn tokens(text: &str) -> u32 {
    estimate_tokens(text).try_into().unwrap_or(u32::MAX)
}

pub(super) fn today(now: Timestamp) -> Date {
    Offset::UTC.to_datetime(now).date()
}

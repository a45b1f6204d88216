//! Whether a new fact ends the old one that it updates, and leaves alone the one that it only resembles.

use std::{collections::BTreeMap, fmt, time::Duration};

use anyhow::Result;
use scrubjay_core::{MemoryId, Principal, Role, time};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Server, client::User};

const OLD_AGE: Duration = Duration::from_hours(400 * 24);

#[derive(Debug, Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Split {
    Tuning,
    HeldOut,
}

#[derive(Deserialize)]
struct Pair {
    label: Label,
    kind: String,
    old: String,
    new: String,
    query: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Label {
    Update,
    Both,
}

#[derive(Debug, Default, Clone, Copy, Serialize)]
struct Tally {
    pairs: usize,
    retired: usize,
    flagged: usize,
    /// Of updates: the old is retired or flagged, and the new is the first hit.
    handled: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    model: String,
    updates: Tally,
    look_alikes: Tally,
    kinds: BTreeMap<String, Tally>,
    /// Each pair that came out wrong.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    misses: Vec<String>,
}

/// Stores a split's pairs as one new user's memories, and erases them again.
pub async fn run(server: &Server, split: Split) -> Result<Report> {
    let pairs: Vec<Pair> = serde_json::from_str(match split {
        Split::Tuning => include_str!("../data/updates/tuning.json"),
        Split::HeldOut => include_str!("../data/updates/held_out.json"),
    })?;
    let tenant = format!("bench-{}", MemoryId::generate()).parse()?;
    let user = server.user(Principal::new(tenant, "bench".parse()?, Role::Writer));
    let report = measure(&user, &pairs).await;
    user.erase_all().await?;
    // Nobody should tune on what is held out, so its misses are not shown.
    report.map(|report| {
        if matches!(split, Split::Tuning) {
            report
        } else {
            Report { misses: Vec::new(), ..report }
        }
    })
}

async fn measure(user: &User<'_>, pairs: &[Pair]) -> Result<Report> {
    let olds =
        pairs.iter().map(|pair| json!({"content": pair.old, "occurred_at": time::now() - OLD_AGE}));
    let olds = user.remember(&Vec::from_iter(olds)).await?;
    user.settle().await?;
    let news = user
        .remember(&Vec::from_iter(pairs.iter().map(|pair| json!({"content": pair.new}))))
        .await?;
    let mut report = Report { model: user.settle().await?, ..Report::default() };
    for ((pair, old), new) in pairs.iter().zip(olds).zip(news) {
        let review = user.get(&format!("v1/memories/{old}/review")).await?;
        let is_new = |memory: &serde_json::Value| memory["id"] == new.to_string();
        let (retired, flagged) = (
            !review["replaced_by"].is_null(),
            review["conflicts"].as_array().is_some_and(|all| all.iter().any(is_new)),
        );
        let is_first = user.recall(&pair.query, 10).await?.ids.first() == Some(&new);
        let handled =
            pair.label == Label::Update && (is_new(&review["replaced_by"]) || flagged) && is_first;
        let (total, is_miss) = match pair.label {
            Label::Update => (&mut report.updates, !handled),
            Label::Both => (&mut report.look_alikes, retired || flagged),
        };
        for tally in [total, report.kinds.entry(pair.kind.clone()).or_default()] {
            tally.pairs += 1;
            tally.retired += usize::from(retired);
            tally.flagged += usize::from(flagged);
            tally.handled += usize::from(handled);
        }
        let outcome = if retired {
            "retired"
        } else if flagged {
            "flagged"
        } else {
            "missed"
        };
        report.misses.extend(
            is_miss.then(|| format!("{outcome} {}: {} / {}", pair.kind, pair.old, pair.new)),
        );
    }
    Ok(report)
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.misses.iter().try_for_each(|miss| writeln!(out, "{miss}"))?;
        writeln!(out, "kind                  pairs  retired  flagged  handled")?;
        let totals = [("UPDATES", &self.updates), ("LOOK-ALIKES", &self.look_alikes)];
        for (kind, tally) in
            self.kinds.iter().map(|(kind, tally)| (kind.as_str(), tally)).chain(totals)
        {
            let Tally { pairs, retired, flagged, handled } = tally;
            writeln!(out, "{kind:<21}{pairs:>6}{retired:>9}{flagged:>9}{handled:>9}")?;
        }
        write!(
            out,
            "\nmodel     {}",
            if self.model.is_empty() { "none: keywords alone" } else { &self.model }
        )
    }
}

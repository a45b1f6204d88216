//! What one check found.

use std::fmt::Display;

use itertools::Itertools as _;

#[derive(serde::Serialize)]
pub(super) struct Finding {
    pub(super) check: String,
    pub(super) level: Level,
    detail: String,
    /// What to do, unless all is well.
    advice: Option<String>,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(super) enum Level {
    Ok,
    Warning,
    Failure,
}

impl Finding {
    pub(super) fn ok(check: impl Display, detail: impl Display) -> Self {
        // The alternate form of an error has its causes.
        let (check, detail) = (check.to_string(), format!("{detail:#}"));
        Self { check, level: Level::Ok, detail, advice: None }
    }

    pub(super) fn warning(check: impl Display, detail: impl Display, advice: impl Display) -> Self {
        Self { level: Level::Warning, advice: Some(advice.to_string()), ..Self::ok(check, detail) }
    }

    pub(super) fn failure(check: impl Display, detail: impl Display, advice: impl Display) -> Self {
        Self { level: Level::Failure, ..Self::warning(check, detail, advice) }
    }

    pub(super) fn table(findings: &[Self]) -> String {
        let width = findings.iter().map(|finding| finding.check.len()).max().unwrap_or(0);
        let row = |level: &str, check: &str, text: &str| {
            format!("{level:7}  {check:width$}  {}", text.replace('\n', "\\n"))
        };
        let rows = |Self { check, level, detail, advice }: &Self| {
            let advice = advice.as_ref().map(|advice| row("", "", &format!("-> {advice}")));
            [Some(row(&level.to_string(), check, detail)), advice]
        };
        findings.iter().flat_map(rows).flatten().join("\n")
    }
}

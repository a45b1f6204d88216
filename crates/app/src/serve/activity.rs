//! The flags that say how activity is treated.

use std::time::Duration;

use anyhow::Result;
use clap::builder::BoolishValueParser;
use scrubjay_core::activity::DenyRules;
use scrubjay_ingest::ActivityPolicy;

#[derive(clap::Args)]
#[group(id = "activity")]
#[command(next_help_heading = "Activity")]
pub(super) struct Args {
    /// More applications whose activity is never stored, apart by commas
    #[arg(long, env = "SCRUBJAY_DENY_APPS", value_name = "NAMES", value_delimiter = ',')]
    deny_apps: Vec<String>,
    /// More words of window titles whose activity is never stored, apart by commas
    #[arg(long, env = "SCRUBJAY_DENY_TITLES", value_name = "WORDS", value_delimiter = ',')]
    deny_titles: Vec<String>,
    /// Drop the built-in deny rules, for password managers, banks and private windows
    #[arg(long, env = "SCRUBJAY_NO_USUAL_DENY_RULES", value_parser = BoolishValueParser::new())]
    no_usual_deny_rules: bool,
    /// Show screenshots to the language model. Secrets in them cannot be redacted
    #[arg(long, env = "SCRUBJAY_LLM_SCREENSHOTS", value_parser = BoolishValueParser::new())]
    llm_screenshots: bool,
    /// How many bits of two screenshots' hashes may differ for the second to be a duplicate
    #[arg(long, env = "SCRUBJAY_DUPLICATE_SHOT_BITS", value_name = "BITS", default_value_t = 6, value_parser = clap::value_parser!(u32).range(..=64))]
    duplicate_shot_bits: u32,
    /// How soon the second must follow
    #[arg(
        long,
        env = "SCRUBJAY_DUPLICATE_SHOT_SECONDS",
        value_name = "SECONDS",
        default_value_t = 120
    )]
    duplicate_shot_seconds: u32,
}

impl Args {
    pub(super) fn policy(&self) -> Result<ActivityPolicy> {
        let mut rules = if self.no_usual_deny_rules {
            DenyRules::default()
        } else {
            scrubjay_privacy::usual_rules()
        };
        for (list, given) in
            [(&mut rules.apps, &self.deny_apps), (&mut rules.titles, &self.deny_titles)]
        {
            list.extend(
                given.iter().map(|entry| entry.trim().to_owned()).filter(|entry| !entry.is_empty()),
            );
        }
        rules.validate().map_err(|error| error.at("the deny rules"))?;
        Ok(ActivityPolicy {
            rules,
            model_reads_screenshots: self.llm_screenshots,
            duplicate_bits: self.duplicate_shot_bits,
            duplicate_within: Duration::from_secs(self.duplicate_shot_seconds.into()),
        })
    }
}

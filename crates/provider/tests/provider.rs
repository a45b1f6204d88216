//! Reading URLs, keys and `Retry-After`.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::time::Duration;

use jiff::{SignedDuration, Timestamp, fmt::rfc2822::DateTimePrinter};
use proptest::{prelude::*, test_runner::RngSeed};
use reqwest::header::HeaderMap;
use scrubjay_provider::{Pause, Provider, Provider::*};

const HOUR: Duration = Duration::from_hours(1);

fn headers(name: &'static str, value: &str) -> HeaderMap {
    HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())])
}

fn wait(name: &'static str, value: &str) -> Option<Duration> {
    Pause::default().begin(&headers(name, value), "")
}

#[test]
fn the_host_tells_the_provider() {
    for (url, provider) in [
        ("https://api.anthropic.com/v1", Anthropic),
        ("https://generativelanguage.googleapis.com", Gemini),
        ("https://generativelanguage.googleapis.com/v1beta/openai/", OpenAi),
        ("https://bedrock-runtime.eu-west-1.amazonaws.com", Bedrock),
        ("https://api.anthropic.com.example", OpenAi),
        ("http://localhost:11434", OpenAi),
    ] {
        assert_eq!(Provider::at(&url.parse().unwrap()), provider, "{url}");
    }
}

#[test]
fn a_url_may_have_a_version_a_slash_or_the_whole_route() {
    for (provider, model, given, route) in [
        (OpenAi, "m", &["", "/v1", "/v1/"][..], "/v1/chat/completions"),
        (OpenAi, "m", &["/api", "/api/v1/chat/completions/"], "/api/v1/chat/completions"),
        (OpenAi, "m", &["/v1beta/openai"], "/v1beta/openai/chat/completions"),
        (OpenAi, "m", &[], "/deployments/m/chat/completions?api-version=1"),
        (Anthropic, "m", &["/", "/v1"], "/v1/messages"),
        (Gemini, "models/m", &["", "/v1beta/models"], "/v1beta/models/m:generateContent"),
        (Bedrock, "arn:profile/m", &["", "/v1"], "/model/arn:profile%2Fm/converse"),
    ] {
        for path in given.iter().chain([&route]) {
            let url = provider.chat_url(&format!("http://host{path}").parse().unwrap(), model);
            assert_eq!(url.as_str(), format!("http://host{route}"), "{path}");
        }
    }
}

#[test]
fn a_key_is_trimmed_and_a_broken_one_is_refused_unquoted() {
    assert_eq!(OpenAi.headers(Some("sesame\r\n")).unwrap()["authorization"], "Bearer sesame");
    let error = Gemini.headers(Some("ses\name")).unwrap_err();
    assert_eq!(error.message, "the key must be one line of ASCII");
}

#[test]
fn a_wait_is_seconds_milliseconds_or_a_date_and_at_most_an_hour() {
    assert_eq!(wait("retry-after", "7"), Some(Duration::from_secs(7)));
    assert_eq!(wait("retry-after-ms", "1500"), Some(Duration::from_millis(1500)));
    assert_eq!(wait("retry-after", "1e99"), Some(HOUR));
    assert_eq!(wait("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
    for nonsense in ["soon", "-1", "NaN", ""] {
        assert_eq!(wait("retry-after", nonsense), None, "{nonsense}");
    }
    let later = Timestamp::now() + SignedDuration::from_mins(30);
    let date = DateTimePrinter::new().timestamp_to_rfc9110_string(&later).unwrap();
    assert!((HOUR / 4..=HOUR / 2).contains(&wait("retry-after", &date).unwrap()));
}

#[test]
fn gemini_names_its_wait_in_the_body() {
    let wait = |delay: &str| {
        let body = format!(r#"{{"error": {{"details": [{{"retryDelay": {delay}}}]}}}}"#);
        Pause::default().begin(&HeaderMap::new(), &body)
    };
    assert_eq!(wait(r#""7.5s""#), Some(Duration::from_millis(7500)));
    assert_eq!(wait(r#""86400s""#), Some(HOUR));
    for nonsense in [r#""-1s""#, r#""NaNs""#, r#""7""#, "null"] {
        assert_eq!(wait(nonsense), None, "{nonsense}");
    }
}

#[test]
fn a_shorter_wait_does_not_end_a_longer_one() {
    let pause = Pause::default();
    pause.begin(&headers("retry-after", "3600"), "");
    pause.begin(&headers("retry-after", "0"), "");
    assert!(pause.check("model").unwrap_err().retry_after > Some(HOUR / 2));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_header_asks_for_more_than_an_hour(value in "[-+0-9.einfNa ]{0,12}|[ -~]{0,32}") {
        prop_assert!(wait("retry-after", &value).max(wait("retry-after-ms", &value)) <= Some(HOUR));
    }
}

//! What the parsers and text functions promise for any input.

use jiff::Timestamp;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    Principal, Role, Vector,
    page::Page,
    text::{TermCounts, estimate_tokens, fit_to_budget, passages, preview, query_terms},
    time,
    token::Signer,
};

fn principals() -> impl Strategy<Value = Principal> {
    let name = "[a-zA-Z0-9_.-]{1,20}";
    let role = prop::sample::select(vec![Role::Reader, Role::Writer, Role::Admin]);
    let optional = || prop::option::of(name);
    (name, name, role, optional(), optional()).prop_map(|(tenant, user, role, project, token)| {
        Principal {
            project: project.map(|project| project.parse().unwrap()),
            token: token.map(|token| token.parse().unwrap()),
            ..Principal::new(tenant.parse().unwrap(), user.parse().unwrap(), role)
        }
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::with_cases(128)
    })]

    #[test]
    fn a_token_names_its_principal_under_its_own_secret_alone(principal in principals()) {
        let (ours, theirs) = (Signer::new("ours").unwrap(), Signer::new("theirs").unwrap());
        let token = ours.issue(&principal, None);
        prop_assert_eq!(ours.verify(&token, time::now()), Ok(principal));
        prop_assert!(theirs.verify(&token, time::now()).is_err());
    }

    #[test]
    fn a_token_with_any_character_changed_is_refused(
        principal in principals(),
        place: prop::sample::Index,
        other in "[a-zA-Z0-9._-]",
    ) {
        let signer = Signer::new("ours").unwrap();
        let token = signer.issue(&principal, None);
        let (mut changed, place) = (token.clone(), place.index(token.len()));
        changed.replace_range(place..=place, &other);
        prop_assert_eq!(signer.verify(&changed, time::now()).is_ok(), changed == token);
    }

    #[test]
    fn pages_give_every_item_once(count in 0..60_u32, size in 1..20_i32) {
        let (mut token, mut seen) = (String::new(), Vec::new());
        loop {
            let page = Page::<u32>::new(size, &token, &"filters").unwrap();
            let first = page.after.map_or(0, |after| after + 1);
            let mut items: Vec<_> = (first..count).take(page.fetch_size()).collect();
            token = page.cut(&mut items, |&item| item, |_| 1).unwrap();
            seen.extend(items);
            if token.is_empty() {
                break;
            }
            prop_assert!(Page::<u32>::new(size, &token, &"other filters").is_err());
        }
        prop_assert_eq!(seen, Vec::from_iter(0..count));
    }

    #[test]
    fn a_made_up_page_token_is_refused(token in ".{1,60}") {
        prop_assert_eq!(Page::<u32>::new(0, &token, &()).unwrap_err().reason, "invalid_cursor");
    }

    #[test]
    fn a_written_time_reads_back(micros in -30_000_000_000_000_000..200_000_000_000_000_000_i64) {
        let written = Timestamp::from_microsecond(micros).unwrap();
        prop_assert_eq!(time::parse(&written.to_string()), Ok(written));
    }

    #[test]
    fn passages_leave_out_nothing_but_white_space(text in "([a-zé钥]{1,30}[ .\n]{0,2}){0,500}") {
        let spans = passages(&text);
        for (offset, _) in text.char_indices().filter(|(_, letter)| !letter.is_whitespace()) {
            prop_assert!(spans.iter().any(|span| span.contains(&offset)));
        }
        prop_assert!(spans.into_iter().all(|span| text.get(span).is_some()));
    }

    #[test]
    fn any_text_holds_all_the_terms_of_itself_as_a_query(text in "\\PC{0,60}") {
        let stored = TermCounts::of(&text);
        prop_assert!(query_terms(&text).into_iter().all(|term| stored.weight(term) > 0.0));
    }

    #[test]
    fn case_and_accents_change_no_term(text in "[a-z ]{0,40}") {
        let dressed = text.replace('e', "é").replace('u', "u\u{308}").to_uppercase();
        prop_assert_eq!(query_terms(&dressed), query_terms(&text));
    }

    #[test]
    fn a_fitted_reply_is_within_its_budget(
        items in prop::collection::vec("[a-z0-9 钥]{0,200}", 0..12),
        budget in 5..300_usize,
    ) {
        let render = |items: &[String], cut| format!("{} {cut}", items.join("\n"));
        let shorten = |item: &String, chars| preview(item, chars);
        let (kept, cut) = fit_to_budget(items.clone(), budget, render, shorten);
        prop_assert!(estimate_tokens(&render(&kept, cut)) <= budget);
        prop_assert!(cut || kept == items);
    }

    #[test]
    fn bytes_keep_a_vectors_direction(components in prop::collection::vec(-1.0..1.0_f32, 64)) {
        let length = components.iter().map(|value| value * value).sum::<f32>().sqrt();
        let unit = Vector::quantize(&components).to_unit();
        let cosine: f32 = components.iter().zip(unit).map(|(a, b)| a * b / length).sum();
        prop_assert!(cosine > 0.9999);
    }
}

//! The JSON form, through its public functions.

use proptest::{
    collection::{btree_map, vec},
    option,
    prelude::*,
    test_runner::RngSeed,
};
use serde_json::{Value, json};

use super::{
    from_pairs, from_value,
    shape::{self, Shape},
    to_string, to_value,
};
use crate::v1;

#[test]
fn zeros_are_written_out_and_what_is_unset_is_null() {
    let reply = v1::GetStatusResponse {
        embedder: Some(v1::EmbedderStatus {
            state: v1::EmbedderState::Ready.into(),
            ..Default::default()
        }),
        ..Default::default()
    };
    let written = to_value(&reply);
    assert_eq!(written["embedder"], json!({"state": "ready", "model": "", "detail": ""}));
    assert_eq!((&written["pending"], &written["failures"]), (&json!(0), &json!([])));
    assert_eq!(
        to_string(&v1::Hit::default()),
        r#"{"memory":null,"score":0.0,"excerpt":false,"explanation":[],"before":[],"after":[],"conflicts_with":[]}"#
    );
}

#[test]
fn loose_spellings_read_like_exact_ones() {
    let loose = json!({
        "kinds": ["FACT"], "tags": "[\"kiln\",\"glaze\"]", "limit": 3.0, "project": null,
        "since": "2026-05-02T01:00+09:00",
    });
    let written = to_value(&from_value::<v1::RecallRequest>(loose).unwrap());
    assert_eq!(written["kinds"], json!(["fact"]));
    assert_eq!(written["tags"], json!(["kiln", "glaze"]));
    assert_eq!(written["limit"], 3);
    assert_eq!(written["since"], "2026-05-01T16:00:00Z");
}

#[test]
fn an_error_names_the_path_to_its_field() {
    for (memory, reason, message) in [
        (json!({"projekt": null}), "unknown_field", "unknown field `memories[1].projekt`"),
        (json!({"occurred_at": "soon"}), "invalid_time", "memories[1].occurred_at: \"soon\""),
        (json!({"tags": ["a", 1]}), "invalid_type", "memories[1].tags[1]: expected a string"),
        (json!({"tags": "a"}), "invalid_type", "memories[1].tags: expected a list"),
        (json!({"metadata": {"k": 1}}), "invalid_type", "memories[1].metadata.k: expected"),
        (json!({"visibility": "all"}), "invalid_value", "is not one of private, shared"),
        (json!(7), "invalid_type", "memories[1]: expected an object, found 7"),
    ] {
        let batch = json!({"memories": [{}, memory]});
        let error = from_value::<v1::BatchCreateMemoriesRequest>(batch).unwrap_err();
        assert_eq!(error.reason, reason, "{error}");
        assert!(error.message.contains(message), "{error}");
    }
}

#[test]
fn a_query_string_reads_like_a_body() {
    let pairs = [
        ("tags", "a, b"),
        ("tags", "c"),
        ("page_size", "7"),
        ("project", "12"),
        ("since", "2026-05-02T01:00 09:00"),
        ("until", "2026-05-03 10:00"),
    ];
    let body = json!({
        "tags": ["a", "b", "c"], "page_size": 7, "project": "12",
        "since": "2026-05-01T16:00:00Z", "until": "2026-05-03T10:00:00Z",
    });
    assert_eq!(from_pairs::<v1::ListMemoriesRequest>(pairs), Ok(from_value(body).unwrap()));

    for pairs in [
        &[("projekt", "a")][..],
        &[("page_size", "1.5")],
        &[("page_size", "4294967297")],
        &[("project", "a"), ("project", "b")],
    ] {
        let error = from_pairs::<v1::ListMemoriesRequest>(pairs.iter().copied()).unwrap_err();
        assert!(error.message.contains(pairs[0].0), "{error}");
    }
}

#[test]
fn every_public_field_has_a_json_form() {
    let pool = shape::of::<v1::Memory>().parent_pool().clone();
    let public = pool.all_messages().filter(|message| message.package_name() == "scrubjay.v1");
    for field in public.flat_map(|message| Vec::from_iter(message.fields())) {
        if let Shape::Choice(enumeration) = Shape::of(&field) {
            assert_eq!(shape::choice_name(&enumeration.default_value()), "unspecified");
        }
    }
}

prop_compose! {
    fn requests()(
        content in any::<String>(),
        kind in 0..=9,
        tags in vec(any::<String>(), 0..3),
        metadata in btree_map(any::<String>(), any::<String>(), 0..3),
        time in option::of((-62_135_596_800..250_000_000_000_i64, 0..1_000_000)),
        quarters in option::of(0..=4),
    ) -> v1::CreateMemoryRequest {
        let occurred_at =
            time.map(|(seconds, micros)| prost_types::Timestamp { seconds, nanos: micros * 1_000 });
        let importance = quarters.map(|quarters| f64::from(quarters) / 4.0);
        v1::CreateMemoryRequest {
            content, kind, tags, metadata, occurred_at, importance, ..Default::default()
        }
    }
}

fn values() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        any::<String>().prop_map(Value::from),
    ];
    leaf.prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            btree_map("due_at|uri|.", inner, 0..3).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_written_reads_back(request in requests()) {
        let written: Value = serde_json::from_str(&to_string(&request)).unwrap();
        prop_assert_eq!(&written, &to_value(&request));
        prop_assert_eq!(from_value(written), Ok(request));
    }

    #[test]
    fn any_value_is_read_or_refused_by_name(number in 1..=21_u32, value in values()) {
        let field = shape::of::<v1::CreateMemoryRequest>().get_field(number).unwrap();
        if let Err(error) = from_value::<v1::CreateMemoryRequest>(json!({field.name(): value})) {
            prop_assert_eq!(error.kind, scrubjay_core::ErrorKind::InvalidArgument);
            prop_assert!(error.message.contains(field.name()), "{}", error);
        }
    }
}

//! What a scope lets through, and what it keeps from having any effect.

use jiff::Timestamp;
use scrubjay_core::{
    Filter, Kind, Moment, ProjectFilter, Visibility,
    index::{Entry, Index, Label, Scope},
};

use crate::support::*;

type Edit = fn(&mut Entry);

/// In each case the memory that is wanted ranks below 20 that are not.
pub(crate) async fn every_filter_applies_before_the_top_is_taken(index: &dyn Index) {
    let apollo = || "apollo".parse().unwrap();
    let any = Filter::default;
    let cases: [(Filter, Edit, Edit); _] = [
        (any(), |_| {}, |other| other.pool = pool("user:bob")),
        (any(), |_| {}, |other| other.attributes.expires_at = NOW),
        (any(), |_| {}, |other| other.attributes.retired_at = NOW),
        (
            Filter { project: ProjectFilter::Exactly(apollo()), ..any() },
            |wanted| wanted.attributes.project = Label::of("apollo"),
            |_| {},
        ),
        (
            Filter { project: ProjectFilter::OrUnfiled(apollo()), ..any() },
            |_| {},
            |other| other.attributes.project = Label::of("gemini"),
        ),
        (
            Filter { kinds: vec![Kind::Topic, Kind::Decision], ..any() },
            |wanted| wanted.attributes.kind = Kind::Decision,
            |_| {},
        ),
        (
            Filter { labels: vec![vec!["red".into()], vec!["raw".into(), "ripe".into()]], ..any() },
            |wanted| wanted.attributes.tags = ["ripe", "big", "red"].map(Label::of).into(),
            |other| other.attributes.tags = ["red"].map(Label::of).into(),
        ),
        (
            Filter { visibility: Some(Visibility::Shared), ..any() },
            |wanted| wanted.pool = pool("tenant"),
            |_| {},
        ),
        (
            Filter { visibility: Some(Visibility::Private), ..any() },
            |_| {},
            |other| other.pool = pool("project:apollo"),
        ),
        (
            Filter { since: Some(time(NOW)), ..any() },
            |_| {},
            |other| other.attributes.occurred_at -= 1,
        ),
        (
            Filter { until: Some(time(NOW)), ..any() },
            |_| {},
            |other| other.attributes.occurred_at += 1,
        ),
    ];
    for (filter, edit_wanted, edit_other) in cases {
        let mut entries = vec![angled(entry(0, &["acorn under dry leaves"]), &[1.0])];
        entries.extend((1..=20).map(|number| angled(entry(number, &["acorn"]), &[0.0])));
        edit_wanted(&mut entries[0]);
        entries[1..].iter_mut().for_each(edit_other);
        put(index, entries).await;
        let scope = Scope { filter, ..scope() };
        assert_eq!(numbers(&by_words(index, &scope, "acorn", 1).await), [0], "{scope:?}");
        assert_eq!(numbers(&by_angle(index, &scope, 1).await), [0], "{scope:?}");
    }
}

pub(crate) async fn times_are_compared_to_the_microsecond(index: &dyn Index) {
    let year_one = "0001-01-01T00:00:00Z".parse::<Timestamp>().unwrap().as_microsecond();
    let last = Timestamp::MAX.as_second() * 1_000_000;
    for moment in [year_one + 1, -1, 0, NOW + 999_999, last - 1] {
        let timed = |edit: fn(&mut Entry, i64)| {
            [(1, moment - 1), (2, moment), (3, moment + 1)].map(|(number, micros)| {
                let mut entry = entry(number, &["acorn"]);
                edit(&mut entry, micros);
                entry
            })
        };
        let found = async |scope| numbers(&by_words(index, &scope, "acorn", 10).await);
        let (then, at) =
            (Scope { moment: Moment::present(time(moment)), ..scope() }, Some(time(moment)));

        put(index, timed(|entry, micros| entry.attributes.occurred_at = micros)).await;
        let filter = Filter { since: at, until: at, ..Filter::default() };
        assert_eq!(found(Scope { filter, ..then.clone() }).await, [2], "at {moment}");

        put(index, timed(|entry, micros| entry.attributes.holds_from = micros)).await;
        let as_of = Moment { as_of: at, ..then.moment };
        assert_eq!(found(Scope { moment: as_of, ..scope() }).await, [2, 1], "at {moment}");

        put(index, timed(|entry, micros| entry.attributes.recorded_at = micros)).await;
        let known_at = Moment { known_at: at, ..then.moment };
        assert_eq!(found(Scope { moment: known_at, ..scope() }).await, [2, 1], "at {moment}");

        put(index, timed(|entry, micros| entry.attributes.expires_at = micros)).await;
        assert_eq!(
            found(Scope { moment: then.moment.with_history(), ..then.clone() }).await,
            [3],
            "at {moment}"
        );

        put(index, timed(|entry, micros| entry.attributes.retired_at = micros)).await;
        assert_eq!(found(then.clone()).await, [3], "at {moment}");
        assert_eq!(
            found(Scope { moment: then.moment.with_history(), ..then }).await,
            [3, 2, 1],
            "at {moment}"
        );
    }
}

pub(crate) async fn labels_are_compared_to_the_last_bit(index: &dyn Index) {
    let Label(apollo) = Label::of("apollo");
    let labelled = |(number, label)| {
        let mut entry = entry(number, &["acorn"]);
        (entry.attributes.project, entry.attributes.tags) = (Label(label), [Label(label)].into());
        entry
    };
    put(index, (1..).zip([apollo, apollo - 1, apollo + 1, i64::MIN, i64::MAX]).map(labelled)).await;
    for filter in [
        Filter { project: ProjectFilter::Exactly("apollo".parse().unwrap()), ..Filter::default() },
        Filter { labels: vec![vec!["apollo".into()]], ..Filter::default() },
    ] {
        assert_eq!(numbers(&by_words(index, &Scope { filter, ..scope() }, "acorn", 10).await), [1]);
    }
}

pub(crate) async fn tenants_and_pools_are_kept_apart(index: &dyn Index) {
    let homes = (1..).zip(["user:ann", "user:apollo", "project:apollo", "project:ann", "tenant"]);
    let placed = |(number, home)| Entry { pool: pool(home), ..entry(number, &["acorn"]) };
    put(index, homes.map(|home| angled(placed(home), &[0.0]))).await;
    let rival = Scope { tenant: "rival".parse().unwrap(), ..scope() };
    index.write(&rival.tenant, puts([angled(entry(6, &["acorn"]), &[0.0])])).await.unwrap();
    remove(index, &[6]).await;

    let nobody = Scope { pools: Vec::new(), ..scope() };
    for (scope, expected) in [(scope(), &[5, 3, 1][..]), (rival, &[6]), (nobody, &[])] {
        assert_eq!(numbers(&by_words(index, &scope, "acorn", 10).await), expected);
        assert_eq!(numbers(&by_angle(index, &scope, 10).await), expected);
        assert_eq!(rarity(index, &scope, "acorn").await.is_none(), expected.is_empty());
    }
    assert_eq!(held(index).await, [1, 2, 3, 4, 5]);
}

pub(crate) async fn other_peoples_words_move_no_score(index: &dyn Index) {
    put(index, [entry(1, &["acorn"]), entry(2, &["beech"])]).await;
    let observe = async || {
        let rarities =
            (rarity(index, &scope(), "acorn").await, rarity(index, &scope(), "elm").await);
        (by_words(index, &scope(), "acorn elm", 10).await, rarities)
    };
    let crowd =
        |home| (10..60).map(move |n| Entry { pool: pool(home), ..entry(n, &["acorn elm"]) });
    let before = observe().await;

    put(index, crowd("user:bob")).await;
    let rivals = crowd("user:ann").zip(100..).map(|(entry, n)| Entry { id: id(n), ..entry });
    index.write(&"rival".parse().unwrap(), puts(rivals)).await.unwrap();
    assert_eq!(observe().await, before);

    // What Ann may see counts, even where her filter leaves it out.
    put(index, crowd("tenant")).await;
    let filter = Filter { visibility: Some(Visibility::Private), ..Filter::default() };
    let own = by_words(index, &Scope { filter, ..scope() }, "acorn", 10).await;
    assert!(own[0].score < before.0[0].score / 10.0);
}

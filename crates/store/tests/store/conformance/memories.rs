//! Memories, their versions, and who sees them.

use scrubjay_core::{ErrorKind, Kind, Memory, Pool, ProjectFilter, State, Visibility};
use scrubjay_store::{Selection, Store};

use crate::fixtures::*;

pub(super) async fn a_memory_reads_back_as_it_was_written(store: Store) {
    let written = memory_with("naïve 记忆 🐦 'quoted' \\ ? $1", |memory| {
        memory.body.tags = vec!["a".into(), "ü".into()];
        memory.body.occurred_at = "0001-01-01T00:00:00.000001Z".parse().unwrap();
        memory.body.valid_to = Some(later(9));
        memory.body.pinned = true;
        memory.position = 7;
    });
    save(&store, &[&written], &[]).await;
    assert_eq!(read(&store, "acme").await.get(&caller("ann"), written.id, NOW).await, Ok(written));
}

pub(super) async fn a_reader_sees_its_own_and_shared_memories_until_they_expire(store: Store) {
    let own = memory_with("own", |memory| memory.body.expires_at = Some(later(5)));
    let private = memory_with("private", |memory| memory.owner = user("bob"));
    let mut shared = memory_with("shared", |memory| memory.owner = user("bob"));
    shared.body.visibility = Visibility::Shared;
    let foreign = memory_of("globex");
    save(&store, &[&own, &private, &shared], &[]).await;
    save(&store, &[&foreign], &[]).await;
    assert_eq!(contents(&store, "acme").await, ["shared", "own"]);

    let (mut reader, ann) = (read(&store, "acme").await, caller("ann"));
    for hidden in [own.id, private.id, foreign.id] {
        assert_eq!(reader.get(&ann, hidden, later(5)).await.unwrap_err().kind, ErrorKind::NotFound);
    }
    assert_eq!(reader.expired(later(4), 10).await.unwrap(), []);
    assert_eq!(reader.expired(later(5), 10).await.unwrap(), [(ann.user, own.id, 1)]);
}

pub(super) async fn each_filter_narrows_a_list_and_its_count(store: Store) {
    let memories = [
        memory_with("filed", |memory| memory.body.project = "p".parse().ok()),
        memory_with("decided", |memory| memory.body.kind = Kind::Decision),
        memory_with("tagged", |memory| memory.body.tags = vec!["50%".into(), "b".into()]),
        memory_with("nearly", |memory| memory.body.tags = vec!["50% off".into(), "B".into()]),
        memory_with("late", |memory| memory.body.occurred_at = later(1)),
        memory_with("threaded", |memory| memory.body.thread = "t".into()),
        memory_with("pinned", |memory| memory.body.pinned = true),
        memory_with("archived", |memory| memory.body.archived = true),
        memory_with("shared", |memory| memory.body.visibility = Visibility::Shared),
    ];
    save(&store, &memories.each_ref(), &[]).await;
    let mut reader = read(&store, "acme").await;
    let mut check = async |expected: &str, narrow: fn(&mut Selection)| {
        let mut selection = Selection::all(&caller("ann"), NOW);
        narrow(&mut selection);
        let found = reader.list(&selection, None, 10).await.unwrap();
        assert_eq!(found.iter().map(|each| &each.body.content).collect::<Vec<_>>(), [expected]);
        assert_eq!(reader.count(&selection).await, Ok(1));
    };
    check("filed", |all| all.filter.project = ProjectFilter::Exactly("p".parse().unwrap())).await;
    check("decided", |all| all.filter.kinds = vec![Kind::Decision, Kind::Topic]).await;
    check("tagged", |all| all.filter.labels = vec![vec!["50%".into()]]).await;
    check("tagged", |all| all.filter.labels = vec![vec!["none".into(), "b".into()]]).await;
    check("late", |all| all.filter.since = Some(later(1))).await;
    check("threaded", |all| all.thread = Some("t".into())).await;
    check("pinned", |all| all.only_pinned = true).await;
    check("archived", |all| all.states = vec![State::Archived, State::Superseded]).await;
    check("shared", |all| all.filter.visibility = Some(Visibility::Shared)).await;
}

pub(super) async fn more_rows_than_one_statement_takes_are_stored_loaded_and_paged(store: Store) {
    let memories: Vec<Memory> = (0..1_100).map(|number| memory(&number.to_string())).collect();
    save(&store, &memories.iter().collect::<Vec<_>>(), &[]).await;
    let ids: Vec<_> = memories.iter().map(|memory| memory.id).collect();
    let (mut reader, all) = (read(&store, "acme").await, Selection::all(&caller("ann"), NOW));
    assert_eq!(reader.get_many(&all.caller, &ids, NOW).await.unwrap().len(), ids.len());

    let mut listed = reader.list(&all, None, 700).await.unwrap();
    listed.extend(reader.list(&all, Some(listed[699].id), 700).await.unwrap());
    assert!(listed.iter().rev().eq(&memories));
}

pub(super) async fn an_edit_keeps_earlier_versions_and_moves_the_fingerprint(store: Store) {
    let first = memory("first");
    let second = first.next_version(memory("second").body, later(1));
    save(&store, &[&first], &[]).await;
    let mut writer = write(&store, "acme").await;
    writer.update_memory(&second).await.unwrap();
    writer.keep_versions(std::slice::from_ref(&first)).await.unwrap();
    commit(writer).await;

    let mut reader = read(&store, "acme").await;
    let fingerprints = [&first, &second].map(|memory| memory.body.fingerprint(&memory.owner));
    assert_eq!(reader.versions(&second, 2, 10).await.unwrap(), [first]);
    assert_eq!(reader.load_twins(&fingerprints[..1], NOW).await.unwrap(), []);
    assert_eq!(reader.load_twins(&fingerprints, NOW).await.unwrap(), [second]);
}

pub(super) async fn only_a_shared_memory_opens_its_projects_pool(store: Store) {
    let filed = |project: &str, visibility| {
        let mut memory = memory_with(project, |memory| memory.body.visibility = visibility);
        memory.body.project = project.parse().ok();
        memory
    };
    let (shared, private) = (Visibility::Shared, Visibility::Private);
    save(&store, &[&filed("a", shared), &filed("B", shared), &filed("c", private)], &[]).await;
    let project = |name: &str| Pool::Project(name.parse().unwrap());
    assert_eq!(
        read(&store, "acme").await.pools(&user("bob")).await.unwrap(),
        [project("B"), project("a"), Pool::User(user("bob")), Pool::Tenant],
    );
}

pub(super) async fn a_nul_in_a_filter_is_refused_as_bad_input(store: Store) {
    let selection =
        Selection { thread: Some("a\0b".into()), ..Selection::all(&caller("ann"), NOW) };
    let error = read(&store, "acme").await.count(&selection).await.unwrap_err();
    assert_eq!(error.kind, ErrorKind::InvalidArgument);
}

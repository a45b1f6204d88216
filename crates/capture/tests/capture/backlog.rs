use scrubjay_capture::Backlog;

#[test]
fn the_oldest_goes_when_there_are_too_many() {
    let mut backlog = Backlog::new(2, 100);
    let dropped = ["a", "b", "c"].map(|item| backlog.push(item, 1));
    assert_eq!(dropped, [vec![], vec![], vec!["a"]]);
    assert_eq!([backlog.pop(), backlog.pop(), backlog.pop()], [Some("b"), Some("c"), None]);
}

#[test]
fn as_many_go_as_make_room_and_what_is_sent_frees_its_own() {
    let mut backlog = Backlog::new(10, 100);
    let dropped =
        [("a", 40), ("b", 40), ("c", 20), ("d", 70)].map(|(item, bytes)| backlog.push(item, bytes));
    assert_eq!(dropped, [vec![], vec![], vec![], vec!["a", "b"]]);
    assert_eq!(backlog.pop(), Some("c"));
    assert!(backlog.push("e", 30).is_empty());
}

#[test]
fn what_can_never_fit_pushes_nothing_out() {
    let mut backlog = Backlog::new(10, 100);
    assert!(backlog.push("small", 1).is_empty());
    assert_eq!(backlog.push("huge", 101), ["huge"]);
    assert_eq!((backlog.oldest(), backlog.count()), (Some(&"small"), 1));
}

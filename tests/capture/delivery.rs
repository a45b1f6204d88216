//! What reaches the server, and what happens when it cannot.

use jiff::Timestamp;
use serde_json::Value;
use tonic::{Status, service::Routes};

use super::{running::Capture, screen::Screen, spy::Spy};
use crate::harness::{MockServer, Outcome, User, items, one_user, text};

/// Oldest first.
async fn events(user: &User) -> Vec<Value> {
    let page = user.get("/v1/activity/events").await.ok();
    items(&page["events"]).iter().rev().cloned().collect()
}

fn column<'a>(events: &'a [Value], pointer: &str) -> Vec<&'a str> {
    events.iter().map(|event| event.pointer(pointer).map_or("", text)).collect()
}

#[tokio::test]
#[ignore = "needs Xvfb"]
async fn changes_of_focus_and_title_become_events() {
    let ((_deployment, ilse), mut screen) = (one_user().await, Screen::start().await);
    let editor = screen.open("Editor", "Notes").await;
    let capture = Capture::start(&ilse, &screen, &["--project", "atlas"]).await;
    capture.says(&["sent", "focus", "Editor: Notes"]).await;
    screen.open("Mail", "Inbox").await;
    capture.says(&["sent", "focus", "Mail: Inbox"]).await;
    screen.focus(&editor).await;
    capture.says_times(2, &["sent", "Editor: Notes"]).await;
    screen.rename(&editor, "Café 钥匙").await;
    capture.says(&["sent", "title", "Editor: Café 钥匙"]).await;
    assert!(capture.stop().await.contains("nothing unsent"));

    let events = events(&ilse).await;
    assert_eq!(column(&events, "/app"), ["Editor", "Mail", "Editor", "Editor"]);
    assert_eq!(column(&events, "/window"), ["Notes", "Inbox", "Notes", "Café 钥匙"]);
    assert_eq!(column(&events, "/data/reason"), ["focus", "focus", "focus", "title"]);
    assert_eq!(column(&events, "/type"), ["window_focus"; 4]);
    assert_eq!(column(&events, "/project"), ["atlas"; 4]);
    assert_eq!(column(&events, "/screenshot_hash"), [""; 4]);
}

#[tokio::test]
#[ignore = "needs Xvfb"]
async fn a_screenshot_that_was_asked_for_leaves_a_hash_even_if_half_off_the_screen() {
    let ((_deployment, ilse), mut screen) = (one_user().await, Screen::bare(&[]).await);
    let window = screen.open("Editor", "Notes").await;
    screen.xdotool(&["windowmove", "--sync", &window, "-200", "500"]).await;
    let capture = Capture::start(&ilse, &screen, &["--screenshots"]).await;
    capture.says(&["sent", "Notes", "[screenshot"]).await;
    assert_eq!(text(&events(&ilse).await[0]["screenshot_hash"]).len(), 16);
}

#[tokio::test]
#[ignore = "needs Xvfb"]
async fn the_newest_events_outlast_an_outage_with_their_true_times() {
    let ((mut deployment, ilse), mut screen) = (one_user().await, Screen::start().await);
    let capture = Capture::start(&ilse, &screen, &["--queue", "2"]).await;
    deployment.kill().await;
    for title in ["First", "Second", "Third"] {
        screen.open("Editor", title).await;
        capture.says(&["queued", title]).await;
    }
    capture.says(&["dropped", "the queue is full"]).await;

    let outage_ended = Timestamp::now();
    deployment.restart().await;
    capture.says(&["sent", "Third"]).await;
    let events = events(&ilse).await;
    assert_eq!(column(&events, "/window"), ["Second", "Third"]);
    for time in column(&events, "/occurred_at") {
        assert!(time.parse::<Timestamp>().unwrap() < outage_ended);
    }
}

#[tokio::test]
#[ignore = "needs Xvfb"]
async fn what_is_unsent_at_the_end_is_said() {
    let ((spy, user), mut screen) = (Spy::start().await, Screen::start().await);
    spy.state().is_away = true;
    let capture = Capture::start(&user, &screen, &[]).await;
    screen.open("Editor", "Notes").await;
    capture.says(&["queued", "Notes"]).await;
    assert!(capture.stop().await.contains("1 event was not sent"));
}

#[tokio::test]
#[ignore = "needs Xvfb"]
async fn an_outage_is_retried_a_bad_event_passed_over_and_a_bad_token_the_end() {
    let ((spy, user), mut screen) = (Spy::start().await, Screen::start().await);
    spy.state().failures = vec![
        Status::unauthenticated("the token has expired"),
        Status::invalid_argument("not wanted"),
        Status::unavailable("the reply was lost"),
    ];
    let mut capture = Capture::start(&user, &screen, &[]).await;
    screen.open("Editor", "First").await;
    capture.says(&["refused", "not wanted"]).await;
    screen.open("Editor", "Second").await;
    assert_eq!(capture.exit_code().await, Some(4));
    capture.says(&["error", "the token has expired"]).await;

    let received = &spy.state().received;
    let [first, again, second] = &received[..] else { panic!("{received:?}") };
    assert_eq!(first, again);
    assert_ne!(first.request_id, second.request_id);
}

#[tokio::test]
#[ignore = "needs Xvfb"]
async fn a_server_from_before_activity_is_not_waited_for() {
    let ((_spy, user), screen) = (Spy::start().await, Screen::bare(&[]).await);
    let older = MockServer::start(Routes::default().into_axum_router()).await;
    let mut command = user.at(older.url()).command(&["capture"]);
    screen.attach(&mut command);
    Outcome::of(&mut command, "").await.failed("does not record activity");
}

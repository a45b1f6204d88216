//! What never leaves the process.

use super::{running::Capture, screen::Screen, spy::Spy};

#[tokio::test]
#[ignore = "needs Xvfb"]
async fn a_window_that_any_rule_denies_is_neither_sent_nor_named() {
    let ((spy, user), mut screen) = (Spy::start().await, Screen::start().await);
    spy.state().server_rules.titles = vec!["payroll".into()];
    spy.state().own_rules.apps = vec!["diary".into()];
    let arguments = ["--screenshots", "--deny-app", "Signal", "--deny-title", "project x"];
    let capture = Capture::start(&user, &screen, &arguments).await;

    let long = format!("hidden {}- Private Browsing", "filler ".repeat(400));
    let denied = [
        ("KeePassXC", "hidden"),
        ("Browser", &long),
        ("Sheets", "hidden Payroll"),
        ("Diary", "hidden"),
        ("signal", "hidden"),
        ("Editor", "hidden Project X"),
    ];
    for (times, (app, title)) in (1..).zip(denied) {
        screen.open(app, title).await;
        capture.says_times(times, &["withheld"]).await;
    }
    let allowed = screen.open("Browser", "Carbon footprint poster").await;
    capture.says(&["sent", "footprint"]).await;
    screen.rename(&allowed, "hidden bank account").await;
    capture.says_times(denied.len() + 1, &["withheld"]).await;

    let output = capture.stop().await;
    assert_eq!(spy.titles(), ["Carbon footprint poster"]);
    assert!(!output.contains("hidden") && !output.contains("KeePass"), "{output}");
}

#[tokio::test]
#[ignore = "needs Xvfb"]
async fn typing_is_noticed_when_it_settles_and_its_keys_are_nowhere() {
    let ((spy, user), mut screen) = (Spy::start().await, Screen::start().await);
    screen.open("Editor", "Notes").await;
    let capture = Capture::start(&user, &screen, &[]).await;
    capture.says(&["sent", "focus"]).await;
    screen.xdotool(&["type", "marzipan\n"]).await;
    capture.says(&["sent", "settled", "Editor: Notes"]).await;

    let output = capture.stop().await;
    let received = &spy.state().received;
    assert!(!format!("{output}{received:?}").contains("marzipan"));
    let [_, settled] = &received[..] else { panic!("{received:?}") };
    assert_eq!(settled.data, [("reason".to_owned(), "settled".to_owned())].into());
    assert_eq!([&settled.text, &settled.url, &settled.screenshot_base64], ["", "", ""]);
}

#[tokio::test]
#[ignore = "needs Xvfb"]
async fn nothing_is_seen_during_a_pause() {
    let ((spy, user), mut screen) = (Spy::start().await, Screen::start().await);
    let before = screen.open("Editor", "Before").await;
    let mut capture = Capture::start(&user, &screen, &[]).await;
    capture.says(&["sent", "Before"]).await;
    capture.press_enter().await;
    capture.says(&["Paused"]).await;

    // A second capture shows that each window was in front for long enough to be seen.
    let witness = Capture::start(&user, &screen, &["--dry-run"]).await;
    let during = screen.open("Editor", "During").await;
    witness.says(&["would send", "During"]).await;
    screen.rename(&during, "Meanwhile").await;
    witness.says(&["would send", "Meanwhile"]).await;

    screen.focus(&before).await;
    capture.press_enter().await;
    capture.says_times(2, &["sent", "Before"]).await;
    assert_eq!(spy.titles(), ["Before", "Before"]);
}

#[tokio::test]
#[ignore = "needs Xvfb"]
async fn what_was_queued_before_the_rules_were_known_is_checked_against_them() {
    let ((spy, user), mut screen) = (Spy::start().await, Screen::start().await);
    spy.state().is_away = true;
    spy.state().own_rules.titles = vec!["merger".into()];
    let capture = Capture::start(&user, &screen, &["--screenshots"]).await;
    for title in ["Merger plan", "Lunch menu"] {
        screen.open("Editor", title).await;
        capture.says(&["queued", title]).await;
    }
    spy.state().is_away = false;
    capture.says(&["withheld"]).await;
    capture.says(&["sent", "Lunch menu"]).await;
    assert_eq!(spy.titles(), ["Lunch menu"]);
    assert_eq!(spy.state().received[0].screenshot_base64, "");
}

#[tokio::test]
#[ignore = "needs Xvfb"]
async fn a_new_rule_holds_from_the_next_event() {
    let ((spy, user), mut screen) = (Spy::start().await, Screen::start().await);
    let capture = Capture::start(&user, &screen, &[]).await;
    spy.state().own_rules.titles = vec!["merger".into()];
    screen.open("Editor", "Merger plan").await;
    capture.says(&["withheld"]).await;
    assert!(spy.titles().is_empty());
}

#[tokio::test]
#[ignore = "needs Xvfb"]
async fn a_screenshot_shows_nothing_of_a_window_that_lies_above() {
    let ((spy, user), mut screen) = (Spy::start().await, Screen::bare(&[]).await);
    let below = screen.show("Editor", "Below", &["-geometry", "20x5+50+50"]).await;
    let mut shots = Vec::new();
    for colour in ["red", "blue"] {
        let above = screen.show("Note", colour, &["-bg", colour, "-geometry", "40x15+0+0"]).await;
        for window in [&above, &below] {
            screen.focus(window).await;
            let capture = Capture::start(&user, &screen, &["--screenshots"]).await;
            capture.says(&["sent", "[screenshot"]).await;
            capture.stop().await;
            shots.push(spy.state().received.pop().unwrap().screenshot_base64);
        }
    }
    let [red, under_red, blue, under_blue] = &shots[..] else { unreachable!() };
    assert!(red != blue, "colours do not show at all");
    assert!(under_red == under_blue, "the window above shows");
}

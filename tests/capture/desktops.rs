//! Desktops and windows that are out of the ordinary.

use scrubjay_core::activity::WINDOW_CHARS;

use super::{running::Capture, screen::Screen, spy::Spy};
use crate::harness::Outcome;

#[tokio::test]
#[cfg(target_os = "linux")]
async fn with_no_x_display_it_says_why_it_cannot_run() {
    let (_spy, user) = Spy::start().await;
    for (session, cause) in [("tty", "DISPLAY is not set"), ("wayland", "Wayland does not tell")] {
        let mut command = user.command(&["capture"]);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.env("XDG_SESSION_TYPE", session);
        assert_eq!(Outcome::of(&mut command, "").await.failed(cause), 2);
    }
}

#[tokio::test]
async fn a_rule_that_could_never_match_is_refused() {
    let (_spy, user) = Spy::start().await;
    let mut command = user.command(&["capture", "--deny-title", "***"]);
    let outcome = Outcome::of(command.env_remove("DISPLAY"), "").await;
    assert_eq!(outcome.failed("no letter or digit"), 2);
}

#[tokio::test]
#[ignore = "needs Xvfb"]
async fn a_wayland_session_with_no_idle_time_is_watched_with_warnings() {
    let (_spy, user) = Spy::start().await;
    let mut screen = Screen::bare(&["-extension", "MIT-SCREEN-SAVER"]).await;
    screen.open("Editor", "Notes").await;
    let mut command = user.command(&["capture"]);
    screen.attach(&mut command);
    command.env("XDG_SESSION_TYPE", "wayland");
    let capture = Capture::spawn(command).await;
    capture.says(&["warning", "XWayland"]).await;
    capture.says(&["warning", "when input stops"]).await;
    capture.says(&["sent", "Editor: Notes"]).await;
}

#[tokio::test]
#[ignore = "needs Xvfb"]
async fn with_no_window_manager_the_focus_follows_the_pointer() {
    let ((_spy, user), mut screen) = (Spy::start().await, Screen::bare(&[]).await);
    screen.show("Editor", "Notes", &["-geometry", "20x5+0+0"]).await;
    screen.xdotool(&["mousemove", "20", "20"]).await;
    Capture::start(&user, &screen, &[]).await.says(&["sent", "Editor: Notes"]).await;
}

#[tokio::test]
#[ignore = "needs Xvfb"]
async fn a_title_cannot_drive_the_terminal_forge_a_line_or_pass_the_limit() {
    let ((spy, user), mut screen) = (Spy::start().await, Screen::start().await);
    let window = screen.open("Browser", "Page").await;
    screen.rename(&window, &format!("a\x1b[2Jb\nc\u{202e}d {}", "é".repeat(3_000))).await;
    let capture = Capture::start(&user, &screen, &[]).await;
    capture.says(&["sent", r"Browser: a [2Jb c\u202ed é"]).await;
    assert_eq!(spy.titles()[0].chars().count(), WINDOW_CHARS);
}

#[tokio::test]
#[ignore = "needs Xvfb"]
async fn it_outlives_a_window_and_ends_with_the_display() {
    let ((_spy, user), mut screen) = (Spy::start().await, Screen::start().await);
    let window = screen.open("Editor", "First").await;
    let mut capture = Capture::start(&user, &screen, &[]).await;
    capture.says(&["sent", "First"]).await;
    screen.xdotool(&["windowkill", &window]).await;
    screen.open("Editor", "Second").await;
    capture.says(&["sent", "Second"]).await;
    drop(screen);
    assert_eq!(capture.exit_code().await, Some(1));
    capture.says(&["error: lost the X display"]).await;
}

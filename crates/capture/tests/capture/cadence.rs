use std::time::{Duration, Instant};

use scrubjay_capture::{
    Cadence, Glance,
    Reason::{self, Focus, Heartbeat, Settled, Title},
    Window,
};

const HOUR: u32 = 3_600;

/// Looks four times a second at a desk whose window and input are given for each whole second.
/// The user has touched something just before the start. Returns each report with its time.
fn watch(
    seconds: u32,
    front: impl Fn(u32) -> Option<Window>,
    has_input: impl Fn(u32) -> bool,
) -> Vec<(f32, Reason)> {
    let (start, mut cadence, mut last_input) = (Instant::now(), Cadence::default(), Duration::ZERO);
    let look = |tick| {
        let elapsed = Duration::from_millis(250) * tick;
        if has_input(tick / 4) {
            last_input = elapsed;
        }
        let glance = Glance { window: front(tick / 4), idle: elapsed - last_input };
        Some((elapsed.as_secs_f32(), cadence.observe(start + elapsed, &glance)?))
    };
    (0..seconds * 4).filter_map(look).collect()
}

fn window(id: u32, title: impl Into<String>) -> Option<Window> {
    Some(Window { id, app: "Editor".into(), title: title.into() })
}

fn reasons(reports: Vec<(f32, Reason)>) -> Vec<Reason> {
    reports.into_iter().map(|(_, reason)| reason).collect()
}

#[test]
fn each_window_is_reported_as_it_comes_to_the_front() {
    let reports = watch(9, |second| window(second / 3 % 2, "Notes"), |_| false);
    assert_eq!(reports, [(0.5, Focus), (3.5, Focus), (6.5, Focus)]);
}

#[test]
fn windows_that_are_only_passed_are_not_reported() {
    let (start, mut cadence) = (Instant::now(), Cadence::default());
    let mut reported = Vec::new();
    for (tick, id) in (0..).zip([1, 1, 1, 2, 3, 3, 1, 1, 1, 4, 4, 4]) {
        let glance = Glance { window: window(id, "Notes"), idle: Duration::ZERO };
        let now = start + Duration::from_millis(250) * tick;
        reported.extend(cadence.observe(now, &glance).map(|_| id));
    }
    assert_eq!(reported, [1, 4]);
}

#[test]
fn input_is_reported_once_when_it_has_rested() {
    let reports = watch(60, |_| window(1, "Notes"), |second| (5..10).contains(&second));
    assert_eq!(reports, [(0.5, Focus), (12.25, Settled)]);
}

#[test]
fn a_second_rest_soon_after_the_first_is_put_off_and_not_lost() {
    let reports = watch(60, |_| window(1, "Notes"), |second| [1, 6, 11].contains(&second));
    assert_eq!(reports, [(0.5, Focus), (4.25, Settled), (24.25, Settled)]);
}

#[test]
fn a_title_is_reported_when_it_has_stopped_changing() {
    let titles = ["Home", "Home", "Loading", "Signing in", "Quote"];
    let reports = watch(60, |second| window(1, titles[second.min(4) as usize]), |_| false);
    assert_eq!(reports, [(0.5, Focus), (6.5, Title)]);
}

#[test]
fn a_clock_in_a_title_neither_counts_as_a_change_nor_hides_one() {
    for period in [1, 5, 60] {
        let title = |second| {
            format!("{} {}", if second < 100 { "Lobby" } else { "Review" }, second / period)
        };
        let reports = watch(300, |second| window(1, title(second)), |_| true);
        assert_eq!(reports, [(0.5, Focus), (102.5, Title), (282.5, Heartbeat)]);
    }
}

#[test]
fn a_flashing_title_is_followed_once_unless_the_user_is_there() {
    let flashing = |second| window(1, if second / 3 % 2 == 0 { "Chat" } else { "New message" });
    assert_eq!(reasons(watch(170, flashing, |_| false)), [Focus, Title]);

    let attended = watch(170, flashing, |_| true);
    assert!(attended.len() > 3, "{attended:?}");
    assert!(attended[1..].windows(2).all(|pair| pair[1].0 - pair[0].0 >= 10.0), "{attended:?}");
}

#[test]
fn a_long_call_has_no_gap_of_more_than_three_minutes() {
    let mut times: Vec<f32> = watch(HOUR, |_| window(1, "Call"), |second| second % 600 == 0)
        .into_iter()
        .map(|(time, _)| time)
        .collect();
    times.push(HOUR as f32);
    assert!(times.len() < 30, "{times:?}");
    assert!(times.windows(2).all(|pair| pair[1] - pair[0] <= 180.0), "{times:?}");
}

#[test]
fn nothing_is_reported_while_the_user_is_away_and_their_return_is() {
    let stealing = |second| window(if second < 1_000 { 0 } else { second / 100 }, "Notes");
    let reports = watch(HOUR + 1, stealing, |second| second == HOUR);
    assert_eq!(reports.last(), Some(&(3_600.5, Focus)));
    assert_eq!(reasons(reports), [Focus, Heartbeat, Heartbeat, Heartbeat, Heartbeat, Focus]);
}

#[test]
fn an_empty_desktop_is_never_reported() {
    assert_eq!(watch(HOUR, |_| None, |second| second % 7 == 0), []);
}

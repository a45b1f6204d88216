use scrubjay_core::Result;
use scrubjay_import::{DateOrder, Options};

use crate::read_with;

fn times(column: &[&str], date_order: Option<DateOrder>) -> Result<Vec<String>> {
    let rows = String::from_iter(column.iter().map(|date| format!("a,\"{date}\"\n")));
    let reading =
        read_with(format!("text,date\n{rows}"), Options { date_order, ..Options::default() })?;
    Ok(reading
        .memories
        .iter()
        .map(|memory| memory.occurred_at.unwrap_or_default().to_string())
        .collect())
}

#[test]
fn every_spelling_of_an_instant_reads_the_same() {
    for text in [
        "2026-03-14 15:30:00+00:00",
        "2026/3/14 15:30",
        "3/14/26 3:30 PM",
        "14.03.2026 16:30 +01:00",
        "14-Mar-2026 15:30:00 UTC",
        "Saturday, March 14th, 2026 at 3:30pm",
        "Sat, 14 Mar 2026 10:30:00 -0500",
        "1773502200",
        "1773502200000",
        "46095.645833",
    ] {
        assert_eq!(times(&[text], None).unwrap(), ["2026-03-14T15:30:00Z"], "{text}");
    }
    for text in ["soon", "31/02/2026", "2026-03-14 15:30 CET", "7"] {
        assert_eq!(times(&[text], None).unwrap(), [""; 0], "{text}");
    }
}

#[test]
fn the_whole_column_decides_between_day_and_month() {
    assert_eq!(times(&["03/04/2026", "25/04/2026"], None).unwrap()[0], "2026-04-03T00:00:00Z");
    assert_eq!(times(&["03/04/2026", "04/25/2026"], None).unwrap()[0], "2026-03-04T00:00:00Z");
}

#[test]
fn a_column_that_does_not_decide_needs_the_flag() {
    for column in [&["03/04/2026"][..], &["03/04/2026", "25/04/2026", "04/25/2026"]] {
        let message = times(column, None).unwrap_err().message;
        assert!(
            message.contains(":2: \"03/04/2026\"") && message.contains("--date-order"),
            "{message}"
        );
    }
    let month_first = times(&["03/04/2026"], Some(DateOrder::MonthFirst));
    assert_eq!(month_first.unwrap(), ["2026-03-04T00:00:00Z"]);
}

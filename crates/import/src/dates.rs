//! Whether a column's dates put the day or the month first.

mod spelling;

use std::collections::BTreeMap;

use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::{Error, Result, text::preview, time};

use crate::Place;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// Gathers evidence while a source is first read, and applies it once settled.
pub(crate) struct Dates {
    given: Option<DateOrder>,
    columns: BTreeMap<String, Evidence>,
}

#[derive(Default)]
struct Evidence {
    /// The orders in which alone some value can be read.
    shown: Vec<DateOrder>,
    /// The first value that can be read in both.
    doubt: Option<(Place, String)>,
    settled: Option<DateOrder>,
}

impl Dates {
    pub(crate) fn new(given: Option<DateOrder>) -> Self {
        Self { given, columns: BTreeMap::new() }
    }

    pub(crate) fn read(&mut self, place: &Place, column: &str, text: &str) -> Result<Timestamp> {
        let unreadable = || time::invalid(format_args!("{:?}", preview(text, 40)));
        if let Some(order) = self.given {
            return spelling::read(text, order).ok_or_else(unreadable);
        }
        let readings =
            [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| spelling::read(text, order));
        let evidence = self.columns.entry(column.to_owned()).or_default();
        let (time, order) = match readings {
            [None, None] => return Err(unreadable()),
            [Some(time), None] => (time, DateOrder::DayFirst),
            [None, Some(time)] => (time, DateOrder::MonthFirst),
            [Some(day_first), Some(month_first)] => {
                if day_first != month_first {
                    evidence.doubt.get_or_insert_with(|| (place.clone(), text.to_owned()));
                }
                let is_month_first = evidence.settled == Some(DateOrder::MonthFirst);
                return Ok(if is_month_first { month_first } else { day_first });
            }
        };
        if !evidence.shown.contains(&order) {
            evidence.shown.push(order);
        }
        Ok(time)
    }

    /// Decides each column by its own values, or else by those of the others.
    pub(crate) fn settle(&mut self) -> Result<()> {
        let anywhere = self.columns.values().flat_map(|each| each.shown.clone()).collect_vec();
        for (column, evidence) in &mut self.columns {
            let Some((place, text)) = &evidence.doubt else { continue };
            let shown = if evidence.shown.is_empty() { &anywhere } else { &evidence.shown };
            // Those who write dates with dots put the day first.
            let is_dotted = text.split('.').take(2).all(|part| part.trim().parse::<u8>().is_ok());
            evidence.settled = Some(match shown.first() {
                Some(&order) if shown.iter().all_equal() => order,
                None if is_dotted => DateOrder::DayFirst,
                _ => return Err(ambiguous(column, text).at(place)),
            });
        }
        Ok(())
    }
}

fn ambiguous(column: &str, text: &str) -> Error {
    Error::invalid(format!(
        "{text:?} in `{}` may have the day or the month first, and the file does not settle \
         which: pass --date-order day-first or --date-order month-first",
        column.escape_debug(),
    ))
}

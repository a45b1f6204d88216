//! Measures the filter. `docs/privacy.md` says how to read the figures.
//!
//! `measure [--show] PATH…` takes folders of source code, and JSON files whose strings are each one
//! text. `--show` prints what was changed, as it was before. Hostile inputs are always timed.

use std::{
    env,
    error::Error,
    fs,
    hint::black_box,
    path::Path,
    time::{Duration, Instant},
};

use itertools::Itertools as _;
use scrubjay_privacy::{Found, redact};
use serde_json::Value;

const SOURCE: [&str; 14] =
    ["c", "cc", "cpp", "go", "h", "js", "md", "proto", "py", "rs", "sh", "toml", "ts", "yml"];
const HOSTILE_BYTES: usize = 2 << 20;
/// Each is repeated, to give one rule as many false starts or as many matches as it can have.
const HOSTILE: [&str; 20] = [
    "sk-",
    "eyJ-",
    "eyJ-ghp_",
    "Bearer ",
    "password",
    "password ",
    "password=",
    "password=a.",
    "password=f(x) ",
    "password=\"",
    "password=abcd ",
    "token=a",
    "://a:",
    "4",
    "4111 ",
    "4111111111111111 ",
    "DE89 ",
    "\\n",
    "-----BEGIN PRIVATE KEY-----",
    "-----END PRIVATE KEY----- AAAA",
];

#[derive(Default)]
struct Tally {
    shows: bool,
    bytes: usize,
    time: Duration,
    /// Lines of source, or texts.
    units: usize,
    changed: usize,
    found: Found,
}

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, paths): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|given| given == "--show");
    for path in &paths {
        let mut tally = Tally { shows: !flags.is_empty(), ..Tally::default() };
        let unit = if Path::new(path).is_dir() {
            tally.folder(Path::new(path)).map(|()| "lines")?
        } else {
            tally.strings(&serde_json::from_slice(&fs::read(path)?)?);
            "texts"
        };
        let Tally { bytes, time, units, changed, found, .. } = tally;
        let share = 100.0 * changed as f64 / units as f64;
        println!("{path}: {changed} of {units} {unit} changed ({share:.4}%), {found:?}");
        println!("  {:.1} MB at {:.0} MB/s", bytes as f64 / 1e6, speed(bytes, time));
    }
    println!("{:34} {:>6} {:>22}", "hostile input", "MB/s", "time for twice as much");
    for unit in HOSTILE {
        let [once, twice] =
            [1, 2].map(|times| best_time(&unit.repeat(times * HOSTILE_BYTES / unit.len())));
        let (speed, ratio) = (speed(2 * HOSTILE_BYTES, twice), twice.div_duration_f64(once));
        println!("{:34} {speed:6.0} {ratio:21.2}x", format!("{unit:?}"));
    }
    Ok(())
}

impl Tally {
    fn folder(&mut self, folder: &Path) -> Result<(), Box<dyn Error>> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let path = entry.path();
            if entry.file_type()?.is_dir() {
                self.folder(&path)?;
            } else if path.extension().is_some_and(|own| SOURCE.iter().any(|each| own == *each)) {
                self.file(&String::from_utf8_lossy(&fs::read(&path)?));
            }
        }
        Ok(())
    }

    fn file(&mut self, text: &str) {
        self.units += text.lines().count();
        let Some(redacted) = self.redact(text) else { return };
        let mut kept = redacted.lines().counts();
        for line in text.lines() {
            match kept.get_mut(line).filter(|count| **count > 0) {
                Some(count) => *count -= 1,
                None => self.count(line),
            }
        }
    }

    fn strings(&mut self, value: &Value) {
        match value {
            Value::String(text) => {
                self.units += 1;
                if self.redact(text).is_some() {
                    self.count(text);
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.strings(item)),
            Value::Object(members) => members.values().for_each(|member| self.strings(member)),
            _ => {}
        }
    }

    /// The new text, if it differs.
    fn redact(&mut self, text: &str) -> Option<String> {
        let started = Instant::now();
        let redacted = redact(text);
        self.time += started.elapsed();
        self.bytes += text.len();
        for (&kind, count) in &redacted.found {
            *self.found.entry(kind).or_default() += count;
        }
        (!redacted.found.is_empty()).then(|| redacted.text.into_owned())
    }

    fn count(&mut self, changed: &str) {
        self.changed += 1;
        if self.shows {
            println!("{:?}\t{:.300}", redact(changed).found.keys().format(","), changed.trim());
        }
    }
}

fn best_time(text: &str) -> Duration {
    let time = |_| {
        let started = Instant::now();
        black_box(redact(black_box(text)));
        started.elapsed()
    };
    (0..3).map(time).min().unwrap_or_default()
}

fn speed(bytes: usize, time: Duration) -> f64 {
    bytes as f64 / 1e6 / time.as_secs_f64()
}

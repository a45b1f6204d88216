//! Random trials, which are short unless `SCRUBJAY_TEST_SCALE` multiplies them.

mod kills;
mod model;
mod parsers;

use std::env;

use rand::{SeedableRng as _, rngs::StdRng};

fn setting(name: &str) -> u64 {
    env::var(name).map_or(1, |value| value.parse().expect(name))
}

fn scaled(count: usize) -> usize {
    count * usize::try_from(setting("SCRUBJAY_TEST_SCALE")).unwrap()
}

fn chance() -> StdRng {
    StdRng::seed_from_u64(setting("SCRUBJAY_TEST_SEED"))
}

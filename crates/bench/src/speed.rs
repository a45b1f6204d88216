//! Benchmarks of speed and memory. Each starts servers of its own, and measures a floor beside them.

mod crawl;
mod hook;
mod neighbours;
mod process;
mod rate;
mod scale;
mod texts;
mod writes;

pub use crawl::Crawl;
pub use hook::Hook;
pub use neighbours::Neighbours;
pub use process::Launcher;
pub use scale::Scale;
pub use writes::Writes;

use anyhow::Result;
use scrubjay_core::{Principal, Role, TenantId};

fn principal(user: &str) -> Result<Principal> {
    Ok(Principal::new(TenantId::default(), user.parse()?, Role::Writer))
}

//! Running a team: projects, users, tokens, limits and the audit log.

mod audit;
mod leavers;
mod limits;
mod projects;
mod tokens;

use scrubjay_core::Role;
use serde_json::{Value, json};

use crate::harness::{Deployment, User, eventually, teammates};

/// A deployment, Ilse, Bram, and their admin Ada.
async fn team() -> (Deployment, User, User, User) {
    let (deployment, ilse, bram) = teammates().await;
    let ada = deployment.user_in_role("heron", "ada", Role::Admin);
    (deployment, ilse, bram, ada)
}

fn in_apollo(content: &str) -> Value {
    json!({"content": content, "visibility": "shared", "project": "apollo"})
}

/// Waits until the caller is turned away, and returns the reason.
async fn locked_out(user: &User) -> String {
    let refused = async || Some(user.get("/v1/me").await).filter(|reply| reply.status != 200);
    eventually("the token is refused", refused).await.refused(401, "")
}

//! Signing the tokens that ingest has recorded. Only the gateway holds the secret.

use axum::http::Extensions;
use scrubjay_core::{Error, Principal, Result, Role, token::Signer};
use scrubjay_proto::{
    convert::{Enumeration as _, read_optional, read_time},
    v1::IssuedToken,
};
use scrubjay_runtime::Clients;

pub(crate) fn sign(request: &Extensions, mut issued: IssuedToken) -> Result<IssuedToken> {
    let caller = request.get::<Clients>().and_then(Clients::principal);
    let (Some(signer), Some(caller), Some(record)) =
        (request.get::<Signer>(), caller, &issued.record)
    else {
        return Err(Error::internal("a token was recorded that cannot be signed"));
    };
    let role = Role::read("role", record.role)?.unwrap_or(Role::Reader);
    let principal = Principal {
        project: read_optional("project", &record.project)?,
        token: Some(record.id.parse()?),
        ..Principal::new(caller.tenant.clone(), caller.user.clone(), role)
    };
    issued.token = signer.issue(&principal, read_time("expires_at", record.expires_at)?);
    Ok(issued)
}

//! HMAC tokens: `base64url(claims).base64url(HMAC-SHA256(secret, first part))`.
//!
//! Users' tokens and the principals that services pass to each other share this form, under
//! different secrets.

use std::{collections::BTreeMap, fmt};

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use hmac::{Hmac, KeyInit as _, Mac as _};
use jiff::Timestamp;
use serde_json::{Map, Value};
use sha2::Sha256;

use crate::{Error, ErrorKind, Principal, ProjectId, Result, Role, TenantId, TokenId, limits};

/// Issues and verifies tokens under one secret.
#[derive(Clone)]
pub struct Signer {
    key: Hmac<Sha256>,
    /// The other secret of a rotation, which verifies but never signs.
    other: Option<Box<Hmac<Sha256>>>,
}

impl Signer {
    pub fn new(secret: &str) -> Result<Self> {
        Ok(Self { key: key(secret)?, other: None })
    }

    pub fn also_accepting(self, secret: Option<&str>) -> Result<Self> {
        Ok(Self { other: secret.map(key).transpose()?.map(Box::new), ..self })
    }

    /// Claims at their default are left out, so a plain user's token has only `exp` and `user_id`.
    pub fn issue(&self, principal: &Principal, expires_at: Option<Timestamp>) -> String {
        let mut claims = BTreeMap::from([("user_id", Value::from(principal.user.as_str()))]);
        if let Some(expires_at) = expires_at {
            claims.insert("exp", expires_at.as_second().into());
        }
        if principal.role != Role::default() {
            claims.insert("role", principal.role.to_string().into());
        }
        if principal.tenant != TenantId::default() {
            claims.insert("tenant", principal.tenant.as_str().into());
        }
        let optional = [
            ("project", principal.project.as_ref().map(ProjectId::as_str)),
            ("token_id", principal.token.as_ref().map(TokenId::as_str)),
            ("call", principal.call.as_deref()),
        ];
        claims.extend(optional.into_iter().filter_map(|(name, text)| Some((name, text?.into()))));
        let payload = BASE64.encode(Value::from_iter(claims).to_string());
        let signature = self.key.clone().chain_update(&payload).finalize().into_bytes();
        format!("{payload}.{}", BASE64.encode(signature))
    }

    pub fn verify(&self, token: &str, now: Timestamp) -> Result<Principal> {
        let claims =
            self.signed_claims(token).ok_or_else(|| refuse("it was not signed by this server"))?;
        if claims.get("typ").is_some_and(|kind| kind != "access") {
            return Err(refuse("it is not an access token"));
        }
        if let Some(expiry) = claims.get("exp") {
            let seconds = expiry.as_f64().ok_or_else(|| refuse("`exp` is not a number"))?;
            if seconds <= now.as_duration().as_secs_f64() {
                let error = Error::new(ErrorKind::Unauthenticated, "the token has expired");
                return Err(error.because("token_expired"));
            }
        }
        Ok(Principal {
            tenant: claim(&claims, "tenant")?.unwrap_or_default(),
            user: claim(&claims, "user_id")?.ok_or_else(|| refuse("it has no `user_id`"))?,
            role: claim(&claims, "role")?.unwrap_or_default(),
            project: claim(&claims, "project")?,
            token: claim(&claims, "token_id")?,
            call: claim::<String>(&claims, "call")?.map(Into::into),
        })
    }

    fn signed_claims(&self, token: &str) -> Option<Map<String, Value>> {
        if token.len() > limits::TOKEN_BYTES {
            return None;
        }
        let (payload, signature) = token.split_once('.')?;
        let signature = BASE64.decode(signature).ok()?;
        let mut keys = [&self.key].into_iter().chain(self.other.as_deref());
        keys.find_map(|key| key.clone().chain_update(payload).verify_slice(&signature).ok())?;
        serde_json::from_slice(&BASE64.decode(payload).ok()?).ok()
    }
}

impl fmt::Debug for Signer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Signer(..)")
    }
}

impl TokenId {
    /// Reads an id, or takes it from a token, whose signature is not checked.
    pub fn named_by(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let Some((payload, _)) = text.split_once('.') else { return text.parse() };
        let claims =
            BASE64.decode(payload).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let claims =
            claims.ok_or_else(|| Error::invalid("that is neither a token nor a token's id"))?;
        Ok(claim(&claims, "token_id")?.unwrap_or_else(|| Self::of(text)))
    }
}

fn key(secret: &str) -> Result<Hmac<Sha256>> {
    if secret.is_empty() {
        return Err(Error::invalid("the secret is empty"));
    }
    Hmac::new_from_slice(secret.as_bytes()).map_err(Error::invalid)
}

fn claim<T: std::str::FromStr>(claims: &Map<String, Value>, name: &str) -> Result<Option<T>> {
    let parse = |value: &Value| value.as_str()?.parse().ok();
    let malformed = || refuse(format_args!("`{name}` is malformed"));
    claims.get(name).map(|value| parse(value).ok_or_else(malformed)).transpose()
}

fn refuse(cause: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Unauthenticated, format!("the token is not valid: {cause}"))
        .because("token_invalid")
}

//! A JSON Web Token in compact form, whose claims can be had only by verifying it.

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use scrubjay_core::{Result, text::preview};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use strum::VariantNames as _;

use super::{
    Issuer,
    claims::Claims,
    keys::{Algorithm, KeySet},
    refuse,
};

/// Lists of groups make these longer than HMAC tokens.
const MAX_BYTES: usize = 16 << 10;
/// RFC 9068's type, and the general one that most providers still use.
const ACCESS_TYPES: [&str; 3] = ["at+jwt", "application/at+jwt", "jwt"];

pub(super) struct Jwt<'token> {
    algorithm: Algorithm,
    key_id: Option<String>,
    claims: Claims,
    signed: &'token str,
    signature: Vec<u8>,
}

/// Keys that a header holds or points to are never read: only the provider says which to trust.
#[derive(Deserialize)]
struct Header {
    alg: String,
    kid: Option<String>,
    typ: Option<String>,
    crit: Option<IgnoredAny>,
}

impl<'token> Jwt<'token> {
    /// Refuses what no key could make good, so that it costs the provider nothing.
    pub(super) fn parse(token: &'token str, issuer: &Issuer) -> Result<Self> {
        if token.len() > MAX_BYTES {
            return Err(refuse(format_args!("it is past the limit of {} KiB", MAX_BYTES >> 10)));
        }
        let malformed = || refuse("it is not a well-formed JWT");
        let (signed, signature) = token.rsplit_once('.').ok_or_else(malformed)?;
        let (header, claims) = signed.split_once('.').ok_or_else(malformed)?;
        let Header { alg, kid, typ, crit } = decode(header).ok_or_else(malformed)?;
        let claims: Claims = decode(claims).ok_or_else(malformed)?;
        let signature = BASE64.decode(signature).map_err(|_| malformed())?;

        let algorithm = alg.parse().map_err(|_| {
            let (alg, known) = (preview(&alg, 20), Algorithm::VARIANTS.join(", "));
            refuse(format_args!("its algorithm {alg:?} is not one of {known}"))
        })?;
        if crit.is_some() {
            return Err(refuse("it relies on a critical extension"));
        }
        if typ.is_some_and(|typ| !ACCESS_TYPES.contains(&typ.to_ascii_lowercase().as_str())) {
            return Err(refuse("it is not an access token"));
        }
        // The proof of possession is not checked here, so a thief could use such a token.
        if claims.get("cnf").is_some() {
            return Err(refuse("it is bound to a client's key, and only bearer tokens are taken"));
        }
        if claims.text("iss") != Some(issuer.as_str()) {
            return Err(refuse(format_args!("its issuer is not {}", issuer.as_str())));
        }
        Ok(Self { algorithm, key_id: kid, claims, signed, signature })
    }

    pub(super) fn key_id(&self) -> Option<&str> {
        self.key_id.as_deref()
    }

    pub(super) fn verify(self, keys: &KeySet) -> Result<Claims> {
        let is_signed = keys
            .with_id(self.key_id())
            .any(|key| key.verifies(self.algorithm, self.signed.as_bytes(), &self.signature));
        is_signed.then_some(self.claims).ok_or_else(|| refuse("its signature is wrong"))
    }
}

fn decode<Part: DeserializeOwned>(part: &str) -> Option<Part> {
    serde_json::from_slice(&BASE64.decode(part).ok()?).ok()
}

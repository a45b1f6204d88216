//! The provider's public keys (RFC 7517), and the signatures that they verify.

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use ring::signature::{self, RsaPublicKeyComponents, UnparsedPublicKey};
use serde::Deserialize;
use serde_json::Value;

/// All are asymmetric: under a symmetric one, whoever has the public key could sign.
#[derive(Clone, Copy, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "UPPERCASE")]
pub(super) enum Algorithm {
    Rs256,
    Rs384,
    Rs512,
    Ps256,
    Ps384,
    Ps512,
    Es256,
    Es384,
    #[strum(to_string = "EdDSA", serialize = "Ed25519")]
    EdDsa,
}

#[derive(Default, Deserialize)]
#[serde(from = "Published")]
pub(super) struct KeySet(Vec<Key>);

#[derive(Deserialize)]
struct Published {
    keys: Vec<Value>,
}

impl From<Published> for KeySet {
    /// A set may also hold keys for encryption, and of kinds that are unknown here.
    fn from(Published { keys }: Published) -> Self {
        Self(keys.iter().filter_map(Key::read).collect())
    }
}

impl KeySet {
    /// A token that names no key may be signed with any.
    pub(super) fn with_id(&self, id: Option<&str>) -> impl Iterator<Item = &Key> {
        self.0.iter().filter(move |key| id.is_none() || key.id.as_deref() == id)
    }
}

pub(super) struct Key {
    id: Option<String>,
    /// The only one that it may be used with, if the provider names one.
    algorithm: Option<Algorithm>,
    material: Material,
}

enum Material {
    Rsa(RsaPublicKeyComponents<Vec<u8>>),
    P256(Vec<u8>),
    P384(Vec<u8>),
    Ed25519(Vec<u8>),
}

impl Key {
    fn read(jwk: &Value) -> Option<Self> {
        let text = |name: &str| jwk[name].as_str();
        let bytes = |name| BASE64.decode(text(name)?.trim_end_matches('=')).ok();
        // Some providers write a sign byte, which ring refuses.
        let number = |name| Some(bytes(name)?.into_iter().skip_while(|&byte| byte == 0).collect());
        // The uncompressed form of SEC 1.
        let point = || Some([vec![4], bytes("x")?, bytes("y")?].concat());

        if text("use").is_some_and(|purpose| purpose != "sig") {
            return None;
        }
        let material = match (text("kty")?, text("crv")) {
            ("RSA", _) => {
                Material::Rsa(RsaPublicKeyComponents { n: number("n")?, e: number("e")? })
            }
            ("EC", Some("P-256")) => Material::P256(point()?),
            ("EC", Some("P-384")) => Material::P384(point()?),
            ("OKP", Some("Ed25519")) => Material::Ed25519(bytes("x")?),
            _ => return None,
        };
        let algorithm = text("alg").map(str::parse).transpose().ok()?;
        Some(Self { id: text("kid").map(str::to_owned), algorithm, material })
    }

    pub(super) fn verifies(&self, algorithm: Algorithm, message: &[u8], proof: &[u8]) -> bool {
        use Algorithm::{EdDsa, Es256, Es384, Ps256, Ps384, Ps512, Rs256, Rs384, Rs512};
        use Material::{Ed25519, P256, P384, Rsa};

        if self.algorithm.is_some_and(|only| only != algorithm) {
            return false;
        }
        let rsa = |key: &RsaPublicKeyComponents<_>, scheme| key.verify(scheme, message, proof);
        let curve = |key, scheme| UnparsedPublicKey::new(scheme, key).verify(message, proof);
        let outcome = match (&self.material, algorithm) {
            (Rsa(key), Rs256) => rsa(key, &signature::RSA_PKCS1_2048_8192_SHA256),
            (Rsa(key), Rs384) => rsa(key, &signature::RSA_PKCS1_2048_8192_SHA384),
            (Rsa(key), Rs512) => rsa(key, &signature::RSA_PKCS1_2048_8192_SHA512),
            (Rsa(key), Ps256) => rsa(key, &signature::RSA_PSS_2048_8192_SHA256),
            (Rsa(key), Ps384) => rsa(key, &signature::RSA_PSS_2048_8192_SHA384),
            (Rsa(key), Ps512) => rsa(key, &signature::RSA_PSS_2048_8192_SHA512),
            (P256(key), Es256) => curve(key, &signature::ECDSA_P256_SHA256_FIXED),
            (P384(key), Es384) => curve(key, &signature::ECDSA_P384_SHA384_FIXED),
            (Ed25519(key), EdDsa) => curve(key, &signature::ED25519),
            _ => return false,
        };
        outcome.is_ok()
    }
}

//! A provider's signing key.

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use ring::{
    rand::SystemRandom,
    rsa,
    signature::{self, EcdsaKeyPair, Ed25519KeyPair, KeyPair as _, RsaEncoding},
};
use serde_json::{Value, json};

use super::changed;

/// ring cannot make one.
const RSA_KEY: &[u8] = include_bytes!("rsa-key-for-tests.der");

pub(super) struct Key {
    id: String,
    algorithm: &'static str,
    pair: Pair,
}

enum Pair {
    Rsa(rsa::KeyPair, &'static dyn RsaEncoding),
    Ecdsa(EcdsaKeyPair, &'static str),
    Ed25519(Ed25519KeyPair),
}

impl Key {
    pub(super) fn new(id: &str, algorithm: &'static str) -> Self {
        let random = SystemRandom::new();
        let rsa = |padding| Pair::Rsa(rsa::KeyPair::from_pkcs8(RSA_KEY).unwrap(), padding);
        let ecdsa = |scheme, curve| {
            let secret = EcdsaKeyPair::generate_pkcs8(scheme, &random).unwrap();
            Pair::Ecdsa(EcdsaKeyPair::from_pkcs8(scheme, secret.as_ref(), &random).unwrap(), curve)
        };
        let pair = match algorithm {
            "RS256" => rsa(&signature::RSA_PKCS1_SHA256),
            "RS384" => rsa(&signature::RSA_PKCS1_SHA384),
            "RS512" => rsa(&signature::RSA_PKCS1_SHA512),
            "PS256" => rsa(&signature::RSA_PSS_SHA256),
            "PS384" => rsa(&signature::RSA_PSS_SHA384),
            "PS512" => rsa(&signature::RSA_PSS_SHA512),
            "ES256" => ecdsa(&signature::ECDSA_P256_SHA256_FIXED_SIGNING, "P-256"),
            "ES384" => ecdsa(&signature::ECDSA_P384_SHA384_FIXED_SIGNING, "P-384"),
            "EdDSA" | "Ed25519" => {
                let secret = Ed25519KeyPair::generate_pkcs8(&random).unwrap();
                Pair::Ed25519(Ed25519KeyPair::from_pkcs8(secret.as_ref()).unwrap())
            }
            other => panic!("{other} is not an algorithm"),
        };
        Self { id: id.to_owned(), algorithm, pair }
    }

    pub(super) fn public_bytes(&self) -> &[u8] {
        match &self.pair {
            Pair::Rsa(pair, _) => pair.public().as_ref(),
            Pair::Ecdsa(pair, _) => pair.public_key().as_ref(),
            Pair::Ed25519(pair) => pair.public_key().as_ref(),
        }
    }

    /// As a JSON Web Key.
    pub(super) fn public(&self) -> Value {
        let bytes = self.public_bytes();
        let material = match &self.pair {
            Pair::Rsa(pair, _) => {
                let rsa::PublicKeyComponents::<Vec<u8>> { n, e } = pair.public().into();
                json!({"kty": "RSA", "n": BASE64.encode(n), "e": BASE64.encode(e)})
            }
            Pair::Ecdsa(_, curve) => {
                let (x, y) = bytes[1..].split_at(bytes.len() / 2);
                json!({"kty": "EC", "crv": curve, "x": BASE64.encode(x), "y": BASE64.encode(y)})
            }
            Pair::Ed25519(_) => json!({"kty": "OKP", "crv": "Ed25519", "x": BASE64.encode(bytes)}),
        };
        changed(material, json!({"kid": self.id, "alg": self.algorithm, "use": "sig"}))
    }

    pub(super) fn token(&self, claims: &Value) -> String {
        self.token_with_header(json!({}), claims)
    }

    pub(super) fn token_with_header(&self, changes: Value, claims: &Value) -> String {
        let header = json!({"alg": self.algorithm, "kid": self.id, "typ": "at+jwt"});
        jwt(&changed(header, changes), claims, |message| self.sign(message))
    }

    fn sign(&self, message: &[u8]) -> Vec<u8> {
        let random = SystemRandom::new();
        match &self.pair {
            Pair::Rsa(pair, padding) => {
                let mut signature = vec![0; pair.public().modulus_len()];
                pair.sign(*padding, &random, message, &mut signature).unwrap();
                signature
            }
            Pair::Ecdsa(pair, _) => pair.sign(&random, message).unwrap().as_ref().to_vec(),
            Pair::Ed25519(pair) => pair.sign(message).as_ref().to_vec(),
        }
    }
}

pub(super) fn jwt(header: &Value, claims: &Value, sign: impl Fn(&[u8]) -> Vec<u8>) -> String {
    let signed = [header, claims].map(|part| BASE64.encode(part.to_string())).join(".");
    format!("{signed}.{}", BASE64.encode(sign(signed.as_bytes())))
}

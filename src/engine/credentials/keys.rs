//! The `SIGNING_KEYS` secret: a JWK Set of private P-256 keys. The first signs, and all verify.

use std::fmt::Display;
use std::str::Split;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::Sha256;

use crate::engine::base::{Code, EventId, Problem};

/// HMAC-SHA-256, cut to 128 bits.
const MAC_BYTES: usize = 16;

pub struct Keys {
    signer: SigningKey,
    others: Vec<SigningKey>,
}

pub struct SigningKey {
    jwk: Jwk,
    /// Keyed and ready, so that checking a ticket costs two hash blocks.
    ticket_mac: Hmac<Sha256>,
    cache_secret: [u8; 32],
}

#[derive(Deserialize)]
struct Jwk {
    kty: String,
    crv: String,
    kid: String,
    x: String,
    y: String,
    d: String,
}

impl Keys {
    /// Parses the secret. An error says which key is at fault, and quotes nothing from the secret.
    pub fn parse(secret: &str) -> Result<Self, Problem> {
        let invalid = |fault| {
            Code::Misconfigured.because(format!("SIGNING_KEYS {fault}; see `anteroom keys`"))
        };
        let set: Value = serde_json::from_str(secret).map_err(|_| invalid("is not JSON".into()))?;
        let mut keys: Vec<SigningKey> = Vec::new();
        for (nth, jwk) in (1..).zip(set["keys"].as_array().into_iter().flatten()) {
            let key =
                SigningKey::from_jwk(jwk).map_err(|fault| invalid(format!("key {nth} {fault}")))?;
            if keys.iter().any(|other| other.id() == key.id()) {
                return Err(invalid(format!("key {nth} repeats a kid")));
            }
            keys.push(key);
        }
        let mut keys = keys.into_iter();
        let signer =
            keys.next().ok_or_else(|| invalid("is not a JWK Set with a key in it".into()))?;
        Ok(Self { signer, others: keys.collect() })
    }

    pub fn signer(&self) -> &SigningKey {
        &self.signer
    }

    pub fn find(&self, id: &str) -> Option<&SigningKey> {
        self.all().find(|key| key.id() == id)
    }

    /// Writes `{format}.{key id}.{event}.{fields}.{MAC}`.
    pub(super) fn seal(&self, format: &str, event: &EventId, fields: impl Display) -> String {
        let mut text = format!("{format}.{}.{event}.{fields}", self.signer.id());
        let mac = self.signer.ticket_mac.clone().chain_update(&text).finalize().into_bytes();
        text.push('.');
        BASE64_URL_SAFE_NO_PAD.encode_string(&mac[..MAC_BYTES], &mut text);
        text
    }

    /// Returns the first 32 bits of the MAC that [`Self::seal`] would write.
    pub(super) fn digest(&self, format: &str, event: &EventId, fields: impl Display) -> u32 {
        let text = format!("{format}.{}.{event}.{fields}", self.signer.id());
        let mac = self.signer.ticket_mac.clone().chain_update(text).finalize().into_bytes();
        u32::from_be_bytes([mac[0], mac[1], mac[2], mac[3]])
    }

    /// Verifies a text that [`Self::seal`] wrote in this format for this event, and returns its key and its fields.
    pub(super) fn open<'a>(
        &self,
        format: &str,
        event: &EventId,
        text: &'a str,
    ) -> Option<(&SigningKey, Split<'a, char>)> {
        let (signed, mac) = text.rsplit_once('.')?;
        let mut fields = signed.split('.');
        let (its_format, key, issued_for) =
            (fields.next()?, self.find(fields.next()?)?, fields.next()?);
        let mut offered = [0; MAC_BYTES];
        let length = BASE64_URL_SAFE_NO_PAD.decode_slice(mac, &mut offered).ok()?;
        if its_format != format || issued_for != event.as_str() || length != MAC_BYTES {
            return None;
        }
        key.ticket_mac.clone().chain_update(signed).verify_truncated_left(&offered).ok()?;
        Some((key, fields))
    }

    pub fn jwks(&self) -> Value {
        json!({ "keys": self.all().map(SigningKey::public_jwk).collect::<Vec<_>>() })
    }

    fn all(&self) -> impl Iterator<Item = &SigningKey> {
        std::iter::once(&self.signer).chain(&self.others)
    }
}

impl SigningKey {
    fn from_jwk(jwk: &Value) -> Result<Self, &'static str> {
        let jwk = Jwk::deserialize(jwk).map_err(|_| "needs kty, crv, kid, x, y and d")?;
        let in_tickets = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        if !(1..=64).contains(&jwk.kid.len()) || !jwk.kid.bytes().all(in_tickets) {
            return Err("needs a kid of 1 to 64 letters, digits, hyphens and underscores");
        }
        let private = BASE64_URL_SAFE_NO_PAD.decode(&jwk.d).unwrap_or_default();
        if jwk.kty != "EC" || jwk.crv != "P-256" || private.len() != 32 {
            return Err("is not a private P-256 key");
        }
        // Tickets and the cache get keys of their own, derived so that there is one secret to rotate.
        let keyed =
            |key: &[u8]| Hmac::<Sha256>::new_from_slice(key).map_err(|_| "cannot key a MAC");
        let root = keyed(&private)?;
        let derive =
            |purpose| <[u8; 32]>::from(root.clone().chain_update(purpose).finalize().into_bytes());
        let ticket_mac = keyed(&derive("anteroom ticket key"))?;
        Ok(Self { jwk, ticket_mac, cache_secret: derive("anteroom cache key") })
    }

    pub fn id(&self) -> &str {
        &self.jwk.kid
    }

    /// Encrypts what the edge leaves in a data centre's cache.
    pub fn cache_secret(&self) -> &[u8] {
        &self.cache_secret
    }

    /// Returns a MAC of a whole token that this key has signed. It is far cheaper to check than the signature.
    pub fn stamp(&self, token: &str) -> String {
        BASE64_URL_SAFE_NO_PAD
            .encode(&self.mac_of_token(token).finalize().into_bytes()[..MAC_BYTES])
    }

    pub fn has_stamped(&self, token: &str, stamp: &str) -> bool {
        let mac = BASE64_URL_SAFE_NO_PAD.decode(stamp).unwrap_or_default();
        mac.len() == MAC_BYTES && self.mac_of_token(token).verify_truncated_left(&mac).is_ok()
    }

    /// No sealed text starts with this word.
    fn mac_of_token(&self, token: &str) -> Hmac<Sha256> {
        self.ticket_mac.clone().chain_update("stamp.").chain_update(token)
    }

    pub fn public_jwk(&self) -> Value {
        let Jwk { kty, crv, kid, x, y, .. } = &self.jwk;
        json!({ "kty": kty, "crv": crv, "kid": kid, "x": x, "y": y, "alg": "ES256", "use": "sig" })
    }

    pub fn private_jwk(&self) -> Value {
        let mut jwk = self.public_jwk();
        jwk["d"] = json!(self.jwk.d);
        jwk
    }
}

//! The admission token, an ES256 JWT. The runtime's WebCrypto signs and verifies it.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::keys::{Keys, SigningKey};
use crate::engine::base::json::is_default;
use crate::engine::base::{
    Browser, Code, EventId, Generation, Instant, Millis, PoolId, Problem, SECOND, SessionId,
};
use crate::engine::protocol::Admission;
use crate::engine::settings::{CHAINED_TOKEN_LIFE, Event};

const ISSUER: &str = "anteroom";
const ALGORITHM: &str = "ES256";

/// `iat` is set back by this much. Some libraries refuse one that is in the future, and an origin's
/// clock may be slow.
const BACKDATING: Millis = 5 * SECOND;

/// As much as a cookie holds.
pub(super) const MAX_LENGTH: usize = 4_096;

#[derive(Serialize, Deserialize)]
struct Header {
    alg: String,
    #[serde(default)]
    typ: String,
    kid: String,
}

/// Why a token's holder was let in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Via {
    #[default]
    Queue,
    /// The event was off, had finished or had yet to start, so anyone could have one.
    Off,
    /// The sender had the bypass header, was at a bypassed address, or was a verified crawler.
    Bypass,
    /// The event queues only at a peak, and the visitor came while it was quiet.
    Visit,
}

/// A token's payload. A new claim needs a default, since tokens from before a deploy are still in use after it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claims {
    pub iss: String,
    pub aud: EventId,
    pub sub: String,
    pub sid: SessionId,
    pub iat: u64,
    pub exp: u64,
    #[serde(default)]
    pub via: Via,
    /// The pool that its event was in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pool: Option<PoolId>,
    /// It came over a held connection, and its session lapses unless it is used.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pushed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub browser: Browser,
}

impl Claims {
    /// The claims for an admission. `sub` is the member, if the visitor is one.
    pub fn new(
        event: &EventId,
        generation: Generation,
        admission: &Admission,
        sub: Option<&str>,
    ) -> Self {
        let sid = SessionId { event: event.clone(), generation, place: admission.place };
        Self {
            iss: ISSUER.into(),
            aud: event.clone(),
            sub: sub.map_or_else(|| sid.guest_sub(), String::from),
            sid,
            iat: admission.issued_at.earlier_by(BACKDATING).unix(),
            exp: admission.expires_at.unix(),
            via: Via::Queue,
            pool: None,
            pushed: admission.pushed,
            browser: admission.browser,
        }
    }

    /// Adds the event's pool, which has an origin accept the token on that pool's routes.
    pub fn in_pool_of(self, event: &Event) -> Self {
        Self { pool: event.settings.pool.clone(), ..self }
    }

    /// The part of the token that `key` is to sign.
    pub fn signing_input(&self, key: &SigningKey) -> String {
        let header = Header { alg: ALGORITHM.into(), typ: "JWT".into(), kid: key.id().into() };
        format!("{}.{}", encode(&header), encode(self))
    }

    pub fn seal(signing_input: &str, signature: &[u8]) -> String {
        format!("{signing_input}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature))
    }

    /// The member whom it was issued to, if it was one.
    pub fn member(&self) -> Option<&str> {
        Some(self.sub.as_str()).filter(|sub| *sub != self.sid.guest_sub())
    }

    /// Decodes a token's claims without checking its signature, which is enough for choosing among cookies.
    pub fn unchecked(token: &str) -> Option<Self> {
        decode(token.split('.').nth(1)?)
    }

    pub fn expires_at(&self) -> Instant {
        Instant::from_unix(self.exp)
    }

    /// Returns when the gate renews the token: at once if it was pushed or is doubted, at half its life if it
    /// rotates, and otherwise every quarter of its life.
    pub fn renewal_due(&self, last_renewal: Option<Instant>) -> Instant {
        let issued_at = Instant::from_unix(self.iat) + BACKDATING;
        let longest = if self.browser.is_chained() { CHAINED_TOKEN_LIFE } else { Millis::MAX };
        let life = (self.expires_at() - issued_at).min(longest);
        match last_renewal {
            None if self.pushed || self.browser.is_doubted => Instant(0),
            // Half of a full life is longer than `SETTLING`, so no parallel request can still replace the token.
            None if self.browser.is_chained() => issued_at + life / 2,
            _ => last_renewal.unwrap_or(issued_at) + (life / 4).max(SECOND / 2),
        }
    }
}

/// A well-formed token for the right event. Its claims are hidden until the signature is checked.
pub struct UnverifiedToken<'a> {
    pub key: &'a SigningKey,
    pub signing_input: &'a str,
    pub signature: Vec<u8>,
    claims: Claims,
}

impl<'a> UnverifiedToken<'a> {
    pub fn parse(keys: &'a Keys, event: &EventId, text: &'a str) -> Result<Self, Problem> {
        let parse = || {
            let (signing_input, signature) =
                text.rsplit_once('.').filter(|_| text.len() <= MAX_LENGTH)?;
            let (header, claims) = signing_input.split_once('.')?;
            let (header, claims): (Header, Claims) = (decode(header)?, decode(claims)?);
            let signature = BASE64_URL_SAFE_NO_PAD.decode(signature).ok()?;
            let ours = header.alg == ALGORITHM && claims.iss == ISSUER && claims.aud == *event;
            let key = keys.find(&header.kid).filter(|_| ours && signature.len() == 64)?;
            Some(Self { key, signing_input, signature, claims })
        };
        parse().ok_or_else(not_ours)
    }

    pub fn accept_if(self, is_signature_valid: bool) -> Result<Claims, Problem> {
        is_signature_valid.then_some(self.claims).ok_or_else(not_ours)
    }
}

fn not_ours() -> Problem {
    Code::InvalidToken.because("the token was not issued for this event")
}

pub(super) fn encode(value: &impl Serialize) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(value).unwrap_or_default())
}

pub(super) fn decode<T: DeserializeOwned>(part: &str) -> Option<T> {
    serde_json::from_str(str::from_utf8(&BASE64_URL_SAFE_NO_PAD.decode(part).ok()?).ok()?).ok()
}

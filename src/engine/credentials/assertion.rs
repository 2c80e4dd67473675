//! The RS256 JWT with which Cloudflare Access says who has signed in. The runtime's WebCrypto checks its signature.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};

use super::token::decode;
use crate::engine::base::urls::{bare_origin, is_loopback, web_url};
use crate::engine::base::{Code, Instant, Problem};

/// Cloudflare's limit on one header.
const MAX_LENGTH: usize = 16 << 10;

/// Access's clock may be a little ahead of ours, and a sign-in is used at once.
const EARLY_SECONDS: f64 = 30.0;

/// The Access application whose sign-ins count.
pub struct AccessApplication {
    issuer: String,
    audience: String,
}

/// The public keys of an Access team: the current one, and for a week the one before it.
#[derive(Default, Deserialize)]
pub struct AccessKeys {
    keys: Vec<Value>,
}

/// An assertion that is in date and meant for this application. Its address counts only once its signature holds.
pub struct UnverifiedAssertion<'a> {
    pub key_id: String,
    pub signing_input: &'a str,
    pub signature: Vec<u8>,
    email: String,
}

impl AccessApplication {
    /// Reads the variables `ACCESS_ISSUER` and `ACCESS_AUD`.
    pub fn new(issuer: &str, audience: String) -> Result<Self, Problem> {
        let is_safe =
            web_url(issuer).is_some_and(|url| url.scheme() == "https" || is_loopback(&url));
        let issuer = bare_origin(issuer).filter(|_| is_safe).ok_or_else(|| {
            Code::Misconfigured
                .because("ACCESS_ISSUER must be a URL like https://your-team.cloudflareaccess.com")
        })?;
        Ok(Self { issuer, audience })
    }

    pub fn keys_url(&self) -> String {
        format!("{}/cdn-cgi/access/certs", self.issuer)
    }

    /// Makes every check but that of the signature, so that no key is fetched for an assertion that is of no use.
    pub fn read<'a>(
        &self,
        text: &'a str,
        now: Instant,
    ) -> Result<UnverifiedAssertion<'a>, Problem> {
        let parse = || {
            let (signing_input, signature) =
                text.rsplit_once('.').filter(|_| text.len() <= MAX_LENGTH)?;
            let (header, claims) = signing_input.split_once('.')?;
            let (header, claims): (Value, Value) = (decode(header)?, decode(claims)?);
            let key_id = header["kid"].as_str().filter(|_| header["alg"] == "RS256")?.into();
            let signature = BASE64_URL_SAFE_NO_PAD.decode(signature).ok()?;
            let email = claims["email"].as_str().unwrap_or_default().into();
            Some((UnverifiedAssertion { key_id, signing_input, signature, email }, claims))
        };
        let (assertion, claims) = parse().ok_or_else(|| refusal("is not an RS256 JWT"))?;
        let (aud, seconds) = (&claims["aud"], now.0 as f64 / 1000.0);
        let is_ours = |one: &Value| one == self.audience.as_str();
        if claims["iss"] != self.issuer.as_str() {
            Err(refusal("is from another team than ACCESS_ISSUER"))
        } else if !is_ours(aud) && !aud.as_array().is_some_and(|all| all.iter().any(is_ours)) {
            Err(refusal("is for another application than ACCESS_AUD"))
        } else if claims["exp"].as_f64().is_none_or(|until| seconds >= until) {
            Err(refusal("has expired"))
        } else if claims["nbf"].as_f64().is_some_and(|from| seconds + EARLY_SECONDS < from) {
            Err(refusal("is not valid yet"))
        } else if assertion.email.is_empty() {
            Err(refusal("names no person; a script also sends a token of Anteroom's"))
        } else {
            Ok(assertion)
        }
    }
}

impl AccessKeys {
    /// Returns the key with this id as a JWK, with only the fields that make it up.
    pub fn find(&self, id: &str) -> Option<Value> {
        let key = self.keys.iter().find(|key| key["kid"] == id && key["kty"] == "RSA")?;
        Some(json!({ "kty": "RSA", "n": key["n"], "e": key["e"] }))
    }
}

impl UnverifiedAssertion<'_> {
    /// Returns the address of the person who has signed in.
    pub fn accept_if(self, is_signature_valid: bool) -> Result<String, Problem> {
        is_signature_valid
            .then_some(self.email)
            .ok_or_else(|| refusal("was not signed by the team's keys"))
    }
}

fn refusal(fault: &str) -> Problem {
    Code::Unauthorized.because(format!("the sign-in from Cloudflare Access {fault}"))
}

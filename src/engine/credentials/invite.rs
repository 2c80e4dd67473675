//! An invite: an HS256 JWT with which a shop vouches for one of its members.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::Value;
use sha2::Sha256;

use super::token::{MAX_LENGTH, decode};
use crate::engine::base::{
    Code, EXAMPLE_SECRET, Instant, MAX_SUBJECT_BYTES, Problem, Secret, Subject,
};

/// A shop's clock may be a little ahead of ours, and its invite is used at once.
const EARLY_SECONDS: f64 = 30.0;

/// Checks an invite, and returns the member whom it names.
pub fn invited_member(
    invite: &str,
    secret: &Secret,
    audience: &str,
    now: Instant,
) -> Result<Subject, Problem> {
    let invalid = |fault: &str| Code::InvalidInvite.because(format!("the invite {fault}"));
    if secret.0 == EXAMPLE_SECRET {
        return Err(invalid("proves nothing while invites.secret is the example from the docs"));
    }
    let claims = signed_claims(invite, secret)
        .ok_or_else(|| invalid("is not an HS256 JWT signed with the secret"))?;
    let (aud, now) = (&claims["aud"], now.0 as f64 / 1000.0);
    if aud != audience && !aud.as_array().is_some_and(|all| all.iter().any(|one| one == audience)) {
        return Err(invalid(&format!("needs the `aud` {audience}")));
    }
    if now >= claims["exp"].as_f64().ok_or_else(|| invalid("needs an `exp`, in seconds"))? {
        return Code::ExpiredInvite.refuse("the invite has expired");
    }
    if claims["nbf"].as_f64().is_some_and(|from| now + EARLY_SECONDS < from) {
        return Err(invalid("is not valid yet"));
    }
    let subject = claims["sub"].as_str().and_then(Subject::new);
    subject.ok_or_else(|| {
        invalid(&format!("needs a `sub` that is text of 1 to {MAX_SUBJECT_BYTES} bytes"))
    })
}

fn signed_claims(invite: &str, secret: &Secret) -> Option<Value> {
    let (signed, signature) = invite.rsplit_once('.').filter(|_| invite.len() <= MAX_LENGTH)?;
    let mac = Hmac::<Sha256>::new_from_slice(secret.0.as_bytes()).ok()?.chain_update(signed);
    mac.verify_slice(&BASE64_URL_SAFE_NO_PAD.decode(signature).ok()?).ok()?;
    let (header, claims) = signed.split_once('.')?;
    decode(claims).filter(|_| decode(header).is_some_and(|header: Value| header["alg"] == "HS256"))
}

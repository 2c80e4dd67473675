//! What to ask Turnstile's siteverify service, and what to make of its answer.

use std::net::IpAddr;

use serde::Deserialize;

use crate::engine::base::problem::{Code, Problem};
use crate::engine::settings::joining::Turnstile;

pub const VERIFY_URL: &str = "https://challenges.cloudflare.com/turnstile/v0/siteverify";

/// Turnstile's own limit.
const MAX_RESPONSE_LENGTH: usize = 2_048;

/// The form to post. A response is good once, and `retry_key` lets the same question be asked twice.
pub fn question(
    turnstile: &Turnstile,
    response: Option<&str>,
    address: Option<IpAddr>,
    retry_key: &str,
) -> Result<String, Problem> {
    let response = response.filter(|response| !response.is_empty());
    let response = response
        .ok_or_else(|| Code::ChallengeRequired.because("turnstile: send the widget's response"))?;
    if response.len() > MAX_RESPONSE_LENGTH {
        return Err(Code::ChallengeFailed.because("turnstile: the response is too long to be one"));
    }
    Ok(form_urlencoded::Serializer::new(String::new())
        .extend_pairs([
            ("secret", &*turnstile.secret.0),
            ("response", response),
            ("idempotency_key", retry_key),
        ])
        .extend_pairs(address.map(|address| ("remoteip", address.to_string())))
        .finish())
}

/// Refuses any answer but a success on one of our hosts. An `Unavailable` verdict is worth asking
/// for again.
pub fn verdict(turnstile: &Turnstile, host: &str, answer: Option<&str>) -> Result<(), Problem> {
    #[derive(Deserialize)]
    struct Answer {
        success: bool,
        hostname: Option<String>,
        #[serde(default, rename = "error-codes")]
        errors: Vec<String>,
    }
    let outage = || Code::Unavailable.because("the bot check cannot be reached");
    let answer: Answer =
        answer.and_then(|text| serde_json::from_str(text).ok()).ok_or_else(outage)?;
    let has = |error: &str| answer.errors.iter().any(|it| it == error);
    let is_ours = |solved_on: &String| {
        std::iter::once(host)
            .chain(turnstile.hostnames.iter().map(String::as_str))
            .any(|ours| ours.eq_ignore_ascii_case(solved_on))
    };
    let failed =
        |fault| Err(Code::ChallengeFailed.because(format!("turnstile: the challenge {fault}")));
    match answer.success {
        true if answer.hostname.as_ref().is_some_and(is_ours) => Ok(()),
        true => failed("was solved on a host that is not in turnstile.hostnames"),
        false if has("internal-error") => Err(outage()),
        false if has("invalid-input-secret") || has("missing-input-secret") => {
            Err(Code::Misconfigured.because("turnstile.secret: Turnstile does not accept it"))
        }
        false if has("timeout-or-duplicate") => failed("has expired or was used already"),
        false => failed("was not passed"),
    }
}

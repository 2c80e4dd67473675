//! The bot check: has Turnstile's siteverify service check a visitor's response to its challenge.

use std::net::IpAddr;

use serde::Deserialize;

use crate::edge::exchange::Edge;
use crate::edge::secrets::variable;
use crate::engine::base::urls::host_name;
use crate::engine::base::{Code, Failure, Millis, Problem, SECOND};
use crate::engine::settings::Turnstile;
use crate::host::log::OrLog;

const VERIFY_URL: &str = "https://challenges.cloudflare.com/turnstile/v0/siteverify";

/// Turnstile's own limit.
const MAX_RESPONSE_LENGTH: usize = 2_048;

const VERIFY_TIMEOUT: Millis = 3 * SECOND;

/// Refuses a response that is not good. If the service fails, it is asked once more.
pub async fn check(
    edge: &Edge,
    turnstile: &Turnstile,
    response: Option<&str>,
) -> Result<(), Failure> {
    let host = edge.host();
    let random = host.random_seed()?.0.first_chunk().copied().unwrap_or_default();
    let retry_key = uuid::Builder::from_random_bytes(random).into_uuid().to_string();
    let question = question(turnstile, response, edge.request().address(), &retry_key)?;
    let url = variable(host, "TURNSTILE_VERIFY_URL").unwrap_or(VERIFY_URL.into());
    let post = async || {
        let headers = [("content-type", "application/x-www-form-urlencoded".into())];
        let response = host.post(&url, &headers, &question)?.response().await?;
        let has_worked = response.status() < 500;
        Ok::<_, Failure>(has_worked.then_some(response.text().await?))
    };
    let ask = async || {
        let answer = host.within(VERIFY_TIMEOUT, post()).await;
        let answer =
            answer.and_then(|posted| posted.or_log(host, "checking a challenge")).flatten();
        verdict(turnstile, &host_name(edge.request().host()), answer.as_deref())
    };
    Ok(match ask().await {
        Err(problem) if problem.code == Code::Unavailable => ask().await,
        verdict => verdict,
    }?)
}

/// Returns the form to post. A response is good once, and `retry_key` lets the same question be asked twice.
fn question(
    turnstile: &Turnstile,
    response: Option<&str>,
    address: Option<IpAddr>,
    retry_key: &str,
) -> Result<String, Problem> {
    let response = response.filter(|response| !response.is_empty());
    let response = response
        .ok_or_else(|| Code::ChallengeRequired.because("turnstile: send the widget's response"))?;
    if response.len() > MAX_RESPONSE_LENGTH {
        return Code::ChallengeFailed.refuse("turnstile: the response is too long to be one");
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
fn verdict(turnstile: &Turnstile, host: &str, answer: Option<&str>) -> Result<(), Problem> {
    #[derive(Deserialize)]
    struct Said {
        success: bool,
        hostname: Option<String>,
        #[serde(default, rename = "error-codes")]
        errors: Vec<String>,
    }
    let outage = || Code::Unavailable.because("the bot check cannot be reached");
    let answer: Said =
        answer.and_then(|text| serde_json::from_str(text).ok()).ok_or_else(outage)?;
    let has = |error: &str| answer.errors.iter().any(|code| code == error);
    let is_ours = |solved_on: &String| {
        std::iter::once(host)
            .chain(turnstile.hostnames.iter().map(String::as_str))
            .any(|ours| ours.eq_ignore_ascii_case(solved_on))
    };
    let failed = |fault| Code::ChallengeFailed.refuse(format!("turnstile: the challenge {fault}"));
    match answer.success {
        true if answer.hostname.as_ref().is_some_and(is_ours) => Ok(()),
        true => failed("was solved on a host that is not in turnstile.hostnames"),
        false if has("internal-error") => Err(outage()),
        false if has("invalid-input-secret") || has("missing-input-secret") => {
            Code::Misconfigured.refuse("turnstile.secret: Turnstile does not accept it")
        }
        false if has("timeout-or-duplicate") => failed("has expired or was used already"),
        false => failed("was not passed"),
    }
}

//! Invites are the one JWT that someone else signs. `tests/e2e` makes them with a stock library.

use anteroom::engine::base::{Code, EXAMPLE_SECRET, Problem, Secret, Subject};
use anteroom::engine::credentials::invited_member;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use proptest::prelude::*;
use serde_json::{Value, json};
use sha2::Sha256;

use crate::support::START;
use crate::support::arbitrary::{self, repeatable};

const SECRET: &str = "not a real secret";

fn signed(algorithm: &str, claims: &Value) -> String {
    let [header, claims] = [&json!({ "alg": algorithm }), claims]
        .map(|it| BASE64_URL_SAFE_NO_PAD.encode(it.to_string()));
    let mac = Hmac::<Sha256>::new_from_slice(SECRET.as_bytes())
        .unwrap()
        .chain_update(format!("{header}.{claims}"));
    format!("{header}.{claims}.{}", BASE64_URL_SAFE_NO_PAD.encode(mac.finalize().into_bytes()))
}

fn read(invite: &str) -> Result<Subject, Problem> {
    invited_member(invite, &Secret(SECRET.into()), "sale", START)
}

fn claims(changes: Value) -> Value {
    let mut claims = json!({ "sub": "007", "aud": "sale", "exp": START.unix() + 1 });
    json_patch::merge(&mut claims, &changes);
    claims
}

#[test]
fn the_audience_may_be_one_of_several_and_times_may_have_fractions() {
    let invite = signed(
        "HS256",
        &claims(json!({ "aud": ["other", "sale"], "exp": START.unix() as f64 + 0.5 })),
    );
    assert_eq!(read(&invite).unwrap().as_str(), "007");
}

#[test]
fn a_faulty_claim_is_named() {
    for (changes, fault) in [
        (json!({ "aud": "other" }), "`aud`"),
        (json!({ "exp": null }), "`exp`"),
        (json!({ "exp": START.unix() }), "expired"),
        (json!({ "nbf": START.unix() + 60 }), "not valid yet"),
        (json!({ "sub": 7 }), "`sub`"),
        (json!({ "sub": "x".repeat(257) }), "`sub`"),
    ] {
        let problem = read(&signed("HS256", &claims(changes))).unwrap_err();
        assert!(problem.detail.contains(fault), "{problem}");
    }
}

#[test]
fn another_algorithm_or_secret_is_refused() {
    assert_eq!(read(&signed("none", &claims(json!({})))).unwrap_err().code, Code::InvalidInvite);
    let invite = signed("HS256", &claims(json!({})));
    assert!(invited_member(&invite, &Secret("another".into()), "sale", START).is_err());
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn any_text_or_claims_are_refused_without_a_panic(text: String, claims in arbitrary::json()) {
        prop_assert!(read(&text).is_err());
        prop_assert!(read(&signed("HS256", &claims)).is_err());
    }
}

#[test]
fn the_example_secret_proves_nothing_even_if_it_is_stored() {
    let invite = signed("HS256", &claims(json!({})));
    let refusal =
        invited_member(&invite, &Secret(EXAMPLE_SECRET.into()), "sale", START).unwrap_err();
    assert!(refusal.detail.contains("example"), "{refusal:?}");
}

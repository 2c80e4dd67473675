//! What a token must look like before its signature is worth checking.

use anteroom::engine::base::{Code, Generation, Place, SessionId};
use anteroom::engine::credentials::{Claims, UnverifiedToken};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::arbitrary::repeatable;
use crate::support::id;
use crate::support::keys::fake_keys;

/// Only the runtime can check a signature, so any 64 bytes will do here.
const SIGNATURE: [u8; 64] = [0; 64];

/// The header and the claims of a well-formed token.
fn parts() -> [Value; 2] {
    let claims = json!({
        "iss": "anteroom", "aud": "sale", "sub": "a", "sid": "sale_7_42", "iat": 1, "exp": 2,
    });
    [json!({ "alg": "ES256", "kid": "old" }), claims]
}

fn sealed(parts: [Value; 2], signature: &[u8]) -> String {
    let encoded = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
    Claims::seal(&encoded.join("."), signature)
}

fn is_refused(text: &str) -> bool {
    let keys = fake_keys(&["new", "old"]);
    UnverifiedToken::parse(&keys, &id("sale"), text).is_err_and(|it| it.code == Code::InvalidToken)
}

#[test]
fn a_token_is_checked_against_the_key_that_it_names_until_that_key_is_retired() {
    let (keys, text) = (fake_keys(&["new", "old"]), sealed(parts(), &SIGNATURE));
    assert_eq!(UnverifiedToken::parse(&keys, &id("sale"), &text).unwrap().key.id(), "old");
    assert!(UnverifiedToken::parse(&fake_keys(&["new"]), &id("sale"), &text).is_err());
}

#[test]
fn claims_stay_hidden_if_the_signature_fails() {
    let (keys, text) = (fake_keys(&["old"]), sealed(parts(), &SIGNATURE));
    let token = UnverifiedToken::parse(&keys, &id("sale"), &text).unwrap();
    assert_eq!(token.accept_if(false).unwrap_err().code, Code::InvalidToken);
}

#[test]
fn another_algorithm_issuer_or_event_and_a_malformed_or_huge_claim_are_refused() {
    for (part, field, value) in [
        (0, "alg", json!("none")),
        (0, "alg", json!("HS256")),
        (1, "iss", json!("other")),
        (1, "aud", json!("other")),
        (1, "sid", json!("sale_7")),
        (1, "exp", json!(-1)),
        (1, "sub", json!("a".repeat(4_096))),
    ] {
        let mut parts = parts();
        parts[part][field] = value;
        assert!(is_refused(&sealed(parts, &SIGNATURE)), "{field}");
    }
}

#[test]
fn a_signature_is_exactly_64_bytes() {
    for length in 0..=128 {
        assert_eq!(is_refused(&sealed(parts(), &vec![0; length])), length != 64);
    }
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn claims_read_back_as_signed(generation: u64, place: u32, iat: u64, exp: u64) {
        let (generation, place) = (Generation(generation), Place(place));
        let sid = SessionId { event: id("sale"), generation, place };
        let [_, usual] = parts();
        let claims = Claims { sid, iat, exp, ..serde_json::from_value(usual).unwrap() };
        let keys = fake_keys(&["test"]);
        let input = claims.signing_input(keys.signer());
        let text = Claims::seal(&input, &SIGNATURE);

        let token = UnverifiedToken::parse(&keys, &id("sale"), &text).unwrap();
        prop_assert_eq!(token.signing_input, &input);
        prop_assert_eq!(token.accept_if(true), Ok(claims));
    }

    #[test]
    fn made_up_text_is_refused(text in r".*|([a-zA-Z0-9_-]{0,90}\.){0,3}[a-zA-Z0-9_-]{86}") {
        prop_assert!(is_refused(&text));
    }
}

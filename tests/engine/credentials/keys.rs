//! `SIGNING_KEYS` is read strictly, and its private parts are never shown.

use anteroom::engine::base::Code;
use anteroom::engine::credentials::Keys;
use proptest::prelude::*;
use serde_json::json;

use crate::support::arbitrary::{self, repeatable};
use crate::support::keys::{fake_jwk, fake_keys};

#[test]
fn the_first_key_signs_and_all_are_published_without_their_private_parts() {
    let keys = fake_keys(&["new", "old"]);
    assert_eq!(keys.signer().id(), "new");
    for (index, kid) in ["new", "old"].into_iter().enumerate() {
        let published = &keys.jwks()["keys"][index];
        assert_eq!((&published["kid"], published.get("d")), (&json!(kid), None));
    }
}

#[test]
fn a_faulty_key_is_named_by_its_position_and_never_quoted() {
    let faults = [
        ("kid", json!("first")),
        ("kid", json!("")),
        ("kid", json!("a.b")),
        ("kid", json!("k".repeat(65))),
        ("kty", json!("RSA")),
        ("crv", json!("P-384")),
        ("d", json!("c2hvcnQ")),
        ("d", json!(null)),
    ];
    let private = fake_jwk("second")["d"].as_str().unwrap().to_owned();
    for (field, value) in faults {
        let mut faulty = fake_jwk("second");
        faulty[field] = value;
        let secret = json!({ "keys": [fake_jwk("first"), faulty] }).to_string();
        let detail = Keys::parse(&secret).err().unwrap().detail;
        assert!(detail.contains("key 2") && !detail.contains(&private), "{field}: {detail}");
    }
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn anything_but_a_set_with_a_key_in_it_is_refused(text: String, json in arbitrary::json()) {
        let sets = [json!({ "keys": [] }), json!({ "keys": [json] }), fake_jwk("bare"), json];
        for secret in sets.map(|set| set.to_string()).into_iter().chain([text]) {
            prop_assert!(Keys::parse(&secret).is_err_and(|it| it.code == Code::Misconfigured));
        }
    }
}

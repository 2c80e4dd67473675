//! A token reaches the signature check only with our issuer, this event and a known key.

#![no_main]

#[path = "../../engine/support/keys.rs"]
mod keys;

use anteroom::engine::base::Instant;
use anteroom::engine::credentials::{Claims, UnverifiedToken};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

/// The input is spliced into this, because chance would seldom get past base64 and JSON.
const PLAIN: &str = r#"{"alg":"ES256","kid":"test"}
{"iss":"anteroom","aud":"sale","sub":"a","sid":"sale_7_42","iat":1,"exp":2}"#;

libfuzzer_sys::fuzz_target!(|input: (u8, u8, &str)| {
    let (start, length, insert) = input;
    let (keys, event) = (keys::fake_keys(&["test"]), "sale".parse().unwrap());

    let start = PLAIN.len().min(start.into());
    let mut plain = PLAIN.to_owned();
    plain.replace_range(start..PLAIN.len().min(start + usize::from(length)), insert);
    let parts: Vec<_> = plain.lines().map(|part| BASE64_URL_SAFE_NO_PAD.encode(part)).collect();

    for text in [insert, &Claims::seal(&parts.join("."), &[0; 64])] {
        if let Ok(token) = UnverifiedToken::parse(&keys, &event, text) {
            assert_eq!((token.key.id(), token.signature.len()), ("test", 64));
            let claims = token.accept_if(true).unwrap();
            assert_eq!((claims.iss.as_str(), &claims.aud), ("anteroom", &event));
            assert!(claims.renewal_due(Some(Instant(0))) > Instant(0));
        }
    }
});

//! Signing keys that protect nothing: each is made from its own name.

use anteroom::engine::credentials::Keys;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

pub fn fake_jwk(kid: &str) -> Value {
    let part =
        |part| BASE64_URL_SAFE_NO_PAD.encode(format!("{:.<32}", format!("fake {part} {kid}")));
    let [x, y, d] = ["x", "y", "d"].map(part);
    json!({ "kty": "EC", "crv": "P-256", "kid": kid, "x": x, "y": y, "d": d })
}

/// The first one signs.
pub fn fake_keys(kids: &[&str]) -> Keys {
    let keys: Vec<_> = kids.iter().map(|kid| fake_jwk(kid)).collect();
    Keys::parse(&json!({ "keys": keys }).to_string()).unwrap()
}

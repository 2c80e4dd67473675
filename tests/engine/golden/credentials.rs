//! What visitors hold. The key is a fake, and the token has no signature.

use anteroom::engine::base::{Generation, Number, Subject, TicketId};
use anteroom::engine::credentials::{Claims, Ticket, Visit};
use anteroom::engine::protocol::VisitId;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::golden;
use crate::support::keys::fake_keys;
use crate::support::{START, catalog_with, id};

#[test]
fn a_ticket_keeps_its_format_and_its_mac() {
    let (keys, sale) = (fake_keys(&["fake"]), id("sale"));
    for (file, subject) in [("ticket", None), ("member-ticket", Subject::new("member-7"))] {
        let text = Ticket::sign(
            &keys,
            &sale,
            TicketId::new(Generation(START.0), Number(42)),
            subject.as_ref(),
        );
        let (signed, mac) = text.rsplit_once('.').unwrap();
        let fresh = json!({ "signed": signed, "mac": mac });

        assert_eq!(fresh, golden(file, &fresh));
        let ticket = Ticket::verify(&keys, &sale, &text).unwrap();
        assert_eq!((ticket.number(), ticket.subject()), (Number(42), subject.as_ref()));
    }
}

#[test]
fn a_visit_keeps_its_format_and_its_mac() {
    let catalog = catalog_with(json!({}));
    let sale = catalog.event("sale").unwrap();
    let text = Visit::start(VisitId(42), sale, START).sign(&fake_keys(&["fake"]), sale);
    let (signed, mac) = text.rsplit_once('.').unwrap();
    let fresh = json!({ "signed": signed, "mac": mac });
    assert_eq!(fresh, golden("visit", &fresh));
}

#[test]
fn a_token_keeps_its_header_and_claims() {
    // `iat` is set back by five seconds.
    let admission = json!({ "place": 42, "issuedAt": START + 5_000, "expiresAt": START + 300_000 });
    let admission = serde_json::from_value(admission).unwrap();
    let claims = Claims::new(&id("sale"), Generation(START.0), &admission, None);
    let input = claims.signing_input(fake_keys(&["fake"]).signer());

    let decode = |part| -> Value {
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(part).unwrap()).unwrap()
    };
    let (header, claims) = input.split_once('.').unwrap();
    let fresh =
        json!({ "header": decode(header), "claims": decode(claims), "signingInput": input });
    assert_eq!(fresh, golden("token-2", &fresh));

    let first: Value = serde_json::from_str(include_str!("../../golden/token.json")).unwrap();
    assert_eq!(first["header"], fresh["header"]);
    let opened: Claims = serde_json::from_value(first["claims"].clone()).unwrap();
    assert_eq!(json!(opened), fresh["claims"]);
}

//! A ticket proves one number in one event, and survives a change of keys.

use anteroom::engine::base::{Code, Generation, LostRank, Number, Subject, TicketId};
use anteroom::engine::credentials::{Keys, Ticket};
use proptest::prelude::*;
use serde_json::json;

use crate::support::arbitrary::repeatable;
use crate::support::id;
use crate::support::keys::{fake_jwk, fake_keys};

fn signed(keys: &Keys) -> String {
    Ticket::sign(keys, &id("sale"), TicketId::new(Generation(7), Number(42)), None)
}

fn is_refused(keys: &Keys, event: &str, text: &str) -> bool {
    Ticket::verify(keys, &id(event), text).is_err_and(|it| it.code == Code::InvalidTicket)
}

#[test]
fn changing_adding_or_removing_any_character_spoils_a_ticket() {
    let keys = fake_keys(&["a", "b"]);
    let ticket = signed(&keys);
    for at in 0..=ticket.len() {
        let (before, after) = ticket.split_at(at);
        let rest = after.get(1..).unwrap_or_default();
        let added = (' '..='~')
            .chain(['é'])
            .flat_map(|new| [after, rest].map(|end| format!("{before}{new}{end}")));
        for text in added.chain([format!("{before}{rest}"), before.into()]) {
            assert!(text == ticket || is_refused(&keys, "sale", &text), "at {at}");
        }
    }
}

#[test]
fn a_ticket_keeps_why_its_holder_has_lost_their_rank() {
    let keys = fake_keys(&["test"]);
    for lost_rank in [None, Some(LostRank::Late), Some(LostRank::Used)] {
        let ticket = TicketId { lost_rank, ..TicketId::new(Generation(7), Number(42)) };
        let text = Ticket::sign(&keys, &id("sale"), ticket, None);
        assert_eq!(Ticket::verify(&keys, &id("sale"), &text).unwrap().id(), ticket);
    }
}

#[test]
fn a_ticket_is_no_use_in_another_event() {
    let keys = fake_keys(&["test"]);
    assert!(is_refused(&keys, "other", &signed(&keys)));
    assert!(is_refused(&keys, "other", &signed(&keys).replace("sale", "other")));
}

#[test]
fn a_ticket_from_another_key_of_the_same_name_is_refused() {
    let mut namesake = fake_jwk("other");
    namesake["kid"] = json!("test");
    let theirs = Keys::parse(&json!({ "keys": [namesake] }).to_string()).unwrap();
    assert!(is_refused(&fake_keys(&["test"]), "sale", &signed(&theirs)));
}

#[test]
fn a_place_survives_adding_promoting_and_retiring_a_key() {
    let [added, promoted, retired] =
        [&["old", "new"][..], &["new", "old"], &["new"]].map(fake_keys);
    let (sale, old) = (id("sale"), signed(&fake_keys(&["old"])));
    let reissued = |keys| Ticket::verify(keys, &sale, &old).unwrap().reissue(keys, &sale);

    assert_eq!(reissued(&added), None);
    let new = reissued(&promoted).unwrap();
    for keys in [&added, &promoted, &retired] {
        let ticket = Ticket::verify(keys, &sale, &new).unwrap();
        assert_eq!((ticket.generation(), ticket.number()), (Generation(7), Number(42)));
    }
    assert!(is_refused(&retired, "sale", &old));
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn a_ticket_reads_back_as_signed(
        event in "[a-z0-9][a-z0-9-]{0,62}",
        generation: u64,
        number: u32,
        subject in ".{0,40}",
    ) {
        let (keys, event) = (fake_keys(&["test"]), id(&event));
        let subject = Subject::new(&subject);
        let (generation, number) = (Generation(generation), Number(number));
        let text = Ticket::sign(&keys, &event, TicketId::new(generation, number), subject.as_ref());
        let ticket = Ticket::verify(&keys, &event, &text).unwrap();
        prop_assert_eq!((ticket.generation(), ticket.number()), (generation, number));
        prop_assert_eq!(ticket.subject(), subject.as_ref());
    }

    #[test]
    fn made_up_text_is_refused(text in r".*|1\.test\.sale\.7\.42\.[a-zA-Z0-9_=-]{0,50}") {
        prop_assert!(is_refused(&fake_keys(&["test"]), "sale", &text));
    }
}

//! Whatever is spliced into a ticket, only the ticket that was signed is accepted.

#![no_main]

#[path = "../../engine/support/keys.rs"]
mod keys;

use anteroom::engine::base::{Generation, Number, TicketId};
use anteroom::engine::credentials::Ticket;

libfuzzer_sys::fuzz_target!(|input: (u8, u8, &str)| {
    let (start, length, insert) = input;
    let (keys, event) = (keys::fake_keys(&["test"]), "sale".parse().unwrap());
    let signed = Ticket::sign(&keys, &event, TicketId::new(Generation(7), Number(42)), None);

    let start = signed.len().min(start.into());
    let mut text = signed.clone();
    text.replace_range(start..signed.len().min(start + usize::from(length)), insert);
    assert_eq!(Ticket::verify(&keys, &event, &text).is_ok(), text == signed);
});

//! What access codes, `oneBrowser` and sweeps store and hand out.

use anteroom::engine::base::{Generation, Network, Networks, Number, TicketId};
use anteroom::engine::credentials::Ticket;
use anteroom::engine::protocol::{Outcome, Refusal, SweepAction};
use anteroom::engine::room::Room;
use serde_json::json;

use super::{golden, stored_rows};
use crate::room::entry::codes::join_with;
use crate::room::entry::sweeps::{join_from, sweep};
use crate::support::keys::fake_keys;
use crate::support::sale::Sale;
use crate::support::{START, id};

#[test]
fn a_ticket_with_its_networks_keeps_its_format() {
    let (keys, sale) = (fake_keys(&["fake"]), id("sale"));
    let networks = Networks::new(Some([192, 0, 2, 1].into()), Some(64_496));
    let ticket = TicketId { networks, ..TicketId::new(Generation(START.0), Number(42)) };
    let text = Ticket::sign(&keys, &sale, ticket, None);
    assert_eq!(Ticket::verify(&keys, &sale, &text).unwrap().id(), ticket);
    let fresh = json!(text.rsplit_once('.'));
    assert_eq!(fresh, golden("ticket-with-networks", &fresh));
}

#[test]
fn a_stored_room_with_a_used_code_and_a_sweep_keeps_its_format_and_carries_on() {
    let mut built = Sale::new(json!({ "oneBrowser": true }));
    let script = join_from([192, 0, 2, 1].into(), 64_496);
    built.send([script.clone()]);
    sweep(&mut built, SweepAction::Start(Network::around([192, 0, 2, 1].into())));
    built.patch(json!({ "codes": { "required": true } }));
    built.send([join_with("ONE", 1, "fan")]);

    let mut sale = Sale::from_rows(stored_rows::<Room>("room-5", built.rows()), built.now);
    let outcomes = sale.send([script, join_with("ONE", 1, "friend")]).outcomes;
    assert_eq!(outcomes, [Refusal::Swept, Refusal::CodeUsedUp].map(Outcome::Refused));
}

//! What named tokens, roles, the audit log, erasures, passes and moves store, send and hand out.

use anteroom::engine::base::{Generation, MINUTE, Number, PassId, Seed, Subject, TicketId};
use anteroom::engine::credentials::{Link, Ticket};
use anteroom::engine::directory::Directory;
use anteroom::engine::protocol::{Expiry, Jurisdiction, Outcome};
use anteroom::engine::room::Room;
use anteroom::engine::settings::Grant;
use serde_json::json;

use super::{golden, stored_rows};
use crate::audit::directory_with;
use crate::room::entry::links::{issue_pass, move_to, use_pass};
use crate::support::keys::fake_keys;
use crate::support::object::Object;
use crate::support::sale::Sale;
use crate::support::{START, id};

#[test]
fn a_moved_ticket_and_the_links_keep_their_formats() {
    let (keys, sale) = (fake_keys(&["fake"]), id("sale"));
    let moved =
        TicketId { moves: 2, has_pass: true, ..TicketId::new(Generation(START.0), Number(42)) };
    let text = Ticket::sign(&keys, &sale, moved, None);
    let ticket = Ticket::verify(&keys, &sale, &text).unwrap();
    assert_eq!((ticket.id(), ticket.subject()), (moved, None));

    let [pass, move_link] =
        [Link::Pass(moved.generation, PassId(3)), Link::Move(ticket)].map(|link| {
            let key = link.sign(&keys, &sale, START + MINUTE);
            assert_eq!(Link::verify(&keys, &sale, &key, START), Ok(link));
            Link::verify(&keys, &sale, &key, START + MINUTE).unwrap_err();
            Ticket::verify(&keys, &sale, &key).unwrap_err();
            key
        });
    let fresh = json!([&text, &pass, &move_link].map(|it| it.rsplit_once('.')));
    assert_eq!(fresh, golden("links", &fresh));
}

#[test]
fn a_stored_room_with_a_pass_and_a_move_keeps_its_format_and_carries_on() {
    let mut built = Sale::new(json!({}));
    built.join(3);
    let (pass, first) = (issue_pass(&mut built), TicketId::new(built.generation(), Number(1)));
    use_pass(&mut built, pass, "caller", None);
    move_to(&mut built, first, "phone");
    built.play([4], MINUTE + 1_000);

    let mut sale = Sale::from_rows(stored_rows::<Room>("room-4", built.rows()), built.now);
    assert_eq!(sale.poll(1), Outcome::Expired(Expiry::Moved));
    assert!(matches!(sale.poll(4), Outcome::CheckedIn { position: Some(1), .. }));
    assert_eq!(sale.room.totals().peaks.waiting.count, 4);
}

#[test]
fn a_stored_team_and_its_log_keep_their_format_and_carry_on() {
    let mut built = directory_with(json!({ "ratePerMinute": 60 }));
    let grant =
        Grant::parse(json!({ "name": "desk", "role": "support", "events": ["sale"] }), START)
            .unwrap();
    let token = built
        .run(|it, _, now| Ok(it.add_token(grant.clone(), Seed::default(), "first".into(), now)?))
        .unwrap();
    assert!(!json!(built.rows()).to_string().contains(&token));

    let mut directory = Object::<Directory>::from_rows(
        stored_rows::<Directory>("directory-rows-2", built.rows()),
        START,
    );
    assert_eq!(
        directory.read(|it, _, _| it.catalog().team().grant_for(&token).cloned()),
        Some(grant)
    );
}

#[test]
fn a_stored_role_erasure_and_jurisdiction_keep_their_format_and_carry_on() {
    let (email, member) = ("ana@example.com", Subject::new("maria").unwrap());
    let grant = Grant::parse_for_staff(email, json!({ "role": "operator" }), START).unwrap();
    let mut built = directory_with(json!({ "ratePerMinute": 60 }));
    built
        .run(|it, _, now| Ok(it.set_staff(email, Some(grant.clone()), "first".into(), now)?))
        .unwrap();
    built.run(|it, _, now| Ok(it.begin_erasure(7, member.clone(), email.into(), now)?)).unwrap();
    let mut outer = Object::<Directory>::from_rows(Default::default(), START);
    outer.run(|it, _, _| Ok(it.locate(Some(Jurisdiction::Eu)))).unwrap();
    let mut rows = built.rows();
    rows.extend(outer.rows());

    let mut directory =
        Object::<Directory>::from_rows(stored_rows::<Directory>("directory-rows-3", rows), START);
    directory.read(|it, _, _| {
        assert_eq!(it.catalog().team().staff()[email], grant);
        assert_eq!(it.whereabouts(), Some(Jurisdiction::Eu));
        let round = it.erasures().round(7, 10).unwrap();
        assert_eq!((&round.member, round.items.len()), (&member, 1));
    });
}

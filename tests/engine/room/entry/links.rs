//! Passes, moves to another device, and the references by which support finds a caller.

use anteroom::engine::base::{
    Claimant, Generation, MINUTE, Number, PassId, Place, Reference, SECOND, Subject, TicketId,
    Timestamp,
};
use anteroom::engine::protocol::{
    AdmitRequest, Expiry, Happened, Op, Outcome, PassHolder, Refusal,
};
use serde_json::json;

use crate::support::START;
use crate::support::ops;
use crate::support::ops::SentFrom;
use crate::support::sale::Sale;

fn ticket(sale: &Sale, number: u32) -> TicketId {
    TicketId::new(sale.generation(), Number(number))
}

fn ask(sale: &mut Sale, op: Op) -> Outcome {
    sale.send([op]).outcomes.remove(0)
}

fn poll(sale: &mut Sale, ticket: TicketId) -> Outcome {
    ask(sale, ops::poll(ticket.generation, ticket.number).sent_from(ticket.browser()))
}

pub fn issue_pass(sale: &mut Sale) -> PassId {
    sale.run(|room, _, now| room.issue_pass(None, now)).unwrap().1
}

pub fn use_pass(sale: &mut Sale, pass: PassId, browser: &str, ticket: Option<TicketId>) -> Outcome {
    let holder = PassHolder {
        generation: sale.generation(),
        pass,
        claimant: Claimant::of(browser),
        subject: None,
        ticket,
    };
    ask(sale, Op::UsePass(Box::new(holder)))
}

pub fn move_to(sale: &mut Sale, from: TicketId, browser: &str) -> TicketId {
    let outcome = ask(sale, Op::Move(from, Claimant::of(browser)));
    outcome.ticket(sale.generation()).unwrap_or_else(|| panic!("{outcome:?}"))
}

#[test]
fn a_pass_puts_its_holder_first_within_the_cap_and_leaves_the_rest_in_order() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 60, "maxActive": 1 }));
    sale.join(5_000);
    assert_eq!(sale.play(1..=40, 30 * SECOND), [1]);
    let (pass, held) = (issue_pass(&mut sale), Some(ticket(&sale, 4_000)));
    assert_eq!(use_pass(&mut sale, pass, "caller", held).number(), Some(Number(4_000)));
    assert!(matches!(sale.poll(4_000), Outcome::CheckedIn { position: Some(1), .. }));
    sale.crash_for(SECOND);

    let mut inside = 1;
    for next in [4_000, 2, 3] {
        sale.leave(inside);
        assert_eq!(sale.play((2..=40).chain([4_000]), 10 * SECOND), [next]);
        inside = next;
    }
    let stats = sale.stats();
    assert_eq!((stats.joined, stats.admitted, stats.waiting, stats.gave_up), (5_000, 4, 4_996, 0));
    assert!(sale.send([]).snapshot.timetable.line < Place(4_000));
}

#[test]
fn a_pass_works_for_one_browser_however_often_that_asks() {
    let mut sale = Sale::new(json!({}));
    sale.join(3);
    let pass = issue_pass(&mut sale);
    let first = use_pass(&mut sale, pass, "caller", None);
    sale.crash_for(SECOND);
    assert_eq!(use_pass(&mut sale, pass, "caller", None), first);
    assert_eq!(use_pass(&mut sale, pass, "friend", None), Outcome::Refused(Refusal::LinkUsed));
    assert_eq!(sale.stats().joined, 4);

    assert!(sale.play(1..=4, 10 * SECOND).is_empty());
    sale.admit(AdmitRequest::Count(1));
    assert_eq!(sale.poll_all(1..=4), [4]);
}

#[test]
fn a_pass_that_cannot_help_is_not_used_up() {
    let mut sale = Sale::new(
        json!({ "ratePerMinute": 60, "order": "draw", "opensAt": Timestamp(START + MINUTE) }),
    );
    sale.join(1);
    let (pass, inside) = (issue_pass(&mut sale), Some(ticket(&sale, 1)));
    assert_eq!(use_pass(&mut sale, pass, "early", None), Outcome::TooEarly);
    assert_eq!(sale.play([1], 2 * MINUTE), [1]);
    assert_eq!(use_pass(&mut sale, pass, "inside", inside).number(), Some(Number(1)));
    sale.patch(json!({ "state": "closed" }));
    assert!(matches!(use_pass(&mut sale, pass, "late", None), Outcome::Closed(_)));
    sale.patch(json!({ "state": "open" }));
    assert_eq!(use_pass(&mut sale, pass, "caller", None).number(), Some(Number(2)));
}

#[test]
fn a_pass_stays_with_a_guest_who_signs_in() {
    let mut sale = Sale::new(json!({ "invites": { "secret": "s".repeat(32) } }));
    sale.join(1);
    sale.join_as("member");
    let pass = issue_pass(&mut sale);
    let with_pass = use_pass(&mut sale, pass, "caller", None).ticket(sale.generation()).unwrap();
    assert_eq!(
        ask(&mut sale, Op::sign_in(Subject::new("member").unwrap(), with_pass)),
        Outcome::Returned(with_pass)
    );
}

#[test]
fn a_move_ends_the_old_ticket_and_its_token_and_keeps_the_place() {
    let mut sale = Sale::new(json!({}));
    sale.join(3);
    let laptop = ticket(&sale, 1);
    let phone = move_to(&mut sale, laptop, "phone");
    sale.crash_for(SECOND);
    assert_eq!(move_to(&mut sale, laptop, "phone"), phone);
    assert_eq!(
        ask(&mut sale, Op::Move(laptop, Claimant::of("friend"))),
        Outcome::Refused(Refusal::LinkUsed)
    );

    sale.admit(AdmitRequest::Count(1));
    assert_eq!(poll(&mut sale, laptop), Outcome::Expired(Expiry::Moved));
    assert!(matches!(poll(&mut sale, phone), Outcome::Admitted(it) if it.place == Place(1)));

    let tablet = move_to(&mut sale, phone, "tablet");
    assert_eq!(
        ask(&mut sale, Op::Move(laptop, Claimant::of("phone"))),
        Outcome::Refused(Refusal::LinkUsed)
    );
    for op in [ops::renew, ops::leave] {
        let op = op(phone.generation, Place(1)).sent_from(phone.browser());
        assert_eq!(ask(&mut sale, op), Outcome::Expired(Expiry::Moved));
    }
    assert!(matches!(poll(&mut sale, tablet), Outcome::Admitted(_)));
    assert_eq!(sale.stats().admitted, 1);
}

#[test]
fn a_move_before_a_draw_follows_the_ticket_to_its_place() {
    let mut sale = Sale::new(json!({ "order": "draw", "opensAt": Timestamp(START + MINUTE) }));
    sale.join(500);
    let laptop = ticket(&sale, 7);
    move_to(&mut sale, laptop, "phone");
    sale.pass(MINUTE);
    let snapshot = sale.send([]).snapshot;
    let moved = (1..=500).map(Place).filter(|&it| snapshot.moved.has_moved_on(it, 0));
    assert_eq!(Vec::from_iter(moved), [snapshot.place_of(Number(7))]);
    assert_eq!(poll(&mut sale, laptop), Outcome::Expired(Expiry::Moved));
}

#[test]
fn the_snapshot_lists_only_recent_moves_and_the_room_knows_all() {
    let mut sale = Sale::new(json!({}));
    sale.join(30_000);
    let moves =
        (1..=30_000).step_by(3).map(|it| Op::Move(ticket(&sale, it), Claimant::of("phone")));
    let snapshot = sale.send(Vec::from_iter(moves)).snapshot;
    assert!(json!(snapshot).to_string().len() < 7_000);
    assert_eq!(sale.poll(1), Outcome::Expired(Expiry::Moved));
}

#[test]
fn a_story_tells_what_became_of_a_visitor() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 60, "poll": { "maxMs": 2_000 } }));
    sale.join(3);
    sale.play([2, 3], 30 * SECOND);
    sale.leave(3);
    let mut story = |number| {
        let reference = Reference::of(sale.generation(), Number(number)).to_string();
        let visitor = sale.run(|room, _, now| room.look_up(&reference, now)).ok()?;
        assert_eq!(visitor.story[0].time, Some(Timestamp(START)));
        Some(Vec::from_iter(visitor.story.into_iter().skip(1).map(|it| it.what)))
    };
    assert_eq!(story(1), Some(vec![Happened::MissedTurn]));
    assert_eq!(story(2), Some(vec![Happened::Admitted]));
    assert_eq!(story(3), Some(vec![Happened::Admitted, Happened::SessionEnded]));
    assert_eq!([story(0), story(4)], [None, None]);
}

#[test]
fn a_reference_is_read_however_it_is_spaced_and_a_slip_is_caught() {
    let generation = Generation(START.0);
    for number in [1, 4_821, 999_999, 100_000_000].map(Number) {
        let text = Reference::of(generation, number).to_string();
        for typed in [text.clone(), text.replace('-', ""), format!(" {} ", text.replace('-', " "))]
        {
            assert_eq!(Reference::read(&typed, generation), Ok(number));
        }
        let digits = text.replace('-', "").into_bytes();
        for (index, digit) in (0..digits.len()).flat_map(|at| (b'0'..=b'9').map(move |it| (at, it)))
        {
            let (mut wrong, mut swapped) = (digits.clone(), digits.clone());
            wrong[index] = digit;
            swapped.swap(index, index.saturating_sub(1));
            for slip in [wrong, swapped].into_iter().filter(|it| *it != digits) {
                Reference::read(str::from_utf8(&slip).unwrap(), generation).unwrap_err();
            }
        }
        Reference::read(&text, Generation(START.0 + 1)).unwrap_err();
    }
}

#[test]
fn passes_change_no_position_of_those_before_them_and_the_edge_knows_their_places() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 60, "maxActive": 1 }));
    sale.join(5_000);
    sale.play(1..=40, 30 * SECOND);
    let before = sale.send([]).snapshot.position(Place(1_000));
    for number in 4_000..4_300 {
        let (pass, held) = (issue_pass(&mut sale), Some(ticket(&sale, number)));
        use_pass(&mut sale, pass, "caller", held);
    }
    let snapshot = sale.send([]).snapshot;
    assert_eq!(snapshot.position(Place(1_000)), before);
    assert_eq!([3_999, 4_000].map(|it| snapshot.is_uncalled(Place(it))), [true, false]);
}

#[test]
fn a_pass_keeps_the_place_of_someone_who_came_back_late_and_has_waited_since() {
    let mut sale =
        Sale::new(json!({ "ratePerMinute": 60, "maxActive": 1, "sessionSeconds": 3_600 }));
    sale.join(4);
    assert_eq!(sale.play([2], 2 * MINUTE), [2]);
    sale.play([1], 30 * MINUTE);
    let (pass, held) = (issue_pass(&mut sale), Some(ticket(&sale, 1)));
    assert_eq!(use_pass(&mut sale, pass, "caller", held).number(), Some(Number(1)));
    assert!(matches!(sale.poll(1), Outcome::CheckedIn { position: Some(_), .. }));
}

#[test]
fn a_pass_that_has_led_to_a_visit_gives_no_dead_ticket() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 60 }));
    let pass = issue_pass(&mut sale);
    use_pass(&mut sale, pass, "caller", None);
    assert_eq!(sale.play([1], 10 * SECOND), [1]);
    sale.leave(1);
    assert_eq!(use_pass(&mut sale, pass, "caller", None), Outcome::Refused(Refusal::LinkUsed));
}

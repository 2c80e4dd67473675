//! Which of a data centre's isolates calls, and which requests wait.

use std::rc::Rc;

use anteroom::engine::base::{Millis, SECOND};
use anteroom::engine::relay::{Cached, EDGE_CACHE, Need, Note, Refresh, RefreshStep};

use crate::support::START;

/// An isolate whose call, sent at the start, brought `value`.
fn holding(value: u32) -> Cached<u32> {
    let mut cached = Cached::new(EDGE_CACHE);
    cached.store(Rc::new(value), START, |value| *value);
    cached.call_succeeded(START);
    cached
}

/// The note that an isolate writes when its first look finds no claim.
fn claim(refresh: &mut Refresh, cached: &mut Cached<u32>, after: Millis) -> Note<()> {
    match refresh.next_step(cached, &Note::<()>::of_claim(None), START + after) {
        RefreshStep::Claim(claim) => Note::of_claim(Some(claim)),
        step => panic!("{step:?}"),
    }
}

#[test]
fn one_request_refreshes_a_stale_copy_until_its_lease_runs_out() {
    let mut cached = holding(1);
    let refreshes =
        [900, 1_100, 1_200, 2_100].map(|after| cached.begin_refresh(Need::Current, START + after));
    assert_eq!(refreshes, [false, true, false, true]);
}

#[test]
fn a_delayed_reply_does_not_replace_a_newer_one() {
    let mut cached = holding(2);
    cached.store(Rc::new(1), START + 10, |value| *value);
    assert_eq!(cached.last(), Some(&Rc::new(2)));
}

#[test]
fn an_old_copy_will_do_after_a_look_at_the_cache_or_in_an_outage() {
    let (mut cached, now) = (holding(1), START + 6 * SECOND);
    let needs = [Need::Current, Need::Usable, Need::AtHand(5 * SECOND), Need::AtHand(7 * SECOND)];
    let will_do = |cached: &Cached<u32>| needs.map(|need| cached.will_do(need, now, now));
    assert_eq!(will_do(&cached), [false; 4]);
    Refresh::new(1, now).next_step(&mut cached, &Note::<()>::of_claim(None), now);
    assert_eq!(will_do(&cached), [false, false, false, true]);
    cached.call_failed(START + SECOND, START + 4 * SECOND);
    assert_eq!(will_do(&cached), [false, true, true, true]);
    cached.call_failed(START + 4 * SECOND, now);
    assert_eq!(will_do(&cached), [true; 4]);
}

#[test]
fn a_poll_does_not_take_one_failed_call_for_an_outage() {
    let (mut cached, failed_at) = (holding(1), START + 6 * SECOND);
    cached.call_failed(failed_at, failed_at + 50);
    let later = failed_at + 3 * SECOND;
    assert!(!cached.will_do(Need::Current, later, later));
    cached.call_failed(later, later + 50);
    assert!(cached.will_do(Need::Current, later + 2 * SECOND, later + 2 * SECOND));
}

#[test]
fn a_copy_that_is_out_of_date_is_waited_for_once() {
    let (mut cached, now) = (holding(1), START + 200);
    cached.outdated_at = Some(START + 100);
    assert!(!cached.will_do(Need::Current, now, now) && cached.will_do(Need::Usable, now, now));
    cached.call_succeeded(now);
    assert!(
        cached.will_do(Need::Current, now + 1, now + 1)
            && !cached.begin_refresh(Need::Current, now + 1)
    );
}

#[test]
fn of_two_that_claim_together_the_last_calls_and_the_other_takes_its_note() {
    let (stale, mut isolates) = (2 * SECOND, [holding(1), holding(1)]);
    let mut refreshes = [1, 2].map(|id| Refresh::new(id, START + stale));
    let [_, last] = [0, 1].map(|it| claim(&mut refreshes[it], &mut isolates[it], stale));
    let steps =
        [0, 1].map(|it| refreshes[it].next_step(&mut isolates[it], &last, START + stale + 20));
    assert!(matches!(steps, [RefreshStep::Wait(_), RefreshStep::Call(None)]));

    let [other, caller] = &mut isolates;
    caller.call_failed(START + stale + 20, START + stale + 100);
    let step = refreshes[0].next_step(other, &caller.note(Some(())), START + stale + 220);
    assert!(matches!(step, RefreshStep::Done) && other.is_last_good(START + stale + 220));
}

#[test]
fn an_isolate_calls_by_itself_if_the_cache_keeps_nothing_or_a_claim_comes_to_nothing() {
    let (stale, mut cached) = (2 * SECOND, holding(1));
    let mut refresh = Refresh::new(1, START + stale);
    let abandoned = claim(&mut refresh, &mut cached, stale);
    let step = refresh.next_step(&mut cached, &Note::<()>::of_claim(None), START + stale + 20);
    assert!(matches!(step, RefreshStep::Call(None)));

    let mut other = Refresh::new(2, START + stale);
    let steps = [200, 600].map(|it| other.next_step(&mut cached, &abandoned, START + stale + it));
    assert!(matches!(steps, [RefreshStep::Wait(_), RefreshStep::Call(Some(_))]));
}

#[test]
fn an_isolate_whose_requests_are_waiting_calls_at_once_and_others_wait_for_it_briefly() {
    let (now, mut cached) = (START + 6 * SECOND, holding(1));
    let step = Refresh::new(1, now).next_step(&mut cached, &Note::<()>::of_claim(None), now);
    let RefreshStep::Call(claim @ Some(_)) = step else { panic!("{step:?}") };

    let (note, mut other) = (Note::<()>::of_claim(claim), Refresh::new(2, now));
    let steps = [400, 600].map(|after| other.next_step(&mut cached, &note, now + after));
    assert!(matches!(steps, [RefreshStep::Wait(_), RefreshStep::Call(Some(_))]));
}

#[test]
fn a_rest_holds_only_for_requests_that_can_do_with_the_copy_at_hand() {
    let (mut cached, at_hand) = (holding(1), Need::AtHand(60 * SECOND));
    cached.rests_until = START + 5 * SECOND;
    let now = START + 4 * SECOND;
    assert!(cached.will_do(at_hand, now, now) && !cached.begin_refresh(at_hand, now));
    assert!(!cached.will_do(Need::Usable, now, now) && cached.begin_refresh(Need::Usable, now));
    assert!(cached.begin_refresh(at_hand, now + SECOND));
}

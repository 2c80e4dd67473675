//! Copies of a session's cookies, and the untidy browser that is not to be taken for one.

use anteroom::engine::base::{Browser, Instant, MINUTE, Network, Number, Place, SECOND, TicketId};
use anteroom::engine::protocol::{Expiry, Op, Outcome, Sender};
use anteroom::engine::relay::{HeldConnection, News};
use fastrand::Rng;
use serde_json::json;

use crate::room::entry::links::move_to;
use crate::support::ops;
use crate::support::ops::SentFrom;
use crate::support::sale::Sale;

#[derive(Clone, Copy)]
struct Token {
    browser: Browser,
    expires_at: Instant,
}

fn ask(sale: &mut Sale, op: Op, browser: Browser) -> Result<Token, Outcome> {
    match sale
        .send([op.sent_from(Sender::of_token(browser, Network::default(), sale.now))])
        .outcomes
        .remove(0)
    {
        Outcome::Admitted(it) => Ok(Token { browser: it.browser, expires_at: it.expires_at }),
        other => Err(other),
    }
}

fn renew(sale: &mut Sale, token: Token) -> Result<Token, Outcome> {
    ask(sale, ops::renew(sale.generation(), Place(1)), token.browser)
}

/// What the gate does for a request: it renews, and again at once if the token that this brings is doubted.
fn browse(sale: &mut Sale, token: Token) -> Result<Token, Outcome> {
    let next = renew(sale, token)?;
    if next.browser.is_doubted { renew(sale, next) } else { Ok(next) }
}

fn admitted() -> (Sale, Token) {
    let mut sale = Sale::new(
        json!({ "oneBrowser": true, "ratePerMinute": 60, "sessionSeconds": 600, "maxSessionSeconds": 86_400 }),
    );
    sale.join(1);
    sale.play([1], 2 * SECOND);
    let poll = ops::poll(sale.generation(), Number(1));
    let token = ask(&mut sale, poll, Browser::default()).unwrap();
    (sale, token)
}

#[test]
fn of_fifty_copies_at_most_one_has_a_token_a_minute_later() {
    for seed in 0..200 {
        let ((mut sale, token), mut rng) = (admitted(), Rng::with_seed(seed));
        let (mut copies, eagerness) = ([token; 50], 0.02 + rng.f64().powi(3));
        for _ in 0..60 {
            sale.pass(SECOND);
            for copy in copies.iter_mut().filter(|_| rng.f64() < eagerness) {
                *copy = browse(&mut sale, *copy).unwrap_or(*copy);
            }
        }
        let live = copies.iter().filter(|it| it.expires_at > sale.now).count();
        assert!(live <= 1, "seed {seed} left {live}");
        assert_eq!(sale.stats().forks, 1, "seed {seed}");
    }
}

#[test]
fn copies_that_drop_each_new_token_before_it_is_due_are_all_out_a_minute_later() {
    for seconds in 1..=12 {
        let (mut sale, old) = admitted();
        let (end, mut last) = (sale.now + MINUTE, old);
        while sale.now < end {
            for _ in 0..50 {
                last = browse(&mut sale, old).unwrap_or(last);
            }
            sale.pass(seconds * SECOND);
        }
        assert!(last.expires_at <= end, "every {seconds} s");
    }
}

#[test]
fn lost_replies_parallel_requests_sleep_and_restarts_end_no_session() {
    let ((mut sale, mut token), mut rng) = (admitted(), Rng::with_seed(1));
    for _ in 0..200 {
        sale.pass([SECOND, 12 * SECOND, 5 * MINUTE][rng.usize(..3)]);
        if rng.u8(..10) == 0 {
            sale.crash_for(SECOND);
        }
        let answers: Vec<_> = (0..rng.u8(1..6)).map(|_| renew(&mut sale, token).unwrap()).collect();
        token = answers.get(rng.usize(..2 * answers.len())).copied().unwrap_or(token);
        if token.browser.is_doubted {
            token = renew(&mut sale, token).unwrap();
        }
    }
    assert_eq!(sale.stats().forks, 0);
}

#[test]
fn a_move_takes_the_session_to_the_new_device_and_is_no_fork() {
    let (mut sale, mut token) = admitted();
    for _ in 0..3 {
        sale.pass(12 * SECOND);
        token = renew(&mut sale, token).unwrap();
    }
    let ticket = TicketId::new(sale.generation(), Number(1));
    let moved = move_to(&mut sale, ticket, "phone");
    ask(&mut sale, ops::poll(moved.generation, moved.number), moved.browser()).unwrap();
    assert_eq!(renew(&mut sale, token).err(), Some(Outcome::Expired(Expiry::Moved)));
    assert_eq!(sale.stats().forks, 0);
}

#[test]
fn a_connection_that_was_opened_in_an_outage_is_not_taken_for_a_copy() {
    let (mut sale, mut token) = admitted();
    for _ in 0..5 {
        sale.pass(12 * SECOND);
        token = renew(&mut sale, token).unwrap();
    }
    let mut held = HeldConnection::new(sale.subscription(1), sale.now);
    let snapshot = sale.send([]).snapshot;
    let mut reply = sale.send([held.op(&snapshot)]);
    held.hear(reply.outcomes.remove(0), sale.now);
    assert_eq!(held.news(&reply.snapshot, sale.now), News::Recycle);
    assert_eq!(sale.stats().forks, 0);
}

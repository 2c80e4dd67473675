//! With no setting, a session that is copied to other networks dies, and one that roams does not.

use anteroom::edge::gate::admission::{TokenState, token_state};
use anteroom::engine::base::{Browser, Network, Number, Place, SECOND};
use anteroom::engine::credentials::Claims;
use anteroom::engine::protocol::{Op, Outcome, Sender, TokenCookie};
use fastrand::Rng;
use serde_json::json;

use crate::support::id;
use crate::support::ops;
use crate::support::ops::SentFrom;
use crate::support::sale::Sale;

fn network(index: usize) -> Network {
    Network::around([198, 51, index as u8, 1].into())
}

fn ask(sale: &mut Sale, op: Op, browser: Browser, from: Network) -> Option<(Claims, TokenCookie)> {
    match sale.send([op.sent_from(Sender::of_token(browser, from, sale.now))]).outcomes.remove(0) {
        Outcome::Admitted(it) => {
            Some((Claims::new(&id("sale"), sale.generation(), &it, None), it.token_cookie))
        }
        _ => None,
    }
}

/// What the gate does for a request. Returns the token that it answers with, unless it turns the request away.
fn request(sale: &mut Sale, token: &Claims, from: Network) -> Option<(Claims, TokenCookie)> {
    let snapshot = sale.send([]).snapshot;
    let state = token_state(token, from, sale.room.event(), Some(&snapshot), sale.now);
    let is_due = state != TokenState::Good || sale.now >= token.renewal_due(None);
    let renew = ops::renew(sale.generation(), Place(1));
    let renewed = is_due.then(|| ask(sale, renew, token.browser, from)).flatten();
    renewed.or((state == TokenState::Good).then(|| (token.clone(), TokenCookie::Set)))
}

/// Takes an answer, which may be a redirect to bring its token back. Returns the token that the browser then holds.
fn follow(
    sale: &mut Sale,
    (token, token_cookie): (Claims, TokenCookie),
    from: Network,
) -> Option<Claims> {
    if token_cookie == TokenCookie::MustComeBack {
        Some(request(sale, &token, from)?.0)
    } else {
        Some(token)
    }
}

fn browse(sale: &mut Sale, token: &Claims, from: Network) -> Option<Claims> {
    let answer = request(sale, token, from)?;
    follow(sale, answer, from)
}

fn admitted() -> (Sale, Claims) {
    let mut sale =
        Sale::new(json!({ "ratePerMinute": 60, "maxActive": 1, "maxSessionSeconds": 86_400 }));
    sale.join(1);
    sale.play([1], 2 * SECOND);
    let poll = ops::poll(sale.generation(), Number(1));
    let (token, _) = ask(&mut sale, poll, Browser::default(), network(0)).unwrap();
    (sale, token)
}

#[test]
fn of_copies_in_200_networks_at_most_one_shops_a_minute_later() {
    for seed in 0..24 {
        let ((mut sale, token), mut rng) = (admitted(), Rng::with_seed(seed));
        let (mut copies, eagerness) = (vec![token; 200], 0.02 + rng.f64().powi(3));
        // A script may keep the new cookies, or go on sending those that it was given.
        let keeps_cookies = seed % 2 == 0;
        for _ in 0..60 {
            sale.pass(SECOND);
            for (index, copy) in copies.iter_mut().enumerate().filter(|_| rng.f64() < eagerness) {
                if let Some(next) =
                    browse(&mut sale, copy, network(index)).filter(|_| keeps_cookies)
                {
                    *copy = next;
                }
            }
        }
        let shops =
            |(index, copy): &(usize, &Claims)| browse(&mut sale, copy, network(*index)).is_some();
        let left = copies.iter().enumerate().filter(shops).count();
        assert!(left <= 1, "seed {seed} left {left}");
        assert_eq!(sale.stats().forks, 1, "seed {seed}");
    }
}

#[test]
fn a_phone_that_changes_network_loses_replies_and_sleeps_is_always_let_through() {
    for seed in 0..50 {
        let ((mut sale, mut token), mut rng) = (admitted(), Rng::with_seed(seed));
        let mut from = network(0);
        for step in 0..100 {
            sale.pass([1, 3, 12, 40, 120][rng.usize(..5)] * SECOND);
            if rng.u8(..3) == 0 {
                from = network(rng.usize(..4));
            }
            let stopped = format!("seed {seed} was stopped at step {step}");
            let requests =
                (0..rng.u8(1..6)).map(|_| request(&mut sale, &token, from).expect(&stopped));
            let answers: Vec<_> = requests.collect();
            if let Some(kept) = answers.get(rng.usize(..=answers.len())) {
                token = follow(&mut sale, kept.clone(), from).expect(&stopped);
            }
        }
        assert_eq!(sale.stats().forks, 0, "seed {seed}");
    }
}

#[test]
fn a_session_that_stays_in_its_network_or_is_checked_by_an_origin_does_not_rotate() {
    let (mut sale, token) = admitted();
    let (check, renew) =
        (ops::check(sale.generation(), Place(1)), ops::renew(sale.generation(), Place(1)));
    ask(&mut sale, check, token.browser, network(9)).unwrap();
    let (next, _) = ask(&mut sale, renew, token.browser, network(0)).unwrap();
    assert!(!next.browser.is_chained());
}

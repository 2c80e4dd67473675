//! What a relay asks of its Board, and tells its viewers.

use std::cell::RefCell;
use std::rc::Rc;

use anteroom::engine::base::{Code, MINUTE, Subject, Timestamp};
use anteroom::engine::board::audience::{Audience, UPDATE_GAP};
use anteroom::engine::protocol::{BoardQuery, ViewerRequest};
use serde_json::{Value, json};

use crate::support::START;
use crate::support::league::League;

#[derive(Clone, Default)]
pub struct Viewer(Rc<RefCell<Vec<Value>>>);

impl Viewer {
    /// The snapshot with every update applied. It fails on a gap.
    pub fn shown(&self) -> Value {
        let messages = self.0.borrow();
        messages[1..].iter().fold(messages[0].clone(), |mut shown, update| {
            assert_eq!(update["revision"], shown["revision"].as_u64().unwrap() + 1);
            let top = shown["top"].as_array_mut().unwrap();
            for row in update["changes"].as_array().unwrap() {
                let rank = row["rank"].as_u64().unwrap() as usize;
                top.resize(top.len().max(rank), Value::Null);
                top[rank - 1] = row.clone();
            }
            top.truncate(update["length"].as_u64().map_or(usize::MAX, |it| it as usize));
            shown.as_object_mut().unwrap().extend(update.as_object().unwrap().clone());
            shown
        })
    }

    fn updates(&self) -> Vec<Value> {
        self.0.borrow()[1..].to_vec()
    }
}

pub struct Relay(Audience<Viewer>);

impl Relay {
    pub fn new() -> Self {
        Self(Audience::new(0))
    }

    pub fn connect(&mut self, league: &mut League, member: Option<&str>) -> Viewer {
        let (listing, viewer) = (league.listing(), Viewer::default());
        let viewing = ViewerRequest {
            board: listing.id.clone(),
            generation: listing.generation,
            relays: 1,
            member: member.and_then(Subject::new),
            follows: true,
            is_resync: false,
        };
        self.0.add(viewing, viewer.clone());
        viewer
    }

    /// Returns what the Board was asked, and how many viewers were let go.
    fn round(&mut self, league: &mut League) -> (BoardQuery, usize) {
        league.now = league.now + UPDATE_GAP;
        let (look, asked) = self.0.begin_round(league.listing().generation).unwrap();
        self.0.hear(asked, league.view(&look), league.now);
        let dropped = self.0.tell(league.now, |viewer, text| {
            viewer.0.borrow_mut().push(serde_json::from_str(text).unwrap());
            true
        });
        (look, dropped.len())
    }

    pub fn catch_up(&mut self, league: &mut League) {
        self.round(league);
        while self.0.further_pause().is_none() {
            self.round(league);
        }
    }
}

#[test]
fn many_writes_make_one_small_update_and_unseen_ones_make_none() {
    let (mut league, mut relay) = (League::new(json!({ "top": 2 })), Relay::new());
    league.set("a", 100);
    league.set("b", 50);
    let viewer = relay.connect(&mut league, None);
    relay.round(&mut league);

    (51..=60).for_each(|score| drop(league.set("b", score)));
    relay.round(&mut league);
    league.set("c", 1);
    relay.round(&mut league);
    let changes = [json!({ "rank": 2, "name": "B", "score": 60 })];
    assert_eq!(
        viewer.updates(),
        [json!({ "type": "update", "revision": 3, "boardRevision": 12, "changes": changes })]
    );
}

#[test]
fn a_viewer_is_looked_up_once_however_their_rank_moves() {
    let (mut league, mut relay) = (League::new(json!({})), Relay::new());
    let viewer = relay.connect(&mut league, Some("me"));
    assert_eq!(relay.round(&mut league).0.members.len(), 1);
    league.set("me", 5);
    for rival in 1..=20 {
        league.set(&rival.to_string(), 9);
        assert_eq!(relay.round(&mut league).0.members, []);
        assert_eq!(viewer.shown()["me"]["rank"], rival + 1);
    }
}

#[test]
fn a_relay_too_far_behind_for_the_changes_looks_its_members_up_again() {
    let (mut league, mut relay) = (League::new(json!({})), Relay::new());
    league.set("me", 0);
    let viewer = relay.connect(&mut league, Some("me"));
    relay.round(&mut league);
    (1..=2_001).for_each(|rival| drop(league.set(&rival.to_string(), 9)));
    relay.catch_up(&mut league);
    assert_eq!(viewer.shown()["me"]["rank"], 2_002);
}

#[test]
fn viewers_hear_that_the_board_has_ended() {
    let mut league = League::new(json!({ "endsAt": Timestamp(START + MINUTE) }));
    let mut relay = Relay::new();
    let viewer = relay.connect(&mut league, None);
    relay.round(&mut league);
    league.now = START + MINUTE;
    relay.round(&mut league);
    assert_eq!(viewer.updates()[0]["ended"], true);
}

#[test]
fn a_socket_is_recycled_after_a_megabyte() {
    let (mut league, mut relay) = (League::new(json!({ "top": 100 })), Relay::new());
    let viewer = relay.connect(&mut league, None);
    let mut leaders = 1..;
    while relay.round(&mut league).1 == 0 {
        let leader = leaders.next().unwrap();
        league.set(&leader.to_string(), leader);
    }
    let bytes: usize = viewer.0.borrow().iter().map(|message| message.to_string().len()).sum();
    assert_eq!(bytes >> 13, 1 << 7);
}

#[test]
fn a_relay_takes_5_000_viewers_and_looks_up_1_000_a_call() {
    let (mut league, mut relay) = (League::new(json!({})), Relay::new());
    (0..5_000).for_each(|member| drop(relay.connect(&mut league, Some(&member.to_string()))));
    assert_eq!(relay.0.check_space().unwrap_err().code, Code::TooManyConnections);
    assert_eq!(relay.round(&mut league).0.members.len(), 1_000);
}

#[test]
fn viewers_are_let_go_after_five_seconds_without_the_board_or_at_once_if_it_is_gone() {
    for (code, after, dropped) in
        [(Code::Unavailable, 4_999, 0), (Code::Unavailable, 5_000, 1), (Code::UnknownBoard, 0, 1)]
    {
        let mut relay = Relay::new();
        relay.connect(&mut League::new(json!({})), None);
        relay.0.start_rounds(START);
        assert_eq!(relay.0.fail(code, START + after).len(), dropped);
    }
}

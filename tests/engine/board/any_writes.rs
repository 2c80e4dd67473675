//! Whatever is written, a Board and its viewers agree with a plain sort.

use std::cmp::Reverse;

use anteroom::engine::base::Subject;
use anteroom::engine::protocol::{ScoreWrite, Scoring};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::viewers::Relay;
use crate::support::arbitrary::repeatable;
use crate::support::league::League;

const MEMBERS: u8 = 12;
const TOP: usize = 5;

#[derive(Clone, Debug)]
enum Step {
    Add(u8, i64),
    Set(u8, i64),
    Remove(u8),
    Import(Vec<(u8, i64)>),
    Restart,
    /// The relay asks the Board, and tells its viewers.
    Round,
}

/// Few members and few scores, so that most are tied.
fn step() -> impl Strategy<Value = Step> {
    let lines = prop::collection::btree_map(0..MEMBERS, -3..4i64, 0..5).prop_map(Vec::from_iter);
    prop_oneof![
        4 => (0..MEMBERS, -2..3i64).prop_map(|(member, points)| Step::Add(member, points)),
        4 => (0..MEMBERS, -3..4i64).prop_map(|(member, score)| Step::Set(member, score)),
        1 => (0..MEMBERS).prop_map(Step::Remove),
        1 => lines.prop_shuffle().prop_map(Step::Import),
        1 => Just(Step::Restart),
        2 => Just(Step::Round),
    ]
}

/// Members in the order in which they reached their scores.
#[derive(Default)]
struct Model(Vec<(String, i64)>);

impl Model {
    fn set(&mut self, member: String, score: Option<i64>) {
        if self.line(&member).map(|(_, score)| score) != score {
            self.0.retain(|(other, _)| *other != member);
            self.0.extend(score.map(|score| (member, score)));
        }
    }

    fn sorted(&self) -> Vec<(String, i64)> {
        let mut sorted = self.0.clone();
        sorted.sort_by_key(|&(_, score)| Reverse(score));
        sorted
    }

    /// Rank and score.
    fn line(&self, member: &str) -> Option<(u32, i64)> {
        (1..).zip(self.sorted()).find(|(_, it)| it.0 == member).map(|(rank, it)| (rank, it.1))
    }

    fn view(&self, member: &str) -> Value {
        json!(
            self.line(member)
                .map(|(rank, score)| json!({ "rank": rank, "name": member, "score": score }))
        )
    }
}

fn take(step: Step, league: &mut League, model: &mut Model) {
    let (member, verb, points, score) = match step {
        Step::Add(member, points) => {
            let before = model.line(&member.to_string()).map_or(0, |(_, score)| score);
            (member.to_string(), "add", points, before + points)
        }
        Step::Set(member, score) => (member.to_string(), "set", score, score),
        Step::Remove(member) => {
            let member = Subject::new(&member.to_string()).unwrap();
            model.set(member.as_str().into(), None);
            let write = ScoreWrite { member, name: None, scoring: Scoring::Remove };
            return drop(
                league.run(|board, table, now| board.write(write, None, table, now)).unwrap(),
            );
        }
        Step::Import(lines) => {
            lines.iter().for_each(|(member, score)| model.set(member.to_string(), Some(*score)));
            let rows: String = lines
                .iter()
                .map(|(member, score)| format!("{member},{member},{score}\n"))
                .collect();
            return drop(league.import(&format!("member,name,score\n{rows}")).unwrap());
        }
        Step::Restart => return league.restart(),
        Step::Round => return,
    };
    let answer =
        league.write(json!({ "member": member, "name": member, verb: points }), None).unwrap();
    model.set(member.clone(), Some(score));
    assert_eq!(json!([answer["rank"], answer["score"]]), json!(model.line(&member)));
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn a_board_and_its_viewers_agree_with_a_plain_sort(steps in prop::collection::vec(step(), 0..120)) {
        let (mut league, mut model) = (League::new(json!({ "top": TOP })), Model::default());
        let members: Vec<_> = (0..MEMBERS).map(|member| member.to_string()).collect();
        let mut relay = Relay::new();
        let viewers: Vec<_> = members.iter().map(|member| relay.connect(&mut league, Some(member))).collect();

        for step in steps {
            let is_round = matches!(step, Step::Round);
            take(step, &mut league, &mut model);
            let top: Vec<_> = model.sorted().into_iter().take(TOP).collect();
            prop_assert_eq!(&league.top(), &top);
            for member in &members {
                let line = league.member(member).map(|it| (it.rank, it.entry.score.points()));
                prop_assert_eq!(line, model.line(member));
            }
            if is_round {
                relay.catch_up(&mut league);
                let top: Value = top.iter().map(|(member, _)| model.view(member)).collect();
                for (member, viewer) in members.iter().zip(&viewers) {
                    prop_assert_eq!(&viewer.shown()["top"], &top);
                    prop_assert_eq!(&viewer.shown()["me"], &model.view(member));
                }
            }
        }
    }
}

/// Enough that the tree splits, empties and rebuilds its nodes, and is restored in several pages.
#[test]
fn a_large_board_agrees_with_a_plain_sort() {
    let mut league = League::new(json!({ "writesPerMinute": 10_000_000 }));
    let mut rng = fastrand::Rng::with_seed(1);
    let mut lines: Vec<_> = (0..25_000).map(|member| (Reverse(i64::MIN), 0, member)).collect();
    for write in 0..80_000 {
        let member = if write < lines.len() { write } else { rng.usize(..lines.len()) };
        let score = rng.i64(-200..200) + write as i64 / 100;
        league.set(&member.to_string(), score);
        if lines[member].0 != Reverse(score) {
            lines[member] = (Reverse(score), write, member);
        }
        if write == 50_000 {
            league.restart();
        }
    }
    lines.sort_unstable();
    for (rank, (_, _, member)) in (1..).zip(lines) {
        assert_eq!(league.member(&member.to_string()).unwrap().rank, rank);
    }
}

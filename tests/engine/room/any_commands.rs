//! No sequence of commands, settings and clock jumps breaks a Room or what it stores.

use std::net::IpAddr;

use anteroom::engine::base::{
    DAY, Generation, HOUR, MINUTE, Millis, Number, Place, SECOND, Subject, Timestamp, Version,
};
use anteroom::engine::protocol::{
    AdmitRequest, Batch, MemberAction, Op, Operation, Proposal, Rank, RankPage, Stats,
};
use anteroom::engine::room::Room;
use anteroom::engine::settings::{Change, Settings};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::support::START;
use crate::support::arbitrary::{self, repeatable};
use crate::support::ops;
use crate::support::sale::Sale;

#[derive(Clone, Debug)]
enum Command {
    Join(usize),
    PollAll(u32, u32),
    Send(Vec<Op>, Millis),
    Operate(Operation),
    Change(Change),
    Manage(String, MemberAction),
    Inspect(Vec<u32>),
    /// The next page of a ranked event's board, and whether it is the last.
    TakeRanks(bool),
    History(u32),
    Jump(Millis),
    StepBack(Millis),
    Ring,
    Restart,
}

const MEMBER: &str = "[0-9]";

fn commands() -> impl Strategy<Value = Command> {
    let duration = || prop_oneof![4 => 0..6 * SECOND, 2 => 0..2 * MINUTE, 1 => 0..400 * DAY];
    let batch = prop::collection::vec(ops(), 0..20);
    let outage = prop_oneof![8 => Just(0), 2 => duration(), 1 => Just(START.0)];
    prop_oneof![
            3 => (0..100usize).prop_map(Command::Join),
            6 => (0..40u32, 0..100u32).prop_map(|(first, more)| Command::PollAll(first, first + more)),
            4 => (batch, outage).prop_map(|(ops, outage)| Command::Send(ops, outage)),
            3 => operations().prop_map(Command::Operate),
            2 => changes().prop_map(Command::Change),
            2 => (MEMBER, select(&[MemberAction::LookUp, MemberAction::Block, MemberAction::Unblock])).prop_map(|(member, action)| Command::Manage(member, action)),
    1 => prop::collection::vec(visitors().prop_map(|it| it.1), 0..5).prop_map(Command::Inspect),
    2 => any::<bool>().prop_map(Command::TakeRanks),
    1 => (1..200u32).prop_map(Command::History),
    6 => duration().prop_map(Command::Jump),
            1 => duration().prop_map(Command::StepBack),
            2 => Just(Command::Ring),
            1 => Just(Command::Restart),
        ]
}

/// Mostly a visitor near the front, in the first generation or the next.
fn visitors() -> impl Strategy<Value = (Generation, u32)> {
    let generation = prop_oneof![8 => Just(START.0), 1 => Just(START.0 + 1), 1 => any::<u64>()];
    (generation.prop_map(Generation), prop_oneof![9 => 0..40u32, 1 => Just(u32::MAX)])
}

fn ops() -> impl Strategy<Value = Op> {
    (visitors(), MEMBER).prop_flat_map(|((generation, visitor), member)| {
        let on_session =
            [ops::renew, ops::check, ops::leave].map(|op| op(generation, Place(visitor)));
        let polls = [ops::poll, ops::push].map(|op| op(generation, Number(visitor)));
        let joins = [
            ops::join(),
            ops::join_as(Subject::new(&member), Some(IpAddr::from([192, 0, 2, 1]).into())),
        ];
        select([&on_session[..], &polls, &joins].concat())
    })
}

fn operations() -> impl Strategy<Value = Operation> {
    let count = || prop_oneof![4 => 0..10u32, 1 => Just(u32::MAX)];
    let available = (count(), prop::option::of(0..MINUTE));
    let request = prop_oneof![
        count().prop_map(AdmitRequest::Count),
        available.prop_map(|(count, ttl)| AdmitRequest::Available { count, ttl }),
    ];
    prop_oneof![
        Just(Operation::Stats),
        (visitors(), 0..HOUR).prop_map(|((generation, place), duration)| Operation::Hold(
            generation,
            Place(place),
            duration
        )),
        (settings(), 0..4u64).prop_map(|(document, version)| {
            let (settings, version) =
                (Settings::parse(&document).unwrap(), Some(Version(START.0 + version)));
            Operation::Consider(Box::new(Proposal { settings, version }))
        }),
        visitors().prop_map(|(generation, place)| Operation::Release(generation, Place(place))),
        (request, prop::option::of("[ab/]"))
            .prop_map(|(request, idempotency_key)| Operation::Admit { request, idempotency_key }),
    ]
}

/// Any limits, in any kind of order.
fn settings() -> impl Strategy<Value = Value> {
    let order = select(&["fifo", "fifo", "draw", "ranked"]);
    (arbitrary::settings(), order, 0..MINUTE).prop_map(|(mut settings, order, opens_in)| {
        settings["order"] = json!(order);
        settings["invites"] = json!({ "secret": "s".repeat(32), "maxSessions": 2 });
        settings["opensAt"] = json!((order != "fifo").then_some(Timestamp(START + opens_in)));
        settings["board"] = json!((order == "ranked").then_some("club"));
        settings
    })
}

fn changes() -> impl Strategy<Value = Change> {
    prop_oneof![9 => settings().prop_map(Change::Put), 1 => Just(Change::Reset)]
}

fn obey(sale: &mut Sale, command: Command) {
    match command {
        Command::Join(visitors) => sale.join(visitors),
        Command::PollAll(first, last) => drop(sale.poll_all(first..=last)),
        Command::Send(ops, outage) => drop(sale.handle(&Batch { outage, ..Batch::of(ops) })),
        Command::Operate(operation) => drop(sale.operate(operation)),
        Command::Change(change) => change_with_consent(sale, change),
        Command::Manage(member, action) => {
            let member = Subject::new(&member).unwrap();
            drop(sale.run(|room, table, now| room.manage(&member, action, table, now).unwrap()));
        }
        Command::Inspect(numbers) => {
            drop(sale.inspect(&Vec::from_iter(numbers.into_iter().map(Number))))
        }
        Command::TakeRanks(is_last) => take_ranks(sale, is_last),
        Command::History(count) => drop(sale.room.history(count, &sale.table, sale.now).unwrap()),
        Command::Jump(duration) => sale.now = sale.now + duration,
        Command::StepBack(duration) => sale.now = sale.now.earlier_by(duration),
        Command::Ring => sale.ring(),
        Command::Restart => sale.crash_for(0),
    }
}

/// As the Directory does, it makes no change that the Room refuses.
fn change_with_consent(sale: &mut Sale, change: Change) {
    if let Change::Put(document) = &change {
        let proposal = Proposal { settings: Settings::parse(document).unwrap(), version: None };
        if sale.operate(Operation::Consider(Box::new(proposal))).is_err() {
            return;
        }
    }
    sale.change(change);
}

fn take_ranks(sale: &mut Sale, is_last: bool) {
    let Some(asked) = sale.room.frozen_ranks().filter(|it| it.is_due(sale.now)).cloned() else {
        return;
    };
    let ranks = (1..=4).map(|nth| 4 * asked.pages + nth);
    let member =
        |rank: u32| (Subject::new(&rank.to_string()), Rank { rank, higher: rank - 1, equal: 1 });
    let page = RankPage { members: ranks.map(member).collect(), is_last, revision: None };
    sale.run(|room, table, now| room.take_ranks(&asked, page, table, now).unwrap());
}

fn sales() -> impl Strategy<Value = (Value, Vec<Command>)> {
    (settings(), prop::collection::vec(commands(), 0..80))
}

/// The diagnostics are left out: they are not worth a write of their own.
fn lasting_stats(room: &Room) -> Stats {
    Stats { room_calls: 0, rows_written: 0, ..room.stats() }
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn the_counts_add_up_and_no_session_starts_over_the_cap((settings, commands) in sales()) {
        let mut sale = Sale::new(settings);
        for command in commands {
            let before = sale.room.stats();
            obey(&mut sale, command);
            let (after, cap) = (sale.room.stats(), sale.room.event().settings.max_active);
            prop_assert!(after.waiting + after.gave_up <= after.joined && after.admitted <= after.joined);
            prop_assert!(after.active + after.released <= after.admitted);
            if after.admitted > before.admitted {
                prop_assert!(cap.is_none_or(|cap| after.active <= cap));
            }
        }
    }

    #[test]
    fn a_room_restored_from_its_rows_has_the_same_stats((settings, commands) in sales()) {
        let mut sale = Sale::new(settings);
        for command in commands {
            obey(&mut sale, command);
            let restored = Sale::from_rows(sale.rows(), sale.now);
            prop_assert_eq!(lasting_stats(&restored.room), lasting_stats(&sale.room));
        }
    }
}

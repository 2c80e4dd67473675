//! No sequence of commands, settings and clock jumps breaks a Room or what it stores.

use anteroom::engine::base::ids::{Generation, Number, Place};
use anteroom::engine::base::time::{DAY, MINUTE, Millis, SECOND};
use anteroom::engine::protocol::batch::{Batch, Op};
use anteroom::engine::protocol::room::{AdmitOrder, Operation, Stats};
use anteroom::engine::room::Room;
use anteroom::engine::settings::change::Change;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value;

use crate::support::START;
use crate::support::arbitrary::{self, repeatable};
use crate::support::sale::Sale;

#[derive(Clone, Debug)]
enum Command {
    Join(usize),
    PollAll(u32, u32),
    Send(Vec<Op>, Millis),
    Operate(Operation),
    Change(Change),
    Jump(Millis),
    StepBack(Millis),
    Ring,
    Restart,
}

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
    visitors().prop_flat_map(|(generation, visitor)| {
        let on_session = [Op::Renew, Op::Check, Op::Leave].map(|op| op(generation, Place(visitor)));
        select([&on_session[..], &[Op::Join, Op::Poll(generation, Number(visitor))]].concat())
    })
}

fn operations() -> impl Strategy<Value = Operation> {
    let count = || prop_oneof![4 => 0..10u32, 1 => Just(u32::MAX)];
    let available = (count(), prop::option::of(0..MINUTE));
    let order = prop_oneof![
        count().prop_map(AdmitOrder::Count),
        available.prop_map(|(count, ttl)| AdmitOrder::Available { count, ttl }),
    ];
    prop_oneof![
        Just(Operation::Stats),
        visitors().prop_map(|(generation, place)| Operation::Release(generation, Place(place))),
        (order, prop::option::of("[ab/]"))
            .prop_map(|(order, idempotency_key)| Operation::Admit { order, idempotency_key }),
    ]
}

fn changes() -> impl Strategy<Value = Change> {
    prop_oneof![9 => arbitrary::settings().prop_map(Change::Put), 1 => Just(Change::Reset)]
}

fn obey(sale: &mut Sale, command: Command) {
    match command {
        Command::Join(visitors) => sale.join(visitors),
        Command::PollAll(first, last) => drop(sale.poll_all(first..=last)),
        Command::Send(ops, outage) => drop(sale.handle(&Batch { outage, ..Batch::of(ops) })),
        Command::Operate(operation) => drop(sale.operate(operation)),
        Command::Change(change) => sale.change(change),
        Command::Jump(duration) => sale.now = sale.now + duration,
        Command::StepBack(duration) => sale.now = sale.now.earlier_by(duration),
        Command::Ring => sale.ring(),
        Command::Restart => sale.crash_for(0),
    }
}

fn sales() -> impl Strategy<Value = (Value, Vec<Command>)> {
    (arbitrary::settings(), prop::collection::vec(commands(), 0..80))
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
            prop_assert!(after.waiting + after.admitted <= after.joined);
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

//! The figures that a simulated sale produces.

use std::collections::BTreeMap;

use crate::engine::base::{Millis, SECOND};
use crate::engine::protocol::{SaleTotals, Stats};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Measures {
    pub seconds: Vec<Second>,
    pub(super) current: Second,
    /// The Room's own figures at the end.
    pub stats: Stats,
    pub totals: SaleTotals,
    /// By the crowd's index in the scenario.
    pub admitted_by_crowd: BTreeMap<usize, u32>,
    /// From joining to the token, for each visitor who was admitted.
    pub waits: Vec<Millis>,
    /// When each ETA was given, from the start, and how wrong it was as a share of the wait that
    /// followed, where that was over two minutes.
    pub eta_errors: Vec<(Millis, f64)>,
    /// The longest for which a free slot stood unused, as the Flow checker counts it.
    pub longest_idle: Millis,
    /// Visitors who could not go straight in.
    pub saw_the_page: u32,
    /// Visitors who came back too late.
    pub expired: u32,
    /// Visitors whose access code was wrong or used up.
    pub refused_codes: u32,
}

/// One second of the sale.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Second {
    /// Requests to the edge.
    pub joins: u32,
    pub polls: u32,
    pub session_requests: u32,
    pub connections: u32,
    /// Visitors who got the built-in page for the first time, and so loaded its files.
    pub first_pages: u32,
    /// Requests that were refused or timed out.
    pub failures: u32,
    pub relay_requests: u32,
    pub code_relay_requests: u32,
    pub code_list_calls: u32,
    /// Among the relays of the Room and of the list of codes.
    pub busiest_relay: u32,
    /// Relays that are kept awake by their held connections.
    pub holding_relays: u32,
    pub room_calls: u32,
    pub pool_calls: u32,
    /// Requests to the Directory's relays.
    pub catalog_reads: u32,
    pub busiest_directory_relay: u32,
    pub directory_calls: u32,
    /// Polls that reached the Room, relays' included, and renewals and leaves.
    pub room_polls: u32,
    pub room_session_ops: u32,
    pub alarms: u32,
    pub rows_written: u32,
    pub starts: u32,
    pub origin_requests: u32,
    pub origin_failures: u32,
    /// Sessions that the rate would have allowed, if the event was open and anyone was waiting.
    pub allowed: f64,
    /// At the end of the second.
    pub waiting: u32,
    pub active: u32,
    pub effective_rate: u32,
}

impl Second {
    /// Adds another event's visitors and requests. For the load on an object, it keeps that of the busier one.
    fn add(&mut self, other: &Self) {
        let totals: [fn(&mut Self) -> &mut u32; 13] = [
            |it| &mut it.joins,
            |it| &mut it.polls,
            |it| &mut it.session_requests,
            |it| &mut it.connections,
            |it| &mut it.first_pages,
            |it| &mut it.failures,
            |it| &mut it.pool_calls,
            |it| &mut it.rows_written,
            |it| &mut it.starts,
            |it| &mut it.origin_requests,
            |it| &mut it.origin_failures,
            |it| &mut it.waiting,
            |it| &mut it.active,
        ];
        let loads: [fn(&mut Self) -> &mut u32; 7] = [
            |it| &mut it.busiest_relay,
            |it| &mut it.room_calls,
            |it| &mut it.room_polls,
            |it| &mut it.room_session_ops,
            |it| &mut it.code_list_calls,
            |it| &mut it.busiest_directory_relay,
            |it| &mut it.directory_calls,
        ];
        let other = &mut { *other };
        totals.iter().for_each(|of| *of(self) += *of(other));
        loads.iter().for_each(|of| *of(self) = (*of(other)).max(*of(self)));
    }

    pub fn edge_requests(&self) -> u32 {
        self.joins + self.polls + self.session_requests + self.connections
    }

    /// Counts the Room's ops, apart from joins: a whole batch of those costs it only one row.
    pub fn room_ops(&self) -> u32 {
        self.room_polls + self.room_session_ops
    }
}

impl Measures {
    /// Returns what an operator sees of the events of one pool. Counts are added up, and loads are those of the busiest.
    pub fn together(events: &[Self]) -> Self {
        let mut all = events.first().cloned().unwrap_or_default();
        for event in events.iter().skip(1) {
            all.seconds.iter_mut().zip(&event.seconds).for_each(|(sum, own)| sum.add(own));
            all.stats.joined += event.stats.joined;
            all.stats.waiting += event.stats.waiting;
            all.stats.admitted += event.stats.admitted;
            all.waits.extend(&event.waits);
        }
        all
    }

    pub(super) fn close_second(
        &mut self,
        stats: Stats,
        (busiest_relay, busiest_directory_relay): (u32, u32),
    ) {
        let second = std::mem::take(&mut self.current);
        self.seconds.push(Second {
            waiting: stats.waiting,
            active: stats.active,
            effective_rate: stats.effective_rate_per_minute.unwrap_or(0),
            busiest_relay,
            busiest_directory_relay,
            ..second
        });
        self.stats = stats;
    }

    pub fn total(&self, of: impl Fn(&Second) -> u32) -> u64 {
        self.seconds.iter().map(|second| u64::from(of(second))).sum()
    }

    pub fn peak(&self, of: impl Fn(&Second) -> u32) -> u32 {
        self.seconds.iter().map(of).max().unwrap_or(0)
    }

    pub fn time_to_drain(&self) -> Millis {
        let last_busy =
            self.seconds.iter().rposition(|second| second.starts > 0 || second.waiting > 0);
        last_busy.map_or(0, |index| index as Millis + 1) * SECOND
    }

    /// Sessions started, as a share of those that the rate allowed.
    pub fn rate_used(&self) -> f64 {
        self.total(|second| second.starts) as f64
            / self.seconds.iter().map(|second| second.allowed).sum::<f64>()
    }

    /// Returns the share of the origin's requests that failed, and how many it served a second while people were
    /// waiting. Both count from `from` after the start.
    pub fn origin_from(&self, from: Millis) -> (f64, f64) {
        let seconds = || self.seconds.iter().skip((from / SECOND) as usize);
        let busy = || seconds().filter(|second| second.waiting > 0);
        let asked: f64 = seconds().map(|second| f64::from(second.origin_requests)).sum();
        let failed: f64 = seconds().map(|second| f64::from(second.origin_failures)).sum();
        let served: f64 =
            busy().map(|second| f64::from(second.origin_requests - second.origin_failures)).sum();
        (failed / asked.max(1.0), served / busy().count().max(1) as f64)
    }

    /// Everything that the Room was asked after the join, for each session started.
    pub fn room_ops_per_admission(&self) -> f64 {
        self.total(Second::room_ops) as f64 / self.total(|second| second.starts) as f64
    }

    /// The wait that this share of the admitted did not exceed.
    pub fn wait_at(&self, share: f64) -> Option<Millis> {
        let rank = (self.waits.len().checked_sub(1)? as f64 * share).ceil() as usize;
        Some(*self.waits.clone().select_nth_unstable(rank).1)
    }

    /// Returns the median error of the ETAs that were given at least `from` after the start.
    pub fn median_eta_error(&self, from: Millis) -> Option<f64> {
        let mut errors: Vec<_> =
            self.eta_errors.iter().filter(|error| error.0 >= from).map(|error| error.1).collect();
        errors.sort_by(f64::total_cmp);
        errors.get(errors.len() / 2).copied()
    }
}

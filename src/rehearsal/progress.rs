//! How far a rehearsal has got.

use serde::Serialize;

use super::options::Options;
use super::words::time;
use crate::engine::base::{Millis, SECOND, grouped};
use crate::engine::protocol::Stats;
use crate::sim::Measures;

#[derive(Serialize)]
pub struct Progress {
    /// The share of the work that is done. It is an estimate, and never falls.
    pub done: f64,
    pub text: String,
}

pub struct Tracker {
    visitors: u32,
    until: Millis,
    /// How many times the sale is to be played, and how many of those have begun.
    sales: u32,
    begun: u32,
    /// Of the sale that is being played.
    done: f64,
}

impl Tracker {
    pub fn new(options: &Options) -> Self {
        let sales = if options.capacity.is_some() { 2 } else { 1 };
        Self { visitors: options.visitors, until: options.until, sales, begun: 0, done: 0.0 }
    }

    pub fn begin_sale(&mut self) -> Progress {
        self.begun += 1;
        self.done = 0.0;
        self.saying(format!("Simulating {} visitors", grouped(self.visitors)))
    }

    /// A sale ends when nobody is left to admit, or else at the time limit, so this goes by whichever is nearer.
    pub fn follow(&mut self, events: &[&Measures]) -> Progress {
        let total =
            |of: fn(&Stats) -> u32| events.iter().map(|event| of(&event.stats)).sum::<u32>();
        let waiting = total(|stats| stats.waiting);
        let admitted = total(|stats| stats.admitted);
        let to_come = self.visitors.saturating_sub(total(|stats| stats.joined));
        let elapsed = events.first().map_or(0, |event| event.seconds.len()) as Millis * SECOND;

        let by_crowd = f64::from(admitted) / f64::from((admitted + waiting + to_come).max(1));
        let by_clock = elapsed as f64 / self.until as f64;
        self.done = self.done.max(by_crowd).max(by_clock).min(1.0);
        let (waiting, admitted) = (grouped(waiting), grouped(admitted));
        self.saying(format!("after {}: {waiting} waiting, {admitted} admitted", time(elapsed)))
    }

    fn saying(&self, text: String) -> Progress {
        Progress { done: (f64::from(self.begun - 1) + self.done) / f64::from(self.sales), text }
    }
}

//! What is to happen, in order of time and then of scheduling.
//!
//! Most things happen within milliseconds of being scheduled. So the span of time that is being
//! played has a queue for each millisecond, and what comes later is not sorted until its span begins.

use std::collections::{BTreeMap, VecDeque};

use crate::engine::base::{Instant, Millis};

const SPAN: Millis = 1_024;

pub struct Agenda<T> {
    span: u64,
    queues: Vec<VecDeque<T>>,
    /// The millisecond of the span that is being played.
    cursor: usize,
    queued: usize,
    later: BTreeMap<u64, Vec<(Instant, T)>>,
}

impl<T> Default for Agenda<T> {
    fn default() -> Self {
        let queues = (0..SPAN).map(|_| VecDeque::new()).collect();
        Self { span: 0, queues, cursor: 0, queued: 0, later: BTreeMap::new() }
    }
}

impl<T> Agenda<T> {
    pub fn push(&mut self, at: Instant, item: T) {
        debug_assert!(at >= self.now(), "nothing can be scheduled in the past");
        if at.0 / SPAN == self.span {
            self.queues[(at.0 % SPAN) as usize].push_back(item);
            self.queued += 1;
        } else {
            self.later.entry(at.0 / SPAN).or_default().push((at, item));
        }
    }

    pub fn pop(&mut self) -> Option<(Instant, T)> {
        if self.queued == 0 {
            let (span, items) = self.later.pop_first()?;
            (self.span, self.cursor) = (span, 0);
            items.into_iter().for_each(|(at, item)| self.push(at, item));
        }
        while self.queues[self.cursor].is_empty() {
            self.cursor += 1;
        }
        self.queued -= 1;
        Some((self.now(), self.queues[self.cursor].pop_front()?))
    }

    fn now(&self) -> Instant {
        Instant(self.span * SPAN + self.cursor as u64)
    }
}

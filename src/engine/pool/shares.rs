//! Deals slots to the events that want them, in proportion to their shares.
//!
//! Each event has a *progress*: the slots that it has had, divided by its share. The next slot always goes to the event
//! that is furthest behind. One that wants nothing is left out, so what it cannot use goes to the others at once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use crate::engine::base::{Instant, Millis, SECOND};

/// The progress that one slot makes at a share of 1. It is so large that dividing it by a share loses next to nothing.
const SLOT: u64 = 1 << 24;

/// An event can make up for what it has missed in the last one or two of these. That covers a Room whose report comes last
/// at an opening, or whose front is empty for a moment. It cannot save up over a quiet time.
const MEMORY: Millis = 3 * SECOND / 2;

/// One event's place in the dealing.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Hand {
    progress: u64,
    #[serde(skip)]
    pub wanted: u32,
    /// The slots that it has been dealt, and that go out with the answer to its next report.
    #[serde(skip)]
    pub dealt: u32,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Dealer {
    /// The progress of the event that was dealt the last slot.
    front: u64,
    /// No event counts as further behind than this. It is where the front was a little while ago.
    floor: u64,
    next_floor: u64,
    raised_at: Instant,
}

impl Hand {
    /// Takes back slots that the event has not used, so that they do not count against it.
    pub fn take_back(&mut self, slots: u32, share: u32) {
        self.progress = self.progress.saturating_sub(u64::from(slots) * step(share));
    }
}

impl Dealer {
    /// Deals up to `slots` among hands, each of which comes with its share. Returns how many were wanted and dealt.
    pub fn deal(&mut self, slots: u32, hands: &mut [(&mut Hand, u32)], now: Instant) -> u32 {
        self.raise_floor(now);
        let mut next = BinaryHeap::new();
        for (index, (hand, _)) in hands.iter_mut().enumerate().filter(|(_, it)| it.0.wanted > 0) {
            hand.progress = hand.progress.max(self.floor);
            next.push(Reverse((hand.progress, index)));
        }
        for dealt in 0..slots {
            let Some(Reverse((progress, index))) = next.pop() else { return dealt };
            let (hand, share) = &mut hands[index];
            self.front = self.front.max(progress);
            hand.progress += step(*share);
            hand.wanted -= 1;
            hand.dealt += 1;
            next.extend((hand.wanted > 0).then_some(Reverse((hand.progress, index))));
        }
        slots
    }

    fn raise_floor(&mut self, now: Instant) {
        let elapsed = now - self.raised_at;
        if elapsed >= MEMORY {
            self.floor = if elapsed >= 2 * MEMORY { self.front } else { self.next_floor };
            (self.next_floor, self.raised_at) = (self.front, now);
        }
    }
}

fn step(share: u32) -> u64 {
    SLOT / u64::from(share.max(1))
}

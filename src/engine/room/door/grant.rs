//! What a Room holds of its pool's capacity, and when it has to ask for more.
//!
//! A Room in no pool has no grant, and its door goes by its own limits alone. A crash ends the lease of its starts, which
//! the Pool then counts as used.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::base::{Instant, MINUTE, Millis, Place, SECOND, Timestamp};
use crate::engine::protocol::{
    LEASE, OriginSample, Outlook, POOL_TIMEOUT, Permits, PoolGrant, Usage,
};
use crate::engine::settings::Event;

/// How often a Room reports while it has a queue. Without one it reports as soon as the Pool allows, since a newcomer
/// here or in another Room may be waiting for that.
const WITH_QUEUE: Millis = SECOND / 2;

/// How often it reports only to learn how the other events are doing.
const FOR_OUTLOOK: Millis = 5 * SECOND;

/// Someone who has just been given a slot or a place is expected within this time, and a start is kept for them.
const EXPECTED_WITHIN: Millis = 3 * SECOND;

/// A Room holds this much of its share, so that a few silent places do not stop those behind them.
const HELD_FOR: Millis = 3 * SECOND;
const LEAST_HELD: u32 = 5;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    /// That of the last request.
    pub serial: u64,
    /// Whether the Pool has answered any request.
    pub is_counted: bool,
    /// What the Pool has in its account. `None` from when a request is sent until it is answered.
    told: Option<Usage>,
    pub outlook: Outlook,
    pub slowed_since: Option<Timestamp>,
    pub held: Permits,
    #[serde(skip)]
    pub sample: OriginSample,
    #[serde(skip)]
    exchange: Exchange,
    /// The visitors who have just been given a slot, and until when each is expected.
    #[serde(skip)]
    expected: BTreeMap<Place, Instant>,
    /// The same for those who have come for theirs, and have found that the Room had no start.
    #[serde(skip)]
    delayed: BTreeMap<Place, Instant>,
    #[serde(skip)]
    newcomers: Newcomers,
}

/// The last request, and what came of it.
#[derive(Debug, Default)]
struct Exchange {
    sent_at: Instant,
    is_awaited: bool,
    rest: Millis,
    /// Whether the Pool gave fewer slots than were wanted, or did not answer.
    fell_short: bool,
    slots_wanted: u32,
    lease_ends_at: Instant,
}

/// People who are joining while there is no queue.
#[derive(Debug, Default)]
struct Newcomers {
    /// Those whose batches the Room has yet to handle.
    at_the_door: u32,
    expected_until: Instant,
}

/// What a Room could use at this moment.
#[derive(Clone, Copy)]
pub struct Appetite {
    /// The slots that its own limits allow.
    pub free: u32,
    pub without_slot: u32,
    pub is_anyone_here: bool,
    /// Whether the door would skip overdue places, if it had a slot.
    pub can_skip: bool,
    /// The slots that are kept for silent visitors, whom later places have gone in ahead of.
    pub kept: u32,
}

impl Grant {
    /// Returns an empty grant, if the event is in a pool. Until the Pool answers, the event is taken to have its whole rate.
    pub fn of(event: &Event) -> Option<Box<Self>> {
        let pace = f64::from(event.pool()?.1.rate_per_minute) / MINUTE as f64;
        let waits = (pace > 0.0).then(|| (1.0, (1.0 / pace) as Millis));
        let outlook = Outlook { pace, waits: waits.into_iter().collect() };
        let (held, sample, exchange, expected, delayed, newcomers) = Default::default();
        let (told, slowed_since) = (None, None);
        Some(Box::new(Self {
            serial: 0,
            is_counted: false,
            told,
            outlook,
            slowed_since,
            held,
            sample,
            exchange,
            expected,
            delayed,
            newcomers,
        }))
    }

    /// Lets the starts lapse if their lease is over, and stops expecting those who have not come.
    pub fn catch_up(&mut self, now: Instant) {
        if now >= self.exchange.lease_ends_at {
            self.held.starts = 0;
        }
        if now >= self.newcomers.expected_until {
            self.newcomers.at_the_door = 0;
        }
        self.expected.retain(|_, until| *until > now);
        self.delayed.retain(|_, until| *until > now);
    }

    pub fn note_slot_given(&mut self, place: Place, now: Instant) {
        self.held.slots -= 1;
        self.expect(place, now + EXPECTED_WITHIN);
    }

    /// Keeps a start for the holder of a slot until this time.
    pub fn expect(&mut self, place: Place, until: Instant) {
        self.expected.insert(place, until);
    }

    /// Keeps the permit of a slot that was not collected, for the next visitor.
    pub fn note_slot_lost(&mut self, place: Place) {
        self.held.slots += 1;
        self.expected.remove(&place);
        self.delayed.remove(&place);
    }

    /// Returns whether the Room has a start for a visitor who has come for their slot. If not, they are due back by `due`.
    pub fn has_start_for(&mut self, place: Place, due: Instant) -> bool {
        let has_start = self.held.starts > 0;
        self.expected.remove(&place);
        self.delayed.remove(&place);
        self.delayed.extend((!has_start).then_some((place, due)));
        has_start
    }

    pub fn delayed(&self) -> u32 {
        self.delayed.len() as u32
    }

    /// Notes that people are about to join. Returns whether they should wait for the next grant: they could go straight
    /// in with it, and cannot without.
    pub fn expect_newcomers(&mut self, count: u32, appetite: Appetite, now: Instant) -> bool {
        let is_contested = self.exchange.fell_short && appetite.is_anyone_here;
        if count == 0
            || is_contested
            || appetite.without_slot >= appetite.free.min(self.most_held())
        {
            return false;
        }
        self.catch_up(now);
        self.newcomers.at_the_door += count;
        self.newcomers.expected_until = now + EXPECTED_WITHIN;
        self.to_hold(appetite, now) - self.held != Permits::default()
    }

    pub fn note_joins(&mut self, count: u32) {
        self.newcomers.at_the_door = self.newcomers.at_the_door.saturating_sub(count);
    }

    /// Returns the permits that the Room has a use for. The Pool adds a start to each new slot by itself.
    pub fn to_hold(&self, appetite: Appetite, now: Instant) -> Permits {
        let Newcomers { at_the_door, expected_until } = self.newcomers;
        let has_newcomers = now < expected_until;
        // Slots that are held for nobody are seats that other events cannot have.
        let most = if appetite.is_anyone_here || has_newcomers {
            self.most_held()
        } else {
            appetite.can_skip.into()
        };
        let slots =
            (appetite.without_slot.min(most).max(appetite.kept) + at_the_door).min(appetite.free);
        let for_newcomers = if has_newcomers { slots.min(self.held.slots) } else { 0 };
        Permits { slots, starts: self.expected.len() as u32 + self.delayed() + for_newcomers }
    }

    /// Whether the Pool's account differs from what the Room has, or may do so.
    pub fn is_out_of_date(&self, usage: Usage) -> bool {
        self.told != Some(usage) || self.held != Permits::default() || self.slowed_since.is_some()
    }

    /// Returns when the next request should be sent, if there is a reason for one.
    pub fn due_at(&self, usage: Usage, appetite: Appetite, now: Instant) -> Option<Instant> {
        let Exchange { sent_at, is_awaited, rest, .. } = self.exchange;
        let has_news = self.told != Some(usage)
            || self.held + self.to_hold(appetite, now) != Permits::default()
            || self.sample != OriginSample::default();
        let has_queue = appetite.is_anyone_here && self.newcomers.at_the_door == 0;
        let pause = match () {
            () if is_awaited => 2 * POOL_TIMEOUT,
            () if has_news && has_queue => WITH_QUEUE,
            () if has_news => 0,
            () if appetite.without_slot > 0 || self.slowed_since.is_some() => FOR_OUTLOOK,
            () => return None,
        };
        Some(sent_at + pause.max(rest))
    }

    /// Begins a request, and gives up the permits beyond `to_hold`. Returns those that are wanted, and those given up.
    pub fn send(&mut self, to_hold: Permits, now: Instant) -> (Permits, Permits) {
        let (wanted, returned) = (to_hold - self.held, self.held - to_hold);
        self.held = self.held - returned;
        // Serials follow the clock, so they go on rising when an event is made again.
        self.serial = (self.serial + 1).max(now.0);
        self.told = None;
        self.exchange = Exchange {
            sent_at: now,
            is_awaited: true,
            slots_wanted: wanted.slots,
            ..self.exchange
        };
        (wanted, returned)
    }

    /// Whether the answer to this request is the one that the Room is waiting for.
    pub fn awaits(&self, serial: u64) -> bool {
        self.exchange.is_awaited && serial == self.serial
    }

    /// Whether a request after this one has been answered, or has failed.
    pub fn has_gone_beyond(&self, serial: u64) -> bool {
        self.serial > serial && !self.exchange.is_awaited
    }

    /// Takes the answer to a request that reported this usage.
    pub fn receive(&mut self, reported: Usage, grant: PoolGrant) {
        let PoolGrant { permits, rest, outlook, slowed_since } = grant;
        self.held = self.held + permits;
        self.told = Some(Usage { held: reported.held + permits, ..reported });
        (self.is_counted, self.outlook, self.slowed_since) = (true, outlook, slowed_since);
        let fell_short = permits.slots < self.exchange.slots_wanted;
        let lease_ends_at = self.exchange.sent_at + LEASE;
        self.exchange =
            Exchange { is_awaited: false, rest, fell_short, lease_ends_at, ..self.exchange };
    }

    pub fn note_failure(&mut self) {
        self.exchange =
            Exchange { is_awaited: false, rest: POOL_TIMEOUT, fell_short: true, ..self.exchange };
    }

    /// Gives up all permits, and any that are on their way, since the limits under which they were granted have changed.
    pub fn forfeit(&mut self) {
        (self.held, self.told, self.exchange.is_awaited) = (Permits::default(), None, false);
    }

    fn most_held(&self) -> u32 {
        (self.outlook.admitted_within(HELD_FOR as f64) as u32).max(LEAST_HELD)
    }
}

//! The crowd: where each visitor has got to.

use std::ops::Range;

use fastrand::Rng;

use super::scenario::{Habit, START, Scenario};
use crate::engine::base::{
    Browser, Draw, Generation, Instant, Millis, Number, Place, Placing, Revision, SECOND, Seed,
    TicketId,
};

/// Timers and the network make each poll a little later than it was told to be.
pub const LAG: Range<Millis> = 10..300;

pub const NEAR_POSITION: u32 = 100;

pub const NEVER: Instant = Instant(u64::MAX);

pub struct Visitors {
    pub all: Vec<SimulatedVisitor>,
    pub done: usize,
    /// Those who are inside, if the sale has an origin.
    pub shopping: Vec<u32>,
}

pub struct SimulatedVisitor {
    pub crowd: u8,
    pub progress: Progress,
    pub polls: u16,
    /// 0 unless they are on the board.
    pub rank: Number,
    pub ticket: TicketId,
    /// What the token in their cookie says.
    pub browser: Browser,
    /// Where their requests come from now, in a sale in which people roam. Otherwise 0.
    pub roamed_to: u8,
    /// Whether the gate has seen a cookie come back.
    pub is_proven: bool,
    /// Whether their browser has loaded the waiting page's files.
    pub has_page: bool,
    /// Whether they have solved a challenge, and have yet to send the response.
    pub has_response: bool,
    /// The relay that has their held connection.
    pub held_at: Option<u8>,
    pub place: Place,
    pub arrives_at: Instant,
    /// When they give up waiting, or once admitted, when they are done.
    pub leaves_at: Instant,
    pub failing_since: Option<Instant>,
    pub last_seen: (Revision, u32),
    /// One of the ETAs that they were given, picked at random: when it was given, and the wait that it predicted.
    pub eta: (Instant, Millis),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    Joining,
    Waiting,
    Inside,
    /// Their session is over, and they will try their old ticket once more.
    Lingering,
    Done,
}

/// A visitor's request, while the edge waits for something.
#[derive(Clone, Copy, Debug, Default)]
pub struct Errand {
    pub visitor: u32,
    pub edge: usize,
    /// Whether it has waited for a snapshot already.
    pub has_snapshot: bool,
    /// How many uses its access code has, once that has been checked.
    pub code_uses: Option<u32>,
    /// Whether it has passed the bot check.
    pub is_verified: bool,
    /// If it is another tab's, when it was sent. Its answer then does nothing but set a cookie.
    pub from_other_tab: Option<Instant>,
}

impl Visitors {
    pub fn new(scenario: &Scenario, rng: &mut Rng) -> Self {
        // Growing by doubling would waste much of Wasm's 4 GB on the largest crowd.
        let mut all = Vec::with_capacity(scenario.size() as usize);
        let ranks = Draw {
            seed: Seed::default().for_part(scenario.seed as u32),
            entrants: scenario.members(),
        };
        let mut ranks = (1..=ranks.entrants).map(|member| Number(ranks.place_of(Number(member)).0));
        for (index, crowd) in scenario.crowds.iter().enumerate() {
            all.extend((0..crowd.size).map(|_| {
                let arrives_at = START + crowd.arrival_time(rng);
                let leaves_at = match crowd.habit {
                    Habit::Leaves(from, to) | Habit::Vanishes(from, to) => {
                        arrives_at + rng.u64(from..=to)
                    }
                    _ => NEVER,
                };
                SimulatedVisitor {
                    crowd: index as u8,
                    progress: Progress::Joining,
                    polls: 0,
                    rank: crowd.are_members.then(|| ranks.next()).flatten().unwrap_or_default(),
                    ticket: TicketId::default(),
                    browser: Browser::default(),
                    roamed_to: 0,
                    is_proven: !crowd.uses_page,
                    has_page: false,
                    has_response: false,
                    held_at: None,
                    place: Place(0),
                    arrives_at,
                    leaves_at,
                    failing_since: None,
                    last_seen: (Revision(0), u32::MAX),
                    eta: (START, 0),
                }
            }));
        }
        Self { all, done: 0, shopping: Vec::new() }
    }

    pub fn take_places(&mut self, generation: Generation, placing: &Placing) {
        let current = self.all.iter_mut().filter(|visitor| visitor.ticket.generation == generation);
        current.for_each(|visitor| visitor.place = placing.place_of(visitor.ticket.number));
    }

    pub fn are_done(&self) -> bool {
        self.done == self.all.len()
    }
}

/// Whether the built-in page would hold a connection, as `public/client/connection-manager.js` decides it.
pub fn is_near(position: u32, eta: Option<Millis>) -> bool {
    position <= NEAR_POSITION || eta.is_some_and(|eta| eta <= 30 * SECOND)
}

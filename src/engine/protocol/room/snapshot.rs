//! The small value from which the edge answers polls without asking the Room.

use serde::{Deserialize, Serialize};

use super::account::{Account, Expiry, TicketFacts};
use super::moved::MovedPlaces;
use super::timetable::{Countdown, Timetable};
use super::turnover::Turnover;
use super::vacancies::Vacancies;
use crate::engine::base::json::is_default;
use crate::engine::base::{
    Generation, Millis, Network, Networks, Number, Place, Places, Placing, Revision, SECOND,
    SessionId, TicketId, Version,
};
use crate::engine::protocol::pool::Outlook;
use crate::engine::settings::Phase;

/// An event's part of its pool grows when another event sells out, so people are kept ready for this many times its pace.
const READY_FOR: f64 = 3.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub generation: Generation,
    /// The version of the event's settings that the Room is running.
    pub version: Version,
    pub revision: Revision,
    /// The revision of the last change that every waiting visitor has to be told of. Moving positions do not count.
    pub changed_at: Revision,
    pub phase: Phase,
    pub countdown: Option<Countdown>,
    /// 0 once open, and `None` while paused or closed.
    pub opens_in: Option<Millis>,
    pub placing: Placing,
    /// The last number handed out.
    pub issued: Number,
    /// In a ranked event, the numbers up to this are members' ranks.
    #[serde(default)]
    pub ranks: u32,
    /// How many places have had a slot or been passed over. It never falls.
    pub served: u32,
    pub waiting: u32,
    /// Free slots, less one for each visitor who is checked in. Visitors who have not checked in do not count, or page
    /// loads that keep no cookies could make a queue last for ever by themselves.
    #[serde(default)]
    pub spare_slots: u32,
    pub timetable: Timetable,
    pub pace: Pace,
    #[serde(default)]
    pub vacancies: Vacancies,
    /// Sessions that ended while a token of theirs is still valid.
    pub ended: Places,
    /// Places with a slot that has not been collected. A relay collects it if the visitor has a held connection.
    pub offered: Places,
    /// The numbers, not the places, of the tickets that a block has ended, or a member's better ticket.
    pub voided: Places,
    /// Of those, the second kind.
    #[serde(default, skip_serializing_if = "Places::is_empty")]
    pub superseded: Places,
    /// Places behind the line that go first. Their holders may still poll with a ticket from before the pass.
    #[serde(default, skip_serializing_if = "Places::is_empty")]
    pub with_pass: Places,
    #[serde(default, skip_serializing_if = "is_default")]
    pub moved: MovedPlaces,
    /// Sessions that have been heard from a second network. Their earlier tokens may be copies.
    #[serde(default, skip_serializing_if = "Places::is_empty")]
    pub rotating: Places,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub swept: Vec<Network>,
    /// The numbers that no sweep covers, because their holders have also joined from another network.
    #[serde(default, skip_serializing_if = "Places::is_empty")]
    pub spared: Places,
    /// An `atPeak` event has no queue, so the gate forwards everyone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_quiet: bool,
    /// The webhook is switched off, so nobody is offered a reminder.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_webhook_off: bool,
}

impl Snapshot {
    pub fn place_of(&self, number: Number) -> Place {
        self.placing.place_of(number)
    }

    /// About how long it is as JSON. That is a few kilobytes, unless a hundred thousand sessions are live.
    pub fn json_length(&self) -> usize {
        let Self { ended, offered, voided, superseded, with_pass, rotating, spared, .. } = self;
        let sets = [ended, offered, voided, superseded, with_pass, rotating, spared];
        2_000 + sets.into_iter().map(Places::json_length).sum::<usize>()
    }

    /// Whether the edge can answer for this place by itself.
    pub fn is_uncalled(&self, place: Place) -> bool {
        place > self.timetable.line && !self.with_pass.contains(place)
    }

    /// Says what is true of the ticket for this place, or returns `None` if only the Room can.
    pub fn account(&self, ticket: TicketId, place: Place) -> Option<Account> {
        if (self.generation, self.issued) < (ticket.generation, ticket.number) {
            return None;
        }
        let voided = Expiry::of_voided(ticket.number, &self.voided, &self.superseded);
        let was_reset = ticket.generation < self.generation;
        let account = Account::of(TicketFacts {
            expiry: was_reset.then_some(Expiry::Reset).or(voided),
            has_moved_on: self.moved.has_moved_on(place, ticket.moves),
            has_session: false,
            has_pass: false,
            is_from_swept_network: self.swept_network(ticket).is_known(),
            phase: self.phase,
            is_pre_queue: self.placing == Placing::Pending,
        });
        // A place that has been called, or has a pass, may have a session or have ended, which no snapshot shows.
        let knows_enough = self.is_uncalled(place) && !ticket.has_pass;
        (knows_enough || matches!(account, Account::Expired(_))).then_some(account)
    }

    pub fn position(&self, place: Place) -> u32 {
        place.0.saturating_sub(self.served).max(1)
    }

    /// How long someone at this position can expect to wait. It is never 0, since they have no slot yet.
    pub fn eta(&self, position: u32) -> Option<Millis> {
        let ahead = self.vacancies.tickets_in(position.saturating_sub(1));
        // A member who joins late still queues by rank, so latecomers with a better rank take some of the slots.
        let better = f64::from(self.served + position)
            / f64::from((self.served + self.vacancies.ranks).max(1));
        let slots_left = 1.0 - self.pace.taken_by_latecomers * better.min(1.0);
        let visitors = 1.0 + ahead * self.pace.turnout / slots_left;
        Some(self.pace.time_to_admit(visitors)?.saturating_add(self.opens_in?).max(SECOND))
    }

    /// How long someone who joined now could expect to wait.
    pub fn newcomers_eta(&self) -> Option<Millis> {
        self.eta(self.issued.0.saturating_sub(self.served).max(self.waiting) + 1)
    }

    pub fn is_session_of(&self, session: &SessionId, ticket: TicketId) -> bool {
        (session.generation, session.place) == (ticket.generation, self.place_of(ticket.number))
    }

    /// Finds a swept network among the ticket's. If there is none, the result is the unknown network.
    pub fn swept_network(&self, ticket: TicketId) -> Network {
        let swept = self.first_swept(ticket.networks);
        swept.filter(|_| !self.spared.contains(Place(ticket.number.0))).unwrap_or_default()
    }

    pub fn first_swept(&self, networks: Networks) -> Option<Network> {
        networks.known().find(|network| self.swept.contains(network))
    }

    /// Whether the session was ended early, recently enough that a token of it may still be valid.
    pub fn has_ended(&self, session: &SessionId) -> bool {
        session.generation == self.generation && self.ended.contains(session.place)
    }
}

/// How fast the queue is expected to move. Speeds are in visitors a millisecond.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pace {
    /// What the rate allows, and the operators' `admit` requests if they come regularly.
    pub allowed: f64,
    /// The unused credits from `admit` requests. They are on top of the rate, and can all be used at once.
    #[serde(default, rename = "ordered")]
    pub credits: u32,
    /// Slots free under the cap.
    pub free: u32,
    /// How fast slots come free in the long run, when the cap is reached.
    pub turnover: f64,
    /// When the slots that are taken now will come free.
    #[serde(default, skip_serializing_if = "is_default")]
    pub forecast: Turnover,
    /// The share of tickets whose holders turn up.
    pub turnout: f64,
    /// The share of slots that members who join a ranked event after it has opened would take.
    #[serde(default)]
    pub taken_by_latecomers: f64,
    /// What the event can expect of its pool. The other fields are about its own limits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pool: Option<Outlook>,
}

impl Pace {
    /// Returns how long it will take to admit this many visitors. `None` if neither a rate nor credits will admit them.
    pub fn time_to_admit(&self, visitors: f64) -> Option<Millis> {
        let beyond_credits = visitors - f64::from(self.credits);
        let by_rate = if beyond_credits > 0.0 { beyond_credits / self.allowed } else { 0.0 };
        let by_cap = self.forecast.time_to_free(visitors - f64::from(self.free), self.turnover);
        let by_pool = self.pool.as_ref().map_or(Some(0), |pool| pool.time_to_admit(visitors))?;
        (self.allowed > 0.0 || (self.credits > 0 && beyond_credits <= 0.0))
            .then(|| by_pool.max(by_rate.max(by_cap) as Millis))
    }

    pub fn admitted_within(&self, duration: Millis) -> f64 {
        let duration = duration as f64;
        let by_pool =
            self.pool.as_ref().map_or(f64::MAX, |pool| pool.admitted_within(READY_FOR * duration));
        (self.allowed * duration).min(by_pool).min(f64::from(self.free) + self.turnover * duration)
    }
}

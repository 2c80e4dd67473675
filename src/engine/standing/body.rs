//! What a visitor is told about their wait.

use fastrand::Rng;
use serde::Serialize;

use super::status::Status;
use crate::engine::base::{
    Instant, LostRank, Number, Place, Placing, Reference, Revision, TicketId, Timestamp,
};
use crate::engine::protocol::{NEAR, Snapshot};
use crate::engine::settings::{Event, Order, Phase, PollBounds, Sleep, State};

/// Where a visitor stands, and when to ask again.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    #[serde(flatten)]
    pub status: Status,
    /// The visitor's queue ticket. Store it in place of any earlier ticket.
    pub ticket: Option<String>,
    /// The reference that the visitor reads out to support. It is not a credential.
    pub reference: Option<Reference>,
    /// Ignore a response whose revision is lower than one that you have already seen.
    pub revision: Revision,
    pub server_time: Timestamp,
    pub paused: bool,
    /// The gate is letting everyone through, so a waiting page can reload.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub off: bool,
    /// The event is past its `guardUntil`, so a waiting page can reload and meet whatever guards it now.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub finished: bool,
    pub message: Option<String>,
    pub stock: Option<u32>,
    /// When joins start, until they have.
    pub pre_queue_at: Option<Timestamp>,
    /// When the draw is made, until it has been.
    pub draw_at: Option<Timestamp>,
    /// When admissions start, until they have.
    pub opens_at: Option<Timestamp>,
    /// The ticket's entry in a draw.
    pub number: Option<Number>,
    /// Where that entry came out, once the draw is made.
    pub place: Option<Place>,
    /// The visitor joined after the draw.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub after_draw: bool,
    /// Places follow members' ranks.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ranked: bool,
    /// In a ranked event, the rank with which a member queues.
    pub rank: Option<u32>,
    /// In a ranked event, why a member who is on the board queues without their rank.
    pub lost_rank: Option<LostRank>,
    /// In a ranked event, the visitor has not signed in.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub guest: bool,
    /// It is too early to join, and a join will need an access code.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub code_required: bool,
    /// The event has a webhook that is switched on, so the visitor can ask for reminders.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub notify: bool,
    /// False if a long poll could not be held, and the client should poll for a while.
    pub held: Option<bool>,
}

impl Standing {
    pub(super) fn new(status: Status, event: &Event, snapshot: &Snapshot, now: Instant) -> Self {
        let settings = &event.settings;
        let is_early = matches!(snapshot.phase, Phase::Scheduled | Phase::Early);
        let awaits_draw = settings.order == Order::Draw && snapshot.placing == Placing::Pending;
        Self {
            revision: snapshot.revision,
            pre_queue_at: settings.joins_start_at().filter(|_| snapshot.phase == Phase::Scheduled),
            draw_at: awaits_draw.then(|| Timestamp(settings.places_fixed_at())),
            opens_at: settings.opening().filter(|_| is_early),
            notify: settings.webhook.is_some() && !snapshot.is_webhook_off,
            ..Self::bare(status, event, now)
        }
    }

    /// Builds a standing from the event's settings alone, for when there is no snapshot.
    pub fn bare(status: Status, event: &Event, now: Instant) -> Self {
        let settings = &event.settings;
        Self {
            code_required: matches!(status, Status::Scheduled { .. }) && settings.needs_code(),
            status,
            ticket: None,
            reference: None,
            revision: Revision(0),
            server_time: Timestamp(now),
            paused: settings.is_paused(),
            off: settings.state == State::Off,
            finished: settings.is_finished(now),
            message: settings.message.clone(),
            stock: settings.stock,
            pre_queue_at: None,
            draw_at: None,
            opens_at: None,
            number: None,
            place: None,
            after_draw: false,
            ranked: settings.order == Order::Ranked,
            rank: None,
            lost_rank: None,
            guest: false,
            notify: settings.webhook.is_some(),
            held: None,
        }
    }

    /// Shortens the sleep, so that long polls that were answered together come back soon, but not all at once.
    pub fn after_long_poll(mut self, bounds: PollBounds, rng: &mut Rng) -> Self {
        if let Status::Prequeue { next_poll_ms } | Status::Queued { next_poll_ms, .. } =
            &mut self.status
        {
            let longest =
                (2 * bounds.min_ms).min(bounds.max_ms).min(bounds.around(NEAR as f64).longest);
            *next_poll_ms = Sleep { shortest: bounds.min_ms, longest }.draw(rng);
        }
        self
    }

    pub fn not_held(self) -> Self {
        Self { held: Some(false), ..self }
    }

    /// Adds a ticket's reference, and how its holder got their place: their rank, or what they need in order to
    /// check a draw.
    pub(super) fn for_holder(
        mut self,
        TicketId { generation, number, lost_rank, .. }: TicketId,
        is_member: bool,
        event: &Event,
        snapshot: &Snapshot,
    ) -> Self {
        self.reference = Some(Reference::of(generation, number));
        match snapshot.placing {
            _ if matches!(self.status, Status::Expired { .. }) => self,
            _ if self.ranked => Self {
                rank: Some(number.0).filter(|rank| *rank <= snapshot.ranks),
                lost_rank,
                guest: !is_member,
                ..self
            },
            Placing::Pending if event.settings.order == Order::Draw => {
                Self { number: Some(number), ..self }
            }
            Placing::Drawn(draw) => Self {
                number: Some(number),
                place: Some(draw.place_of(number)),
                after_draw: number.0 > draw.entrants,
                ..self
            },
            _ => self,
        }
    }
}

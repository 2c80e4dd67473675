//! What a visitor is told about their wait.

use fastrand::Rng;
use serde::Serialize;

use super::status::Status;
use crate::engine::base::draw::Placing;
use crate::engine::base::ids::{Number, Place, Revision, TicketId};
use crate::engine::base::reference::Reference;
use crate::engine::base::time::{Instant, Timestamp};
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::protocol::timetable::NEAR;
use crate::engine::settings::event::Event;
use crate::engine::settings::order::Order;
use crate::engine::settings::poll::{PollBounds, Sleep};
use crate::engine::settings::state::{Phase, State};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    #[serde(flatten)]
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<String>,
    /// What the ticket's holder reads out to support.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<Reference>,
    pub revision: Revision,
    pub server_time: Timestamp,
    pub paused: bool,
    /// The gate is letting everyone through, so a waiting page can reload.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub off: bool,
    /// The event is past its `guardUntil`, so a waiting page can reload and meet whatever guards it now.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub finished: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stock: Option<u32>,
    /// Each of these times is given until it has passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pre_queue_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draw_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens_at: Option<Timestamp>,
    /// In a draw: the ticket's entry, and once it is made, where that came out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub after_draw: bool,
    /// Places follow members' ranks.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ranked: bool,
    /// In a ranked event: the rank with which a member queues, or that the visitor has not signed in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub guest: bool,
    /// The visitor can ask for reminders.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub notify: bool,
    /// False if a long poll could not be held, and the client should poll for a while.
    #[serde(skip_serializing_if = "Option::is_none")]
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
            ..Self::bare(status, event, now)
        }
    }

    /// All that can be said without a snapshot.
    pub fn bare(status: Status, event: &Event, now: Instant) -> Self {
        let settings = &event.settings;
        Self {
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
            guest: false,
            notify: settings.webhook.is_some(),
            held: None,
        }
    }

    /// Shortens the sleep, so that long polls that were released together come back soon, but not together.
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
        TicketId { generation, number, .. }: TicketId,
        is_member: bool,
        event: &Event,
        snapshot: &Snapshot,
    ) -> Self {
        self.reference = Some(Reference::of(generation, number));
        match snapshot.placing {
            _ if matches!(self.status, Status::Expired { .. }) => self,
            _ if self.ranked => Self {
                rank: Some(number.0).filter(|it| *it <= snapshot.ranks),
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

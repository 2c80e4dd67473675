//! Checks, just before each attempt to send a notice, that what it says is still true.

use serde_json::{Value, json};

use super::announcements::Stage;
use super::contacts::contact_key;
use super::delivery::{Delivery, Notice};
use super::reminders::last_soon;
use super::state::{Notifier, OFTEN, key};
use crate::engine::base::{
    Instant, Millis, Number, SECOND, StorageError, Table, Timestamp, seconds,
};
use crate::engine::protocol::{Contact, RoomView, TurnState};
use crate::engine::settings::{Phase, Webhook};

/// How often a ticket that has had its turn is checked, until its contact can be deleted.
const TIDY_EVERY: Millis = 30 * SECOND;

pub(super) enum Relevance {
    /// It is true now, and this is the notice's data.
    Current(Value),
    /// Check again after this long.
    NotYet(Millis),
    Stale,
}

impl Notifier {
    pub(super) fn about_event(&self, notice: Notice, view: &RoomView) -> Relevance {
        let stage = self.announcements.stage;
        Relevance::Current(match (notice, view.snapshot.phase) {
            (Notice::OpeningSoon { opens_at }, Phase::Scheduled | Phase::Early)
                if view.settings.opening == Some(Timestamp(opens_at)) =>
            {
                json!({ "opensAt": Timestamp(opens_at) })
            }
            (Notice::Opened { at }, Phase::Open | Phase::Paused)
                if stage == Some((Stage::Open, at)) =>
            {
                json!({})
            }
            (Notice::Closed { at }, Phase::Closed(reason))
                if stage == Some((Stage::Closed, at)) =>
            {
                json!({ "reason": reason })
            }
            (Notice::Stalled { since }, Phase::Open)
                if self.announcements.is_stalled_since(since, view.stats) =>
            {
                json!({ "waiting": view.stats.waiting, "since": Timestamp(since) })
            }
            (Notice::Slowed { since }, _) if view.stats.slowed_since == Some(Timestamp(since)) => {
                json!({
                "since": Timestamp(since),
                "effectiveRatePerMinute": view.stats.effective_rate_per_minute,
                "ratePerMinute": view.settings.rate_per_minute,
                })
            }
            (Notice::Recovered { .. }, _) if view.stats.slowed_since.is_none() => {
                json!({ "ratePerMinute": view.settings.rate_per_minute })
            }
            (Notice::DailySummary(counts), _) => json!(counts),
            (Notice::Test, _) => json!({}),
            _ => return Relevance::Stale,
        })
    }

    pub(super) fn about_visitor(
        &mut self,
        delivery: &mut Delivery,
        (number, turn): (Number, TurnState),
        view: &RoomView,
        webhook: &Webhook,
        table: &impl Table,
        now: Instant,
    ) -> Result<Relevance, StorageError> {
        let snapshot = &view.snapshot;
        let notice = delivery.notice;
        let place = snapshot.place_of(number);
        let contact = table.get::<Contact>(&contact_key(number))?;
        // A ticket that lapses early keeps its contact until `visitor.missed` has had its chance.
        let has_had_chance =
            matches!(notice, Notice::Tidy(_, missed_at) if now > missed_at + 5 * OFTEN);
        let is_over = turn == TurnState::Done || (turn == TurnState::Lapsed && has_had_chance);
        let Some(contact) = contact.filter(|_| !is_over) else {
            return self.forget(number, table).map(|()| Relevance::Stale);
        };
        let is_soon = place <= last_soon(snapshot, webhook);
        let is_closed = matches!(snapshot.phase, Phase::Closed(_));
        match (notice, turn) {
            (Notice::Tidy(..), _) | (_, TurnState::Swept) => {
                return Ok(Relevance::NotYet((now - delivery.created_at).clamp(OFTEN, TIDY_EVERY)));
            }
            (Notice::Called(_), TurnState::Waiting) if !is_closed => {
                return Ok(Relevance::NotYet(OFTEN));
            }
            (Notice::Called(_) | Notice::Missed(_), TurnState::Absent)
                if snapshot.phase == Phase::Paused =>
            {
                return Ok(Relevance::NotYet(2 * OFTEN));
            }
            _ => {}
        }

        // The queue has slowed or paused, so the reminder goes back to wait until it is true.
        if matches!(notice, Notice::TurnSoon(_)) && !is_soon {
            self.writes.delete.push(key("near", place.0));
            self.writes.set(key("far", place.0), Some(&number));
            return Ok(Relevance::Stale);
        }
        // Each notice queues the next, once.
        if !std::mem::replace(&mut delivery.has_queued_next, true) {
            match notice {
                Notice::TurnSoon(_) => self.writes.set(key("near", place.0), Some(&number)),
                Notice::Called(_) => {
                    let missed_at = now + seconds(webhook.missed_seconds);
                    self.queue(Notice::Missed(number), missed_at, now);
                    self.queue(Notice::Tidy(number, missed_at), now + 2 * OFTEN, now);
                }
                _ => {}
            }
        }
        let position = snapshot.position(place);
        Ok(match (notice, turn) {
            _ if contact.is_empty() || is_closed => Relevance::Stale,
            (Notice::TurnSoon(_), TurnState::Waiting) if snapshot.eta(position).is_some() => {
                Relevance::Current(
                    json!({ "contact": contact, "position": position, "etaMs": snapshot.eta(position) }),
                )
            }
            (Notice::Called(_), TurnState::Absent)
            | (Notice::Missed(_), TurnState::Absent | TurnState::Lapsed) => {
                Relevance::Current(json!({ "contact": contact }))
            }
            _ => Relevance::Stale,
        })
    }
}

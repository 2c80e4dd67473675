//! The last check before each attempt: is it still so?

use serde_json::{Value, json};

use super::announcements::Stage;
use super::reminders::{key, last_soon};
use super::{Contact, Delivery, Letter, Notice, Notifier, OFTEN, Rows};
use crate::engine::ids::Number;
use crate::engine::problem::Problem;
use crate::engine::room::{Lot, Sight};
use crate::engine::settings::Webhook;
use crate::engine::snapshot::Phase;
use crate::engine::time::{Instant, Millis, SECOND, Timestamp, seconds};

/// How often a ticket that has had its turn is checked, until its contact can be deleted.
const TIDY_EVERY: Millis = 30 * SECOND;

enum Truth {
    /// With the notice's data.
    Holds(Value),
    NotYet(Millis),
    Stale,
}

impl Notifier {
    /// Deals with the due deliveries, and returns those to send now: `limit` at most. `sight` holds
    /// a lot for each one that is about a visitor.
    pub fn prepare(
        &mut self,
        due: Vec<Delivery>,
        sight: &Sight,
        rows: &impl Rows,
        limit: usize,
        now: Instant,
    ) -> Result<Vec<(Delivery, Letter)>, Problem> {
        let webhook = sight
            .event
            .settings
            .webhook
            .as_ref()
            .filter(|_| sight.event.generation == self.generation);
        let Some(webhook) = webhook else { return Ok(Vec::new()) };
        let (mut lots, mut letters) = (sight.lots.iter().copied(), Vec::new());
        for mut delivery in due {
            if letters.len() == limit {
                break;
            }
            let truth =
                match delivery.notice.visitor().and_then(|number| Some((number, lots.next()?))) {
                    Some(visitor) => {
                        self.about_visitor(&mut delivery, visitor, sight, webhook, rows, now)?
                    }
                    None => self.about_event(delivery.notice, sight),
                };
            match truth {
                Truth::Holds(data) => {
                    let letter = delivery.letter(&self.event, data, webhook, now);
                    letters.push((delivery.clone(), letter));
                    // Stored with what it set in motion, so that a crash mid-send does not do that twice.
                    let due = delivery.due;
                    self.reschedule(delivery, due);
                }
                Truth::NotYet(wait) => self.reschedule(delivery, now + wait),
                Truth::Stale if delivery.attempts > 0 => self.finish(delivery.gone_stale()),
                Truth::Stale => self.writes.delete.push(delivery.key()),
            }
        }
        Ok(letters)
    }

    fn about_event(&self, notice: Notice, sight: &Sight) -> Truth {
        let (phase, stage) = (sight.snapshot.phase, self.announcements.stage);
        Truth::Holds(match (notice, phase) {
            (Notice::OpeningSoon { opens_at }, Phase::Scheduled | Phase::Early)
                if sight.event.settings.opens_at == Some(Timestamp(opens_at)) =>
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
                if self.announcements.is_stalled_since(since, sight.stats) =>
            {
                json!({ "waiting": sight.stats.waiting, "since": Timestamp(since) })
            }
            (Notice::DailySummary(counts), _) => json!(counts),
            (Notice::Test, _) => json!({}),
            _ => return Truth::Stale,
        })
    }

    fn about_visitor(
        &mut self,
        delivery: &mut Delivery,
        (number, lot): (Number, Lot),
        sight: &Sight,
        webhook: &Webhook,
        rows: &impl Rows,
        now: Instant,
    ) -> Result<Truth, Problem> {
        let (snapshot, notice) = (&sight.snapshot, delivery.notice);
        let place = snapshot.place_of(number);
        let contact = rows.get::<Contact>(&Contact::key(number))?;
        // A ticket that lapses early keeps its contact until `visitor.missed` has had its chance.
        let has_had_chance =
            matches!(notice, Notice::Tidy(_, missed_at) if now > missed_at + 5 * OFTEN);
        let is_over = lot == Lot::Done || (lot == Lot::Lapsed && has_had_chance);
        let Some(contact) = contact.filter(|_| !is_over) else {
            return self.forget(number, rows).map(|()| Truth::Stale);
        };
        let is_soon = place <= last_soon(snapshot, webhook);
        let is_closed = matches!(snapshot.phase, Phase::Closed(_));
        match (notice, lot) {
            (Notice::Tidy(..), _) => {
                return Ok(Truth::NotYet((now - delivery.created_at).clamp(OFTEN, TIDY_EVERY)));
            }
            (Notice::Called(_), Lot::Waiting) if !is_closed => return Ok(Truth::NotYet(OFTEN)),
            (Notice::Called(_) | Notice::Missed(_), Lot::Absent)
                if snapshot.phase == Phase::Paused =>
            {
                return Ok(Truth::NotYet(2 * OFTEN));
            }
            _ => {}
        }

        // The queue has slowed or paused, so the reminder goes back to wait until it is true.
        if matches!(notice, Notice::TurnSoon(_)) && !is_soon {
            self.writes.delete.push(key("near", place.0));
            self.writes.set(key("far", place.0), Some(&number));
            return Ok(Truth::Stale);
        }
        // Each notice hands on to the next, once.
        if !std::mem::replace(&mut delivery.has_handed_on, true) {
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
        Ok(match (notice, lot) {
            _ if contact.is_empty() || is_closed => Truth::Stale,
            (Notice::TurnSoon(_), Lot::Waiting) if snapshot.eta(position).is_some() => {
                Truth::Holds(
                    json!({ "contact": contact, "position": position, "etaMs": snapshot.eta(position) }),
                )
            }
            (Notice::Called(_), Lot::Absent) | (Notice::Missed(_), Lot::Absent | Lot::Lapsed) => {
                Truth::Holds(json!({ "contact": contact }))
            }
            _ => Truth::Stale,
        })
    }
}

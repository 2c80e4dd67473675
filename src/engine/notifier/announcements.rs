//! News about the event itself. It is worked out afresh from the settings at each look, so moving a
//! time moves its notice.

use serde::{Deserialize, Serialize};

use super::delivery::{Counts, NEVER, Notice};
use crate::engine::base::{Instant, MINUTE, SECOND, seconds};
use crate::engine::protocol::{RoomView, Stats};
use crate::engine::settings::{Phase, Webhook};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stage {
    Before,
    Open,
    Closed,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Announcements {
    /// The stage of the event, and when it began. `None` before the first look.
    pub stage: Option<(Stage, Instant)>,
    /// The opening that has been announced as soon.
    #[serde(rename = "heralded")]
    announced_opening: Option<Instant>,
    stall: Option<Stall>,
    /// When the slowing that has been announced began.
    #[serde(skip_serializing_if = "Option::is_none")]
    slowed_since: Option<Instant>,
    /// The totals at the last daily summary.
    summarised: Counts,
    /// When traffic that no summary covers was first seen.
    traffic_since: Option<Instant>,
}

/// A time in which people have been waiting, and nobody has been admitted.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Stall {
    since: Instant,
    admitted: u32,
    announced: bool,
}

/// A notice if one is due, and when to check for that kind of notice again.
type Finding = (Option<Notice>, Instant);

impl Announcements {
    /// Returns the new notices, and when there could next be one without the Room saying so.
    pub fn update(
        &mut self,
        view: &RoomView,
        webhook: &Webhook,
        now: Instant,
    ) -> (Vec<Notice>, Instant) {
        let found = [
            self.follow_stage(view, now),
            self.announce_opening(view, webhook, now),
            self.watch_for_stall(view, webhook, now),
            self.follow_pacing(view, now),
            self.summarise(view.stats, webhook, now),
        ];
        let next = found.iter().map(|(_, next)| *next).min().unwrap_or(NEVER);
        (found.into_iter().filter_map(|(notice, _)| notice).collect(), next)
    }

    pub fn reset_counts(&mut self) {
        self.stall = None;
        self.summarised = Counts::default();
        self.traffic_since = None;
    }

    pub fn is_stalled_since(&self, since: Instant, stats: Stats) -> bool {
        self.stall.is_some_and(|stall| {
            stall.since == since && stall.admitted == stats.admitted && stats.waiting > 0
        })
    }

    fn follow_stage(&mut self, view: &RoomView, now: Instant) -> Finding {
        let before = self.stage.map(|(stage, _)| stage);
        let stage = match view.snapshot.phase {
            Phase::Open => Stage::Open,
            Phase::Closed(_) => Stage::Closed,
            // A pause neither opens an event nor closes it.
            Phase::Paused => before.unwrap_or(Stage::Open),
            Phase::Scheduled | Phase::Early => Stage::Before,
        };
        if before != Some(stage) {
            self.stage = Some((stage, now));
        }
        let notice = match stage {
            _ if before.is_none_or(|before| before == stage) => None,
            Stage::Before => None,
            Stage::Open => Some(Notice::Opened { at: now }),
            Stage::Closed => Some(Notice::Closed { at: now }),
        };
        (notice, view.snapshot.countdown.map_or(NEVER, |countdown| now + countdown.left))
    }

    fn announce_opening(&mut self, view: &RoomView, webhook: &Webhook, now: Instant) -> Finding {
        let is_ahead = matches!(view.snapshot.phase, Phase::Scheduled | Phase::Early);
        let opens_at = view.settings.opening.map(|time| time.0).filter(|_| is_ahead);
        let Some(opens_at) = opens_at.filter(|&time| self.announced_opening != Some(time)) else {
            return (None, NEVER);
        };
        let due = opens_at.earlier_by(seconds(webhook.opening_soon_seconds));
        self.announced_opening = (now >= due).then_some(opens_at);
        if now >= due { (Some(Notice::OpeningSoon { opens_at }), NEVER) } else { (None, due) }
    }

    fn watch_for_stall(&mut self, view: &RoomView, webhook: &Webhook, now: Instant) -> Finding {
        let Stats { waiting, admitted, .. } = view.stats;
        if view.snapshot.phase != Phase::Open || waiting == 0 {
            self.stall = None;
            return (None, NEVER);
        }
        self.stall.take_if(|stall| stall.admitted != admitted);
        let stall = self.stall.get_or_insert(Stall { since: now, admitted, announced: false });
        let patience = seconds(webhook.stalled_seconds);
        let is_news = !stall.announced && now - stall.since >= patience;
        stall.announced |= is_news;
        let next = now + (patience / 4).clamp(SECOND / 2, MINUTE);
        (is_news.then_some(Notice::Stalled { since: stall.since }), next)
    }

    fn follow_pacing(&mut self, view: &RoomView, now: Instant) -> Finding {
        let slowed_since = view.stats.slowed_since.map(|time| time.0);
        let before = std::mem::replace(&mut self.slowed_since, slowed_since);
        match slowed_since {
            Some(since) => {
                ((before != slowed_since).then_some(Notice::Slowed { since }), now + 3 * SECOND)
            }
            // Turning pacing off says nothing of the origin.
            None => {
                (before.and(view.settings.pacing).map(|_| Notice::Recovered { at: now }), NEVER)
            }
        }
    }

    fn summarise(&mut self, stats: Stats, webhook: &Webhook, now: Instant) -> Finding {
        let before = self.summarised;
        let Stats { joined, admitted, missed, released, .. } = stats;
        if (joined, admitted) == (before.joined, before.admitted) {
            return (None, NEVER);
        }
        let due = webhook.first_summary_after(*self.traffic_since.get_or_insert(now));
        if now < due {
            return (None, due);
        }
        self.summarised = Counts { joined, admitted, missed, released };
        self.traffic_since = None;
        let counts = Counts {
            joined: joined.saturating_sub(before.joined),
            admitted: admitted.saturating_sub(before.admitted),
            missed: missed.saturating_sub(before.missed),
            released: released.saturating_sub(before.released),
        };
        (Some(Notice::DailySummary(counts)), NEVER)
    }
}

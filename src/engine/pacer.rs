//! Lowers the rate when the origin suffers, and restores it when that is over. A Room has a pacer, and so has a Pool.
//!
//! An origin's load comes from those who are inside, and so follows the rate minutes late. Cutting and
//! raising the rate by errors alone would swing between too many and too few. So the pacer notes how much
//! the origin was serving when it began to fail, and then steers its load to a little under that.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::engine::base::{Instant, MINUTE, Millis, SECOND};
use crate::engine::protocol::{Experience, OriginSample};
use crate::engine::settings::Pacing;

/// The rate is set this often. The first cut for failures does not wait for that.
const STEP: Millis = 3 * SECOND;
/// A step with trouble multiplies the rate by this, and the lasting rate by the next.
const CUT: f64 = 0.12;
const CUT_OF_LASTING: f64 = 0.88;
/// Such a step leaves at least this share of the capacity, since one clump of requests says little about it.
const CUT_OF_CAPACITY: f64 = 0.95;
/// After trouble, the pacer aims for this share of the capacity. The aim rises to all of it within
/// [`CAUTION`], and on from there, in case the origin has grown.
const MARGIN: f64 = 0.84;
const CAUTION: Millis = 3 * MINUTE;
/// A gap between load and aim is closed in about the first time, and the lasting rate follows in the second.
const CLOSING: Millis = 10 * SECOND;
const LEARNING: Millis = 25 * SECOND;
/// About how long a slot takes to show in the load. Steering without allowing for that makes the rate swing.
const LAG: Millis = 9 * SECOND;
/// After this long without trouble, the load shows whether the trouble came from it.
const PROOF: Millis = 30 * SECOND;
/// What each step multiplies the rate by, when no capacity limits it.
const CLIMB: f64 = 1.5;
/// The origin has recovered once it has taken the whole rate for this long.
const RECOVERY: Millis = 15 * SECOND;
/// ETAs go by the rate's mean over this long. While the load is kept level, people go in as others leave, in
/// waves as long as a stay. So then the mean is a long one, which reaches further back as time goes by.
const SHORT_MEAN: Millis = 30 * SECOND;
const LONG_MEAN: RangeInclusive<Millis> = 2 * MINUTE..=15 * MINUTE;
/// An origin that has left requests unanswered, and answered nothing since, is in trouble for this long. By then every
/// browser has given up, so the silence may be that of an idle site.
const LONGEST_SILENCE: Millis = 5 * MINUTE;
/// A pacer that has been idle makes up this many steps, which is enough to recover fully.
const MOST_STEPS: u64 = 200;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Pacer {
    /// `None` while the origin is well.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slowed: Option<Slowed>,
    #[serde(skip)]
    health: OriginHealth,
    #[serde(skip)]
    stepped_at: Instant,
}

/// Rates are in visitors a minute, and loads in responses a second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Slowed {
    pub since: Instant,
    rate: f64,
    mean_rate: f64,
    troubled_at: Instant,
    /// The load at which the origin began to suffer. `None` if its trouble does not come from its load.
    capacity: Option<f64>,
    /// The rate that keeps the load level, as far as it has been learnt.
    lasting_rate: f64,
    load_of_a_visitor: f64,
    /// Visitors let in beyond the lasting rate who do not show in the load yet.
    on_their_way: f64,
    /// Whether it has been well for a step since it was slowed.
    has_been_well: bool,
    at_ceiling_since: Option<Instant>,
    /// When the origin was last found to leave a request unanswered, if it has served nothing since.
    #[serde(skip_serializing_if = "Option::is_none")]
    silent_since: Option<Instant>,
}

impl Pacer {
    pub fn new(now: Instant) -> Self {
        Self { stepped_at: now, ..Self::default() }
    }

    /// Makes the next step count from `now`, in a pacer that has just been read from storage.
    pub fn resume(&mut self, now: Instant) {
        self.stepped_at = now;
    }

    pub fn hear(&mut self, sample: &OriginSample) {
        self.health.sample.absorb(sample);
        if let Some(slowed) = &mut self.slowed {
            slowed.silent_since.take_if(|since| sample.served_at > Some(*since));
        }
    }

    /// The effective rate, and its recent mean. Both stay within the settings, even if those have just changed.
    pub fn rates(&self, ceiling: u32, pacing: Option<Pacing>) -> (u32, f64) {
        let Some((slowed, Bounds { floor, ceiling })) = self.slowed.zip(bounds(ceiling, pacing))
        else {
            return (ceiling, ceiling.into());
        };
        (slowed.rate.clamp(floor, ceiling) as u32, slowed.mean_rate.clamp(floor, ceiling))
    }

    /// Cuts the rate if the origin is in trouble, and otherwise steers it once for each step that is due.
    pub fn advance(&mut self, ceiling: u32, pacing: Option<Pacing>, now: Instant) {
        let Some((pacing, bounds)) = pacing.zip(bounds(ceiling, pacing)) else {
            return *self = Self::new(now);
        };
        let steps = ((now - self.stepped_at) / STEP).min(MOST_STEPS);
        let silent_since = self.health.silent_since(now);
        // Slow requests are found in lumps, apart from the quick ones of their time, so only a whole step can show them.
        let is_in_trouble = self.health.is_failing(pacing)
            || silent_since.is_some()
            || (steps > 0 && self.health.is_slow());
        let is_news =
            is_in_trouble && self.slowed.is_none_or(|slowed| slowed.troubled_at < self.stepped_at);
        if steps > 0 || is_news {
            if is_in_trouble {
                let slowed = self.slowed.get_or_insert(Slowed::new(bounds.ceiling, now));
                slowed.silent_since = slowed.silent_since.max(silent_since);
                slowed.cut(&self.health, bounds, now);
            } else if let Some(slowed) = &mut self.slowed {
                for ago in (0..steps).rev() {
                    let then = now.earlier_by(ago * STEP);
                    // Visitors who are waiting for an answer send nothing more, so a hang brings no new evidence.
                    if slowed.silent_since.is_some_and(|since| then - since < LONGEST_SILENCE) {
                        slowed.cut(&self.health, bounds, then);
                    } else {
                        slowed.steer(&self.health, bounds, then);
                    }
                }
            }
            if silent_since.is_some() {
                self.health.sample.unanswered.clear();
            }
            self.health.start_next_sample(is_in_trouble, now);
            self.stepped_at = now;
        }
        let has_recovered = |since: Instant| now - since >= RECOVERY;
        self.slowed.take_if(|slowed| slowed.at_ceiling_since.is_some_and(has_recovered));
    }
}

/// Lowers a burst in step with a rate that has been slowed from `ceiling`.
pub fn slowed_burst(burst: u32, rate: u32, ceiling: u32) -> u32 {
    let lowered = (u64::from(burst) * u64::from(rate)).checked_div(ceiling.into());
    lowered.map_or(burst, |lowered| (lowered as u32).max(2).min(burst))
}

/// The least and the most that the rate may be.
#[derive(Clone, Copy)]
struct Bounds {
    floor: f64,
    ceiling: f64,
}

/// `None` if the rate is not paced.
fn bounds(ceiling: u32, pacing: Option<Pacing>) -> Option<Bounds> {
    let floor = pacing.filter(|_| ceiling > 0)?.least_rate(ceiling);
    Some(Bounds { floor: floor.into(), ceiling: ceiling.into() })
}

impl Slowed {
    fn new(ceiling: f64, now: Instant) -> Self {
        Self {
            since: now,
            rate: ceiling,
            mean_rate: ceiling / 3.0,
            troubled_at: now,
            load_of_a_visitor: 1.0,
            ..Self::default()
        }
    }

    fn cut(&mut self, health: &OriginHealth, bounds: Bounds, now: Instant) {
        let capacity = health.peak_load(now).max(self.capacity.unwrap_or(0.0) * CUT_OF_CAPACITY);
        // An overloaded origin goes on serving, so one that has stopped says nothing of its capacity. But if it
        // had recovered and now fails again, its load may be why.
        let is_down = health.load(now) < capacity / 2.0 || capacity == 0.0;
        self.capacity =
            Some(capacity).filter(|_| self.has_been_well || !is_down || self.since == now);
        self.troubled_at = now;
        self.lasting_rate *= CUT_OF_LASTING;
        self.on_their_way = 0.0;
        self.set_rate(self.rate * CUT, bounds, now);
    }

    fn steer(&mut self, health: &OriginHealth, bounds: Bounds, now: Instant) {
        let well_for = now - self.troubled_at;
        self.has_been_well = true;
        self.load_of_a_visitor = health.load_of_a_visitor(now).unwrap_or(self.load_of_a_visitor);
        // Forget the capacity if the origin takes that load well now, if there is next to no load to steer,
        // or if the origin has stood clearly more.
        self.capacity.take_if(|capacity| {
            let share = health.mean_load(20, now) / *capacity;
            let is_proof = (PROOF..2 * PROOF).contains(&well_for) && !(0.2..0.97).contains(&share);
            is_proof || health.load(now) > 1.25 * *capacity || well_for > 3 * CAUTION / 2
        });
        let Some(capacity) = self.capacity else {
            return self.set_rate(self.rate * CLIMB, bounds, now);
        };

        let aim = capacity * (MARGIN + (1.0 - MARGIN) * (well_for as f64 / CAUTION as f64).powi(3));
        let extra_visitors = (self.rate - self.lasting_rate) * STEP as f64 / MINUTE as f64;
        self.on_their_way =
            (self.on_their_way + extra_visitors) * (-(STEP as f64) / LAG as f64).exp();
        let missing_visitors =
            (aim - health.load(now)) / self.load_of_a_visitor - self.on_their_way;
        let closing_rate = missing_visitors * MINUTE as f64 / CLOSING as f64;
        let learnt = closing_rate * STEP as f64 / LEARNING as f64;
        self.lasting_rate = (self.lasting_rate + learnt).clamp(0.0, bounds.ceiling);
        self.set_rate(self.lasting_rate + closing_rate, bounds, now);
    }

    fn set_rate(&mut self, rate: f64, Bounds { floor, ceiling }: Bounds, now: Instant) {
        self.rate = rate.clamp(floor, ceiling);
        let long = (LONG_MEAN.start() + (now - self.since)).min(*LONG_MEAN.end());
        let memory =
            if self.capacity.is_some() || self.lasting_rate > 0.0 { long } else { SHORT_MEAN };
        self.mean_rate += (self.rate - self.mean_rate) * STEP as f64 / memory as f64;
        self.at_ceiling_since = (rate >= ceiling).then(|| self.at_ceiling_since.unwrap_or(now));
    }
}

/// The visitors who have fared worst are left out, so that one who has found a failing URL changes nothing,
/// even if another meets a stray error.
const LEFT_OUT: usize = 2;
/// Most sites have a few slow pages, so it takes this share of slow responses to count as trouble.
const SLOW_SHARE: f64 = 0.2;
/// A small sample often passes that share by chance, so it has to be passed by this many standard errors.
const BEYOND_CHANCE: f64 = 3.0;
/// In that test no visitor counts for more responses than this.
const MOST_OF_A_VISITOR: u32 = 10;
/// The origin is silent once it has served nothing for this long, which leaves time for every isolate's report.
const SILENCE: Millis = 4 * SECOND;
/// With fewer visitors than this, evidence is kept for longer, up to [`LONGEST_SAMPLE`].
const ENOUGH_VISITORS: usize = 10;
const LONGEST_SAMPLE: Millis = 15 * SECOND;
/// Responses are counted over this many seconds, which end this long ago so that their reports are in.
const SPAN: u64 = 3;
const REPORTED_WITHIN: u64 = 2;

/// Tells from the edge's samples whether the origin is in trouble, and how much it is serving.
#[derive(Debug, Default)]
struct OriginHealth {
    sample: OriginSample,
    sampled_since: Instant,
}

impl OriginHealth {
    fn is_failing(&self, pacing: Pacing) -> bool {
        self.share(|visitor| visitor.failed) > pacing.error_share
    }

    /// Whether too many responses have been slow, both for the usual visitor and among all of the responses.
    fn is_slow(&self) -> bool {
        let (mut all, mut slow) = (0.0, 0.0);
        for visitor in self.sample.visitors.values() {
            let counted = f64::from(visitor.all.min(MOST_OF_A_VISITOR));
            all += counted;
            slow += counted * f64::from(visitor.slow) / f64::from(visitor.all.max(1));
        }
        let standard_error = (all * SLOW_SHARE * (1.0 - SLOW_SHARE)).sqrt();
        self.share(|visitor| visitor.slow) > SLOW_SHARE
            && slow > all * SLOW_SHARE + BEYOND_CHANCE * standard_error
    }

    /// When a request was last found unanswered, if several visitors are waiting and the origin has served nothing since.
    fn silent_since(&self, now: Instant) -> Option<Instant> {
        let OriginSample { served_at, unanswered, .. } = &self.sample;
        let is_silent =
            unanswered.len() > LEFT_OUT && served_at.is_none_or(|at| now - at > SILENCE);
        unanswered.values().copied().max().filter(|_| is_silent)
    }

    /// The share of responses that were bad. Each visitor counts the same, however many requests they make.
    fn share(&self, bad: fn(&Experience) -> u32) -> f64 {
        let share = |visitor: &Experience| f64::from(bad(visitor)) / f64::from(visitor.all.max(1));
        let mut shares: Vec<_> = self.sample.visitors.values().map(share).collect();
        shares.sort_by(f64::total_cmp);
        shares.truncate(shares.len().saturating_sub(LEFT_OUT));
        shares.iter().sum::<f64>() / shares.len().max(1) as f64
    }

    /// The requests a second that the median visitor makes, of those who have made any.
    fn load_of_a_visitor(&self, now: Instant) -> Option<f64> {
        let mut counts: Vec<_> = self.sample.visitors.values().map(|visitor| visitor.all).collect();
        counts.sort_unstable();
        let seconds =
            (now - self.sampled_since).clamp(SECOND, LONGEST_SAMPLE) as f64 / SECOND as f64;
        counts.get(counts.len() / 2).map(|count| f64::from(*count) / seconds)
    }

    /// Forgets the visitors' experiences, unless they are too few to have said much.
    fn start_next_sample(&mut self, is_judged: bool, now: Instant) {
        let is_enough = self.sample.visitors.len() >= ENOUGH_VISITORS;
        if is_judged || is_enough || now - self.sampled_since >= LONGEST_SAMPLE {
            self.sample.visitors.clear();
            self.sampled_since = now;
        }
    }

    /// How many responses a second the origin has lately served without failing.
    fn load(&self, now: Instant) -> f64 {
        self.mean_load(SPAN, now)
    }

    fn mean_load(&self, seconds: u64, now: Instant) -> f64 {
        self.served_before(now.unix().saturating_sub(REPORTED_WITHIN), seconds)
    }

    /// The most that it has served in any span of the last 20 seconds. It includes seconds that are only
    /// partly reported, since they have the latest news and cannot make the peak too high.
    fn peak_load(&self, now: Instant) -> f64 {
        let spans =
            (0..20).map(|ago| self.served_before((now.unix() + 1).saturating_sub(ago), SPAN));
        spans.fold(0.0, f64::max)
    }

    fn served_before(&self, end: u64, seconds: u64) -> f64 {
        let counts = self.sample.served.range(end.saturating_sub(seconds)..end);
        counts.map(|(_, count)| f64::from(*count)).sum::<f64>() / seconds as f64
    }
}

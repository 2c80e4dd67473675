//! The crowd that the operator asks for, as flags or as make variables.

use std::path::PathBuf;

use anteroom::engine::base::{DAY, Millis, SECOND, Timestamp};
use anteroom::engine::settings::{MAX_COUNT, Settings};
use anteroom::sim::{ArrivalPattern, Crowd, Habit, START, Scenario, SimulatedOrigin};
use clap::{Parser, ValueEnum, value_parser};

/// The simulator keeps figures for every second, and its running time grows with their number.
const LONGEST: Millis = 7 * DAY;

/// Several times as many as Cloudflare has.
const MAX_DATA_CENTRES: i64 = 2_000;

/// In each data centre. Cloudflare does not say, and the load hardly depends on it.
const ISOLATES: usize = 20;

/// Plays a simulated crowd against an event's settings.
#[derive(Parser)]
#[command(name = "rehearse", allow_negative_numbers = true)]
pub struct Options {
    /// The event's settings, as the admin API takes them
    #[arg(long, env, default_value = "examples/event.json")]
    pub settings: PathBuf,

    /// The size of the crowd
    #[arg(long, env, default_value_t = 100_000)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_COUNT)))]
    pub visitors: u32,

    /// The shape of the arrivals
    #[arg(long, env, default_value = "even")]
    pub arrival: Curve,

    /// The time over which they arrive
    #[arg(long, env, default_value = "1m", value_parser = duration)]
    pub within: Millis,

    /// The share who give up if they are kept waiting
    #[arg(long, env, default_value = "20%", value_parser = share)]
    pub leave: f64,

    /// The longest that any of those waits
    #[arg(long, env, default_value = "10m", value_parser = duration)]
    pub patience: Millis,

    /// The mean stay once admitted
    #[arg(long, env, default_value = "3m", value_parser = duration)]
    pub stay: Millis,

    /// The share who free their slot when done, instead of leaving it to run out
    #[arg(long, env, default_value = "50%", value_parser = share)]
    pub check_out: f64,

    /// The requests a second that the origin can answer. The sale is then played with pacing and without
    #[arg(long, env, value_parser = value_parser!(u32).range(1..))]
    pub capacity: Option<u32>,
    /// The mean time between an admitted visitor's requests to that origin
    #[arg(long, env, default_value = "10s", value_parser = duration)]
    pub page_every: Millis,
    /// The data centres that the crowd is spread over
    #[arg(long, env, default_value_t = 300)]
    #[arg(value_parser = value_parser!(u16).range(1..=MAX_DATA_CENTRES))]
    pub data_centres: u16,

    /// The simulated time after which to stop
    #[arg(long, env, default_value = "24h", value_parser = duration)]
    pub until: Millis,

    /// One seed always plays the same sale
    #[arg(long, env, default_value_t = 0)]
    pub seed: u64,

    /// Where to write the plot, as SVG
    #[arg(long, env, default_value = ".state/rehearsal.svg")]
    pub plot: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Curve {
    Even,
    Rush,
    Peak,
}

impl Options {
    pub fn scenario(&self, mut settings: Settings) -> Scenario {
        self.move_schedule_to_start(&mut settings);
        let leavers = (f64::from(self.visitors) * self.leave).round() as u32;
        let crowds = vec![
            self.crowd(self.visitors - leavers, Habit::Prompt),
            self.crowd(leavers, Habit::Leaves(0, self.patience)),
        ];
        Scenario {
            seed: self.seed,
            data_centres: self.data_centres.into(),
            isolates: ISOLATES,
            origin: self
                .capacity
                .map(|capacity| SimulatedOrigin { capacity, page_every: self.page_every }),
            abridged: true,
            ..Scenario::new(settings, crowds, self.until)
        }
    }

    /// The crowd starts to arrive with the pre-queue, or else in time to be in it before the draw.
    fn move_schedule_to_start(&self, settings: &mut Settings) {
        let first_arrival = match (settings.joins_start_at(), settings.opens_at) {
            (Some(Timestamp(start)), _) => start,
            (None, Some(_)) => settings.places_fixed_at().earlier_by(self.within),
            // Nothing says how long before its close the sale would begin.
            (None, None) => return (settings.closes_at, settings.guard_until) = (None, None),
        };
        let Settings {
            pre_queue_at, draw_at, opens_at, closes_at, guard_from, guard_until, ..
        } = settings;
        for Timestamp(time) in [pre_queue_at, draw_at, opens_at, closes_at, guard_from, guard_until]
            .into_iter()
            .flatten()
        {
            *time = START + (*time - first_arrival);
        }
    }

    fn crowd(&self, size: u32, habit: Habit) -> Crowd {
        Crowd {
            arrival: match self.arrival {
                Curve::Even => ArrivalPattern::Even,
                Curve::Rush => ArrivalPattern::Rush,
                Curve::Peak => ArrivalPattern::Peak,
            },
            stays: self.stay / 2..=self.stay * 3 / 2,
            check_out: self.check_out,
            ..Crowd::new(size, habit, self.within).on_the_page()
        }
    }
}

fn duration(text: &str) -> Result<Millis, &'static str> {
    humantime::parse_duration(text)
        .ok()
        .and_then(|duration| Millis::try_from(duration.as_millis()).ok())
        .filter(|duration| (SECOND..=LONGEST).contains(duration))
        .ok_or("must be a time from 1s to 7d, with its unit, such as 90s, 10m or 2h")
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let share = number.parse().ok().map(|number: f64| number / whole);
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or("must be from 0% to 100%, or 0 to 1")
}

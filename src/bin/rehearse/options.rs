//! The crowd that the operator asks for, as flags or as make variables.

use std::path::{Path, PathBuf};

use anteroom::engine::base::{DAY, Instant, Millis, SECOND, Timestamp};
use anteroom::engine::settings::{MAX_COUNT, Settings};
use anteroom::sim::{ArrivalPattern, Crowd, Habit, START, Scenario, SimulatedOrigin, Tour};
use clap::{Parser, ValueEnum, value_parser};

use crate::sale::Sale;
use crate::settings_file;

/// The simulator keeps figures for every second, and its running time grows with their number.
const LONGEST: Millis = 7 * DAY;

/// Several times as many as Cloudflare has.
const MAX_DATA_CENTRES: i64 = 2_000;

/// In each data centre. Cloudflare does not say, and the load hardly depends on it.
pub const ISOLATES: usize = 20;

/// Plays a simulated crowd against the settings of an event or a pool.
#[derive(Parser)]
#[command(name = "rehearse", allow_negative_numbers = true)]
pub struct Options {
    /// The event's settings, as the admin API takes them. With a pool, the folder of its events' files
    #[arg(long, env, default_value = "examples/event.json")]
    pub settings: PathBuf,

    /// A pool's settings, in a file that is named after it
    #[arg(long, env)]
    pub pool: Option<PathBuf>,

    /// How a pool's crowd is divided, such as london=5,paris=2. An event that is left out counts 1
    #[arg(long, env, value_delimiter = ',', value_parser = weight, requires = "pool")]
    pub demand: Vec<(String, u32)>,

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
    pub fn event(&self) -> Result<Sale, String> {
        let settings = settings_file::event(&self.settings)?;
        let start = self.first_arrival(&settings);
        Ok(Sale::Event(self.scenario(settings, self.visitors, start).into()))
    }

    /// The events keep the times between their schedules, and each crowd comes for its own.
    pub fn tour(&self, path: &Path) -> Result<Sale, String> {
        let (id, pool) = settings_file::pool(path)?;
        let events = settings_file::events_in(&id, &self.settings)?;
        if let Some((name, _)) = self.demand.iter().find(|(name, _)| !events.contains_key(name)) {
            return Err(format!("DEMAND: {name} is not an event of the pool {id}"));
        }
        let weight_of = |id: &String| {
            self.demand.iter().find(|(name, _)| name == id).map_or(1, |(_, it)| u64::from(*it))
        };
        let start = events.values().filter_map(|settings| self.first_arrival(settings)).min();
        let (mut visitors, mut weights) =
            (self.visitors, events.keys().map(weight_of).sum::<u64>());
        let mut sales = Vec::new();
        for (nth, (id, settings)) in (0..).zip(&events) {
            let own = (u64::from(visitors) * weight_of(id) / weights) as u32;
            (visitors, weights) = (visitors - own, weights - weight_of(id));
            let seed = self.seed.wrapping_add(nth);
            sales.push(Scenario { seed, ..self.scenario(settings.clone(), own, start) });
        }
        let tour =
            Tour::new(&id, pool, sales).map_err(|fault| format!("{}: {fault}", path.display()))?;
        Ok(Sale::Pool(Tour { seed: self.seed, ..tour }.into(), events.into_keys().collect()))
    }

    /// `start` is the time in the schedule that becomes the start of the rehearsal.
    fn scenario(&self, mut settings: Settings, visitors: u32, start: Option<Instant>) -> Scenario {
        let times = self.first_arrival(&settings).zip(start);
        move_schedule(&mut settings, times.map(|(_, start)| start));
        let delay = times.map_or(0, |(own, start)| own - start);
        let leavers = (f64::from(visitors) * self.leave).round() as u32;
        let crowds = vec![
            self.crowd(visitors - leavers, Habit::Prompt).delayed_by(delay),
            self.crowd(leavers, Habit::Leaves(0, self.patience)).delayed_by(delay),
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
    fn first_arrival(&self, settings: &Settings) -> Option<Instant> {
        let before_draw =
            || settings.opens_at.map(|_| settings.places_fixed_at().earlier_by(self.within));
        settings.joins_start_at().map(|start| start.0).or_else(before_draw)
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

fn move_schedule(settings: &mut Settings, start: Option<Instant>) {
    // Nothing says how long before its close the sale would begin.
    let Some(start) = start else {
        return (settings.closes_at, settings.guard_until) = (None, None);
    };
    let Settings { pre_queue_at, draw_at, opens_at, closes_at, guard_from, guard_until, .. } =
        settings;
    let times = [pre_queue_at, draw_at, opens_at, closes_at, guard_from, guard_until];
    for Timestamp(time) in times.into_iter().flatten() {
        *time = START + (*time - start);
    }
}

fn weight(text: &str) -> Result<(String, u32), &'static str> {
    let (id, weight) = text.split_once('=').unwrap_or_default();
    let weight = weight.trim().parse().ok().filter(|weight| *weight > 0);
    Ok((
        id.trim().into(),
        weight.ok_or("must be an event's id and a whole number from 1, such as london=5")?,
    ))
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

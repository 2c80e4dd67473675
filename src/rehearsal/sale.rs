//! What is rehearsed: one event, or all events of a pool.

use super::options::{ISOLATES, Options};
use super::settings_file::{Source, faults_in};
use crate::engine::base::{Instant, Timestamp};
use crate::engine::settings::{Pacing, Settings};
use crate::sim::{self, Crowd, Habit, Measures, START, Scenario, SimulatedOrigin, Tour, Violation};

#[derive(Clone)]
pub enum Sale {
    Event(Box<Scenario>),
    /// It comes with the id of each event.
    Pool(Box<Tour>, Vec<String>),
}

impl Sale {
    pub fn of_event(file: &Source, options: &Options) -> Result<Self, String> {
        if !options.demand.is_empty() {
            return Err("--demand: divides the crowd of a pool, so it needs --pool".into());
        }
        let settings = file.event()?;
        let start = first_arrival(&settings, options);
        Ok(Self::Event(scenario(settings, options.visitors, start, options).into()))
    }

    /// The events keep the times between their schedules, and each crowd comes for its own.
    pub fn of_pool(file: &Source, folder: &Source, options: &Options) -> Result<Self, String> {
        let (id, pool) = file.pool()?;
        let events = folder.events_in(&id)?;
        let demand = &options.demand;
        if let Some((name, _)) = demand.iter().find(|(name, _)| !events.contains_key(name)) {
            return Err(format!("--demand: {name} is not an event of the pool {id}"));
        }
        let weight_of = |id: &String| {
            demand.iter().find(|(name, _)| name == id).map_or(1, |(_, weight)| u64::from(*weight))
        };
        let start = events.values().filter_map(|settings| first_arrival(settings, options)).min();
        let mut visitors = options.visitors;
        let mut weights: u64 = events.keys().map(weight_of).sum();
        let mut sales = Vec::new();
        for (nth, (id, settings)) in (0..).zip(&events) {
            let own = (u64::from(visitors) * weight_of(id) / weights) as u32;
            visitors -= own;
            weights -= weight_of(id);
            let seed = options.seed.wrapping_add(nth);
            sales.push(Scenario { seed, ..scenario(settings.clone(), own, start, options) });
        }
        let tour = Tour::new(&id, pool, sales).map_err(|fault| faults_in(&file.path, fault))?;
        Ok(Self::Pool(Tour { seed: options.seed, ..tour }.into(), events.into_keys().collect()))
    }

    pub fn events(&self) -> &[Scenario] {
        match self {
            Self::Event(event) => std::slice::from_ref(event),
            Self::Pool(tour, _) => &tour.events,
        }
    }

    /// The rate, the cap and the pacing of the whole sale.
    pub fn limits(&self) -> (u32, Option<u32>, Option<Pacing>) {
        match self {
            Self::Event(event) => {
                let Settings { max_active, pacing, .. } = event.settings;
                (event.settings.rate(), max_active, pacing)
            }
            Self::Pool(tour, _) => {
                let limits = tour.pool.limits;
                (limits.rate_per_minute, limits.max_active, limits.pacing)
            }
        }
    }

    pub fn is_paced(&self) -> bool {
        self.limits().2.is_some()
    }

    /// Returns the same sale with pacing if it has none, or else without.
    pub fn the_other_way(&self) -> Self {
        let (mut other, pacing) = (self.clone(), (!self.is_paced()).then(Pacing::default));
        match &mut other {
            Self::Event(event) => event.settings.pacing = pacing,
            Self::Pool(tour, _) => {
                (tour.pool.settings.pacing, tour.pool.limits.pacing) = (pacing, pacing)
            }
        }
        other
    }

    /// Plays it, and returns each event's measures. `watch` is given those after each simulated second.
    pub fn play(&self, mut watch: impl FnMut(&[&Measures])) -> (Vec<Measures>, Option<Violation>) {
        match self {
            Self::Event(event) => {
                let (measures, violation) = sim::play_through(event, |so_far| watch(&[so_far]));
                (vec![measures], violation)
            }
            Self::Pool(tour, _) => sim::play_tour(tour, watch),
        }
    }
}

/// `start` is the time in the schedule that becomes the start of the rehearsal.
fn scenario(
    mut settings: Settings,
    visitors: u32,
    start: Option<Instant>,
    options: &Options,
) -> Scenario {
    let times = first_arrival(&settings, options).zip(start);
    move_schedule(&mut settings, times.map(|(_, start)| start));
    let delay = times.map_or(0, |(own, start)| own - start);
    let leavers = (f64::from(visitors) * options.leave).round() as u32;
    let crowd = |size, habit| Crowd {
        arrival: options.arrival,
        stays: options.stay / 2..=options.stay * 3 / 2,
        check_out: options.check_out,
        ..Crowd::new(size, habit, options.within).on_the_page().delayed_by(delay)
    };
    let crowds = vec![
        crowd(visitors - leavers, Habit::Prompt),
        crowd(leavers, Habit::Leaves(0, options.patience)),
    ];
    let page_every = options.page_every;
    Scenario {
        seed: options.seed,
        data_centres: options.data_centres as usize,
        isolates: ISOLATES,
        origin: options.capacity.map(|capacity| SimulatedOrigin { capacity, page_every }),
        abridged: true,
        ..Scenario::new(settings, crowds, options.until)
    }
}

/// The crowd starts to arrive with the pre-queue, or else in time to be in it before the draw.
fn first_arrival(settings: &Settings, options: &Options) -> Option<Instant> {
    let before_draw =
        || settings.opens_at.map(|_| settings.places_fixed_at().earlier_by(options.within));
    settings.joins_start_at().map(|start| start.0).or_else(before_draw)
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

//! Roughly where a set of places lies in the queue, in a few numbers however large the set is.

use serde::{Deserialize, Serialize};

use crate::engine::base::{Place, Places};

/// These take about 500 bytes of a snapshot, and describe 16 blocks of places exactly.
const MAX_CORNERS: usize = 32;

/// A place, and how many of the set there are up to and including it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Corner(u32, u32);

/// Corners in order. Between two of them, and before the first, the set is taken to be spread evenly.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline(Vec<Corner>);

impl Outline {
    /// Starts with an even spread, and keeps adding a corner wherever the outline is furthest from the truth.
    pub fn of(places: &Places) -> Self {
        let Some(last) = places.last() else { return Self::default() };
        let mut stretches =
            vec![Stretch::new(Corner::default(), Corner(last.0, places.len()), places)];
        while stretches.len() < MAX_CORNERS {
            let worst = stretches.iter_mut().max_by_key(|stretch| stretch.error);
            let Some(stretch) = worst.filter(|stretch| stretch.error > 0) else { break };
            let Stretch { start, end, furthest, .. } = *stretch;
            *stretch = Stretch::new(start, furthest, places);
            stretches.push(Stretch::new(furthest, end, places));
        }
        let mut corners = Vec::from_iter(stretches.iter().map(|stretch| stretch.end));
        corners.sort_unstable();
        Self(corners)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Estimates how many of the set there are after `after`, up to and including `last`.
    pub fn between(&self, after: u32, last: u32) -> f64 {
        (self.through(last) - self.through(after)).max(0.0)
    }

    /// Spreads the part up to `last` evenly, as a draw among those numbers does.
    pub fn shuffled_through(&self, last: u32) -> Self {
        let count = self.through(last).round() as u32;
        let shuffled = (!self.is_empty()).then_some(Corner(last, count));
        Self(shuffled.into_iter().chain(self.corners_after(last)).collect())
    }

    /// Leaves out the first `places`, and counts from the next.
    pub fn without_first(&self, places: u32) -> Self {
        let gone = self.through(places).round() as u32;
        let shift = |Corner(place, count)| Corner(place - places, count.saturating_sub(gone));
        Self(self.corners_after(places).map(shift).collect())
    }

    fn corners_after(&self, place: u32) -> impl Iterator<Item = Corner> {
        self.0.iter().copied().filter(move |corner| corner.0 > place)
    }

    fn through(&self, place: u32) -> f64 {
        let before = self.0.iter().copied().rfind(|corner| corner.0 <= place).unwrap_or_default();
        let after = self.corners_after(place).next();
        after.map_or(before.1.into(), |after| interpolate(before, after, place))
    }
}

/// The part of an outline between two corners, and the point in it that is furthest from an even spread.
#[derive(Clone, Copy)]
struct Stretch {
    start: Corner,
    end: Corner,
    furthest: Corner,
    error: u32,
}

impl Stretch {
    fn new(start: Corner, end: Corner, places: &Places) -> Self {
        let inside = places.within(Place(start.0 + 1)..=Place(end.0));
        // The count is furthest off either just before one of the places, or at one.
        let points = inside.iter().zip(start.1..).flat_map(|(Place(place), before)| {
            [Corner(place - 1, before), Corner(place, before + 1)]
        });
        let error =
            |Corner(place, count)| (interpolate(start, end, place) - f64::from(count)).abs();
        let errors = points.map(|point| (error(point), point));
        let (error, furthest) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        Self { start, end, furthest, error: error.round() as u32 }
    }
}

fn interpolate(start: Corner, end: Corner, place: u32) -> f64 {
    let rise = f64::from(end.1) - f64::from(start.1);
    f64::from(start.1) + rise * f64::from(place - start.0) / f64::from(end.0 - start.0)
}

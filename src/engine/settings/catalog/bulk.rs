//! How much space the catalog takes. Every isolate holds all of it, so a change that would not fit is refused.

use std::iter::Sum;
use std::ops::{Add, Sub};

use serde::Serialize;
use serde_json::json;

use crate::engine::base::budget::{CATALOG, CATALOG_JSON, MIB};
use crate::engine::base::json::to_json;
use crate::engine::base::{Code, Problem};
use crate::engine::settings::board_listing::BoardListing;
use crate::engine::settings::event::listing::Event;
use crate::engine::settings::event::wording::Wording;
use crate::engine::settings::pool::PoolListing;
use crate::engine::settings::routes::Pattern;
use crate::engine::settings::team::Team;

/// A setting this short is not counted, so that a full catalog never stops a pause, or a change of a rate or a time.
const SHORT: usize = 32;

/// With its names and its short settings, an event fits in one request, and so can be read and sent back.
const MAX_JSON_EACH: usize = 500 << 10;

/// What it takes to keep one more item in a list, or one more key of the wording, besides its text.
const ITEM: usize = 40;
const KEY: usize = 120;

/// What it takes to keep a key's texts by language, and each of them besides its letters.
const LANGUAGES: usize = 290;
const TEXT: usize = 70;

/// Both are in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bulk {
    json: usize,
    memory: usize,
}

impl Bulk {
    pub fn of_event(Event { settings, given_routes, .. }: &Event) -> Self {
        let given = given_routes.iter().flatten();
        let routes = settings.routes.iter().chain(&settings.bypass.routes).chain(given);
        let wording = settings.page.strings.values().map(|wording| match wording {
            Wording::Always(_) => KEY,
            Wording::ByLanguage(texts) => KEY + LANGUAGES + TEXT * texts.len(),
        });
        let items = settings.allowed_origins.len()
            + settings.bypass.extensions.len()
            + settings.bypass.cidrs.len()
            + settings.turnstile.as_ref().map_or(0, |turnstile| turnstile.hostnames.len());
        let parts = routes.map(Pattern::memory).chain(wording).sum::<usize>() + ITEM * items;
        Self::of_settings(settings) + Self::of_json(given_routes) + Self { json: 0, memory: parts }
    }

    pub fn of_board(board: &BoardListing) -> Self {
        Self::of_settings(&board.settings)
    }

    pub fn of_pool(PoolListing { settings, .. }: &PoolListing) -> Self {
        let memory = settings.routes.iter().map(Pattern::memory).sum();
        Self::of_settings(settings) + Self { json: 0, memory }
    }

    pub fn of_team(team: &Team) -> Self {
        let parts = team.grants().map(|grant| {
            let events = grant.events.iter().flatten().count();
            grant.routes.iter().map(Pattern::memory).sum::<usize>() + ITEM * events
        });
        Self::of_json(team) + Self { json: 0, memory: parts.sum() }
    }

    /// Refuses to put `next` in place of `current` in a catalog of this bulk, if that would not fit. An earlier release
    /// may have stored more than fits, so a change that adds nothing is always allowed.
    pub fn check_change(self, current: Self, next: Self) -> Result<(), Problem> {
        let total = self - current + next;
        let detail = if total.json > CATALOG_JSON.max(self.json) {
            format!("all settings together may take {} MiB", CATALOG_JSON / MIB)
        } else if total.memory > CATALOG.max(self.memory) {
            format!(
                "the routes, lists and wording of all events together may take {} MiB of memory",
                CATALOG / MIB
            )
        } else {
            return Ok(());
        };
        Code::LimitReached.refuse(format!("{detail}; delete events that are over"))
    }

    /// Refuses an event that would grow too large by itself.
    pub fn check_event(current: Self, next: Self) -> Result<(), Problem> {
        if next.json <= MAX_JSON_EACH.max(current.json) {
            return Ok(());
        }
        let kibibytes = MAX_JSON_EACH >> 10;
        Code::LimitReached.refuse(format!("one event's settings may take {kibibytes} KiB"))
    }

    fn of_settings(settings: &impl Serialize) -> Self {
        let settings = json!(settings);
        settings.as_object().into_iter().flatten().map(|(_, value)| Self::of_json(value)).sum()
    }

    fn of_json(value: &impl Serialize) -> Self {
        let json = Some(to_json(value).len()).filter(|length| *length > SHORT).unwrap_or(0);
        Self { json, memory: json }
    }
}

impl Add for Bulk {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { json: self.json + other.json, memory: self.memory + other.memory }
    }
}

impl Sub for Bulk {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        Self { json: self.json - part.json, memory: self.memory - part.memory }
    }
}

impl Sum for Bulk {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

//! An event as the Directory lists it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::order::Order;
use super::settings::Settings;
use crate::engine::base::json::is_default;
use crate::engine::base::{EventId, Generation, Instant, MINUTE, PoolId, Seed, Version};
use crate::engine::settings::pool::{Membership, PoolLimits, PoolListing};
use crate::engine::settings::routes::Pattern;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub id: EventId,
    pub generation: Generation,
    pub version: Version,
    /// The version at which the event was created. A reset does not change it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub made: Version,
    /// For the draw, if there is to be one.
    #[serde(default)]
    pub seed: Seed,
    /// Its routes before a limited operator changed them, if one has.
    #[serde(default, rename = "givenRoutes", skip_serializing_if = "Option::is_none")]
    pub given_routes: Option<Vec<Pattern>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub membership: Option<Box<Membership>>,
    /// The settings that are in force. In a pool, they differ from [`Self::own_settings`].
    pub settings: Settings,
}

impl Event {
    /// Makes an event that is not stored, on which settings can be tried out.
    pub fn blank(id: EventId, now: Instant) -> Self {
        let (version, made, seed, given_routes, membership, settings) = Default::default();
        Self {
            id,
            generation: Generation(now.0),
            version,
            made,
            seed,
            given_routes,
            membership,
            settings,
        }
    }

    /// Returns the settings as an operator has given them.
    pub fn own_settings(&self) -> Cow<'_, Settings> {
        match &self.membership {
            Some(membership) => Cow::Owned(membership.own_settings(&self.settings)),
            None => Cow::Borrowed(&self.settings),
        }
    }

    /// Returns the event with these settings of its own, in this pool or in none.
    pub fn with_settings(&self, mut settings: Settings, pool: Option<&PoolListing>) -> Self {
        let membership = pool.map(|pool| Box::new(pool.take_in(&mut settings)));
        let (id, given_routes) = (self.id.clone(), self.given_routes.clone());
        Self { id, given_routes, membership, settings, ..*self }
    }

    /// What visitors know it by, beside other events.
    pub fn name(&self) -> &str {
        self.settings.title.as_deref().filter(|title| !title.is_empty()).unwrap_or(self.id.as_str())
    }

    pub fn pool(&self) -> Option<(&PoolId, PoolLimits)> {
        Some((self.settings.pool.as_ref()?, self.membership.as_ref()?.limits))
    }

    /// Whether some URL is a page of both events' own. In one pool, that makes them lanes.
    pub fn shares_a_page_with(&self, other: &Self) -> bool {
        self.own_routes().iter().any(|own| other.own_routes().iter().any(|it| own.overlaps(it)))
    }

    /// Returns its routes, without those of its pool.
    pub fn own_routes(&self) -> &[Pattern] {
        let routes = &self.settings.routes;
        self.membership.as_ref().and_then(|pool| routes.get(..pool.own_routes)).unwrap_or(routes)
    }

    /// Returns the routes that an unlimited operator last set. A limited token has to stay within them.
    pub fn given_routes(&self) -> &[Pattern] {
        self.given_routes.as_deref().unwrap_or(self.own_routes())
    }

    /// Whether `next` might reorder people, which only the Room can tell for sure: it changes the kind of
    /// order, or puts off a draw that may have been made by the time the Room hears of it.
    pub fn may_be_reordered_by(&self, next: &Settings, now: Instant) -> bool {
        let draw_at = self.settings.places_fixed_at();
        let is_draw_near = self.settings.order == Order::Draw && draw_at <= now + MINUTE;
        self.settings.reordered_by(next).is_some()
            || (is_draw_near && next.places_fixed_at() > draw_at.max(now))
    }

    /// The event as the admin API shows it.
    pub fn view(&self) -> Value {
        let mut view = self.own_settings().view();
        view["id"] = json!(self.id);
        view
    }
}

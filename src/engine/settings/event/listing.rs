//! An event as the Directory lists it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::order::Order;
use super::settings::Settings;
use crate::engine::base::json::is_default;
use crate::engine::base::{EventId, Generation, Instant, MINUTE, Seed, Version};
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
    pub settings: Settings,
}

impl Event {
    /// Returns the routes that an unlimited operator last set. A limited token has to stay within them.
    pub fn given_routes(&self) -> &[Pattern] {
        self.given_routes.as_ref().unwrap_or(&self.settings.routes)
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
        let mut view = self.settings.view();
        view["id"] = json!(self.id);
        view
    }
}

//! A pool's settings, and what they mean for each of its events.
//!
//! The Directory works a pool's switch, stock and routes into the settings of its events. So the edge and the Rooms read
//! those as they read any event's, and only the rate, the cap and pacing need the Pool object.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::change::Change;
use super::document;
use super::event::pacing::Pacing;
use super::event::settings::{
    MAX_APPLIED_CHARACTERS, RATE, Settings, check_new_routes, usual_burst,
};
use super::event::site::SecretSection;
use super::event::state::State;
use super::limits::{COUNT, MAX_TITLE_CHARACTERS, at_most, require, short, strong, within};
use super::routes::Pattern;
use crate::engine::base::{Code, PoolId, Problem, Version, all_of};

/// Each of them is a route of every event in the pool.
const MAX_SHARED_ROUTES: usize = 20;

/// A pool's settings. An unknown field is refused.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct PoolSettings {
    /// The pool's name, as plain text. It appears on the page where a visitor chooses a queue.
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_TITLE_CHARACTERS)))]
    pub title: Option<String>,
    /// The URL patterns that the pool's events share, such as the checkout. A session of any of those events can
    /// use them.
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_SHARED_ROUTES)))]
    pub routes: Vec<Pattern>,
    /// How many sessions may start each minute, across all of the pool's events. It is required.
    #[cfg_attr(feature = "schema", schemars(extend("range" = RATE)))]
    rate_per_minute: Option<u32>,
    /// How many visitors may be admitted at once after a time with few arrivals. The default is the number that the
    /// rate allows in 3 seconds, and at least 5. With a lower value, fewer visitors may get in than the rate allows.
    #[cfg_attr(feature = "schema", schemars(extend("range" = COUNT)))]
    burst: Option<u32>,
    /// The cap: how many sessions may be live at once, across all of the pool's events. By default the pool has no
    /// cap.
    #[cfg_attr(feature = "schema", schemars(extend("range" = COUNT)))]
    pub max_active: Option<u32>,
    /// Lowers the rate automatically while your origin is slow or failing. Set it to `{}` to turn
    /// [pacing](sales.md#pacing) on with its defaults.
    pub pacing: Option<Pacing>,
    /// With `open`, each event follows its own `state`. Any other value applies to every event in the pool, except
    /// that a closed event stays closed while the pool is `paused`.
    pub state: State,
    /// How many items are left, if the events sell the same items. Each event uses the lower of this number and its
    /// own `stock`.
    #[cfg_attr(feature = "schema", schemars(extend("range" = 0..=u32::MAX)))]
    pub stock: Option<u32>,
    /// A bearer token with which your shop can set the pool's stock and read its stats.
    pub origin_access: Option<SecretSection>,
    /// The [`anteroom apply`](../guides/settings-in-git.md) command records here what it last sent. Do not change
    /// it.
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_APPLIED_CHARACTERS)))]
    pub applied: Option<String>,
}

/// A pool as the Directory lists it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoolListing {
    pub id: PoolId,
    pub version: Version,
    pub limits: PoolLimits,
    pub settings: PoolSettings,
}

/// The settings that the Pool object keeps to. Each report from a Room brings them too, so that no Room
/// is granted anything under older limits than it has itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PoolLimits {
    /// The version at which any of them last changed.
    pub version: Version,
    pub rate_per_minute: u32,
    pub burst: u32,
    pub max_active: Option<u32>,
    pub pacing: Option<Pacing>,
}

/// What an event in a pool keeps beside the settings that are in force: the pool's limits, and its own values of the
/// settings in which the pool has a say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Membership {
    pub limits: PoolLimits,
    /// How many of its routes are its own. The pool's come after those.
    pub own_routes: usize,
    rate_per_minute: Option<u32>,
    burst: Option<u32>,
    state: State,
    stock: Option<u32>,
}

impl PoolSettings {
    fn merged(base: Value, patch: &Value) -> Result<Self, Problem> {
        document::merged(base, patch, |pool: &Self, _| {
            all_of([
                check_new_routes(patch),
                require(pool.rate_per_minute.is_some(), "ratePerMinute", "is required"),
                within("ratePerMinute", pool.rate_per_minute, RATE),
                within("burst", pool.burst, COUNT),
                within("maxActive", pool.max_active, COUNT),
                short("title", pool.title.as_ref(), MAX_TITLE_CHARACTERS),
                short("applied", pool.applied.as_ref(), MAX_APPLIED_CHARACTERS),
                at_most("routes", pool.routes.len(), MAX_SHARED_ROUTES, "routes"),
                pool.pacing.iter().try_for_each(Pacing::check),
                pool.origin_access
                    .iter()
                    .try_for_each(|own| strong("originAccess.secret", &own.secret)),
            ])
        })
    }

    fn limits(&self, version: Version) -> PoolLimits {
        let rate_per_minute = self.rate_per_minute.unwrap_or(0);
        let burst = self.burst.unwrap_or(usual_burst(rate_per_minute));
        PoolLimits {
            version,
            rate_per_minute,
            burst,
            max_active: self.max_active,
            pacing: self.pacing,
        }
    }
}

impl PoolListing {
    /// What the pool would be after `change`: `None` if it is deleted.
    pub fn plan(
        current: Option<&Self>,
        id: &PoolId,
        change: Change,
        version: Version,
    ) -> Result<Option<Self>, Problem> {
        let known = current.ok_or_else(Problem::unknown_pool);
        let before = json!(current.map(|pool| &pool.settings));
        let settings = match change.without_id(id)? {
            Change::Put(next) => {
                PoolSettings::merged(document::kept_secrets(&before, &next), &next)?
            }
            Change::Patch(patch) => known.and_then(|_| PoolSettings::merged(before, &patch))?,
            Change::Reset => return Code::InvalidRequest.refuse("a pool cannot be reset"),
            Change::Delete => return known.map(|_| None),
        };
        let unchanged =
            current.map(|pool| pool.limits).filter(|old| *old == settings.limits(old.version));
        let limits = unchanged.unwrap_or(settings.limits(version));
        Ok(Some(Self { id: id.clone(), version, limits, settings }))
    }

    /// The pool as the admin API shows it.
    pub fn view(&self) -> Value {
        let mut view = document::without_secrets(json!(self.settings));
        view["id"] = json!(self.id);
        view
    }

    /// Turns an event's own settings into those that are in force in this pool.
    pub fn take_in(&self, event: &mut Settings) -> Membership {
        let Self { limits, settings: pool, .. } = self;
        let Settings { rate_per_minute, burst, state, stock, .. } = *event;
        let own_routes = event.routes.len();
        event.routes.extend(pool.routes.iter().cloned());
        event.pacing = pool.pacing;
        event.stock = stock.into_iter().chain(pool.stock).min();
        event.state = match (pool.state, state) {
            (State::Open, _) | (State::Paused, State::Closed) => state,
            _ => pool.state,
        };
        if rate_per_minute.is_none() {
            event.rate_per_minute = Some(limits.rate_per_minute);
            event.burst = burst.or(Some(limits.burst));
        }
        Membership { limits: *limits, own_routes, rate_per_minute, burst, state, stock }
    }
}

impl Membership {
    /// Undoes [`PoolListing::take_in`].
    pub(super) fn own_settings(&self, in_force: &Settings) -> Settings {
        let Self { limits: _, own_routes, rate_per_minute, burst, state, stock } = *self;
        let mut own = in_force.clone();
        own.routes.truncate(own_routes);
        (own.rate_per_minute, own.burst, own.pacing) = (rate_per_minute, burst, None);
        (own.state, own.stock) = (state, stock);
        own
    }
}

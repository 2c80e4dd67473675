//! What monitoring needs of an event besides its counts, to tell a fault from a queue that is meant to stand still.

use serde::{Deserialize, Serialize};

use crate::engine::base::Millis;
use crate::engine::protocol::room::snapshot::Snapshot;
use crate::engine::settings::{Closure, Phase, PoolSettings, Settings, State};

/// The Room reports these itself, so they are as fresh as its counts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Conditions {
    pub state: SaleState,
    pub max_active: Option<u32>,
    pub stock: Option<u32>,
    /// What someone who joined now would be told, if that is known.
    pub expected_wait: Option<Millis>,
    pub has_webhook: bool,
}

/// The operator's switch, the schedule and the stock, in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SaleState {
    Open,
    Paused,
    SoldOut,
    Closed,
    Off,
    Scheduled,
    PreQueue,
}

impl Conditions {
    pub fn of(settings: &Settings, snapshot: &Snapshot) -> Self {
        let state = match snapshot.phase {
            _ if settings.state == State::Off => SaleState::Off,
            Phase::Scheduled => SaleState::Scheduled,
            Phase::Early => SaleState::PreQueue,
            Phase::Open => SaleState::Open,
            Phase::Paused if settings.state == State::Paused => SaleState::Paused,
            Phase::Paused | Phase::Closed(Closure::SoldOut) => SaleState::SoldOut,
            Phase::Closed(Closure::Ended) => SaleState::Closed,
        };
        Self {
            state,
            max_active: settings.max_active,
            stock: settings.stock,
            expected_wait: snapshot.newcomers_eta(),
            has_webhook: settings.webhook.is_some(),
        }
    }
}

impl SaleState {
    pub const OF_EVENTS: &[Self] = &[
        Self::Open,
        Self::Paused,
        Self::SoldOut,
        Self::Closed,
        Self::Off,
        Self::Scheduled,
        Self::PreQueue,
    ];

    /// A pool has no schedule.
    pub const OF_POOLS: &[Self] =
        &[Self::Open, Self::Paused, Self::SoldOut, Self::Closed, Self::Off];

    pub fn of_pool(pool: &PoolSettings) -> Self {
        match pool.state {
            State::Open if pool.stock == Some(0) => Self::SoldOut,
            State::Open => Self::Open,
            State::Paused => Self::Paused,
            State::Closed => Self::Closed,
            State::Off => Self::Off,
        }
    }

    /// Dashboards and alerts match on these names, so they never change.
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Paused => "paused",
            Self::SoldOut => "sold_out",
            Self::Closed => "closed",
            Self::Off => "off",
            Self::Scheduled => "scheduled",
            Self::PreQueue => "prequeue",
        }
    }
}

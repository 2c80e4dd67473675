//! Whether an event is letting people in: the state that an operator sets, and the phase that follows
//! from it, the schedule and the stock.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum State {
    #[default]
    Open,
    Paused,
    Closed,
    /// The gate forwards everyone. The queue itself runs as if open.
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum OnSoldOut {
    Close,
    Pause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    /// Too early to join.
    Scheduled,
    /// Joins are taken, and the opening is still to come.
    Early,
    Open,
    Paused,
    Closed(Closure),
}

impl Phase {
    pub fn takes_joins(self) -> bool {
        !matches!(self, Self::Scheduled | Self::Closed(_))
    }
}

/// Why the event has stopped admitting visitors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Closure {
    Ended,
    SoldOut,
}

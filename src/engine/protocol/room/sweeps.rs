//! The networks with the most tickets, and those that an operator has swept.

use serde::{Deserialize, Serialize};

use crate::engine::base::{Network, Timestamp};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SweepAction {
    /// Answered with a [`NetworkList`].
    List,
    /// This and the next two are answered with a [`SweepView`]. `Try` is a dry run, and changes nothing.
    Try(Network),
    Start(Network),
    Lift(u32),
}

impl SweepAction {
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::List | Self::Try(_))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NetworkList {
    pub networks: Vec<NetworkView>,
    pub sweeps: Vec<SweepView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct NetworkView {
    pub network: String,
    /// Tickets that were counted.
    pub joined: u32,
    /// An upper bound on the number of tickets that the network has taken.
    pub at_most: u32,
    pub swept: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SweepView {
    /// Null in a dry run, as `time` is.
    pub id: Option<u32>,
    pub time: Option<Timestamp>,
    pub network: String,
    /// An upper bound on the number of waiting tickets that the sweep ends.
    pub tickets: u32,
}

//! What the edge and the relays have seen, carried to the Room on calls that they make anyway.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::latency::Latency;
use super::origin_news::{OriginCounts, OriginSample};
use crate::engine::base::json::is_default;
use crate::engine::protocol::room::walk_ins::WalkIns;

/// Counts of refusals, by the name of their code.
pub type Refusals = BTreeMap<String, u64>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Telemetry {
    pub refusals: Refusals,
    /// Room calls, as relays time them.
    pub latency: Latency,
    /// Calls that reached a relay: batches from the edge, and connections.
    #[serde(skip_serializing_if = "is_default")]
    pub relay_calls: u64,
    /// How many held connections each relay has, by the relay's random id.
    pub held: BTreeMap<u32, u32>,
    /// Boxed, because few batches carry any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<Box<GateNews>>,
}

/// What has come of the requests that the gate let through.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct GateNews {
    #[serde(skip_serializing_if = "is_default")]
    pub origin: OriginCounts,
    #[serde(skip_serializing_if = "is_default")]
    pub sample: OriginSample,
    #[serde(skip_serializing_if = "is_default")]
    pub walk_ins: WalkIns,
}

impl Telemetry {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn absorb(&mut self, other: &Self) {
        add_refusals(&mut self.refusals, &other.refusals);
        self.held.extend(&other.held);
        self.latency.absorb(&other.latency);
        self.relay_calls += other.relay_calls;
        if let Some(more) = &other.gate {
            let GateNews { origin, sample, walk_ins } = self.gate_mut();
            origin.absorb(&more.origin);
            sample.absorb(&more.sample);
            walk_ins.absorb(&more.walk_ins);
        }
    }

    pub fn gate_mut(&mut self) -> &mut GateNews {
        self.gate.get_or_insert_default()
    }

    pub fn origin(&self) -> OriginCounts {
        self.gate.as_ref().map(|gate| gate.origin).unwrap_or_default()
    }
}

pub fn add_refusals(total: &mut Refusals, more: &Refusals) {
    for (code, count) in more {
        *total.entry(code.clone()).or_default() += count;
    }
}

//! When an event queues, and whether its rate follows the origin's health.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::engine::base::{Millis, Problem, all_of};
use crate::engine::settings::limits::{COUNT, within};

const SLOW_MS: RangeInclusive<Millis> = 1..=20_000;
const SHARE: RangeInclusive<f64> = 0.0..=1.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Queueing {
    #[default]
    Always,
    /// While traffic is under the limits, everything is forwarded at once.
    AtPeak,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(
    rename_all = "camelCase",
    default,
    expecting = "an object with slowMs, errorShare and minRatePerMinute"
)]
pub struct Pacing {
    /// A response counts as slow if its headers take longer than this to arrive.
    #[cfg_attr(feature = "schema", schemars(extend("range" = SLOW_MS)))]
    pub slow_ms: Millis,
    /// The share of your origin's responses that may fail before pacing lowers the rate. A value of 0.02 means 2%.
    #[cfg_attr(feature = "schema", schemars(extend("range" = SHARE)))]
    pub error_share: f64,
    /// The lowest rate that pacing may set. The default is a hundredth of `ratePerMinute`. Pacing never sets a rate
    /// above `ratePerMinute`.
    #[cfg_attr(feature = "schema", schemars(extend("range" = COUNT)))]
    min_rate_per_minute: Option<u32>,
}

impl Default for Pacing {
    fn default() -> Self {
        Self { slow_ms: 2_000, error_share: 0.02, min_rate_per_minute: None }
    }
}

impl Pacing {
    /// Returns the lowest rate that pacing may set: `minRatePerMinute`, or by default a hundredth of `ceiling`.
    pub fn least_rate(self, ceiling: u32) -> u32 {
        self.min_rate_per_minute.unwrap_or(ceiling.div_ceil(100)).min(ceiling)
    }

    pub(in crate::engine::settings) fn check(&self) -> Result<(), Problem> {
        all_of([
            within("pacing.slowMs", self.slow_ms, SLOW_MS),
            within("pacing.errorShare", self.error_share, SHARE),
            within("pacing.minRatePerMinute", self.min_rate_per_minute, COUNT),
        ])
    }
}

//! The part of the world that a deployment's objects may not leave.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::engine::base::{Code, Problem};

/// One name gives a different object in each of these, so data that is stored in one cannot be seen from another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Jurisdiction {
    #[default]
    Anywhere,
    Eu,
    Us,
    Fedramp,
    FedrampHigh,
}

const NAMES: [(Jurisdiction, &str); 4] = [
    (Jurisdiction::Eu, "eu"),
    (Jurisdiction::Us, "us"),
    (Jurisdiction::Fedramp, "fedramp"),
    (Jurisdiction::FedrampHigh, "fedramp-high"),
];

impl Jurisdiction {
    /// Cloudflare's name for it, unless it is no limit.
    pub fn name(self) -> Option<&'static str> {
        NAMES.into_iter().find_map(|(known, name)| (known == self).then_some(name))
    }

    /// Refuses to work in this jurisdiction if the deployment's data is in another, where it would seem to be gone.
    pub fn check_holds(self, data_is_in: Self) -> Result<(), Problem> {
        if self == data_is_in {
            return Ok(());
        }
        let [now, before] = [self, data_is_in].map(|either| either.name().unwrap_or("unset"));
        Code::Misconfigured.refuse(format!(
            "JURISDICTION is {now}, but it was {before} when this deployment's data was stored. Nothing is lost: \
             change it back. Objects cannot move, so another jurisdiction needs a Worker with a new name"
        ))
    }
}

impl FromStr for Jurisdiction {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let found = NAMES.into_iter().find(|(_, name)| name.eq_ignore_ascii_case(text));
        found.map(|(jurisdiction, _)| jurisdiction).ok_or_else(|| {
            let names = NAMES.map(|(_, name)| name).join(", ");
            Code::Misconfigured.because(format!("JURISDICTION must be one of {names}"))
        })
    }
}

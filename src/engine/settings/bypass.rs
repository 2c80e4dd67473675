//! Which requests to guarded routes need no token.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use super::limits::at_most;
use super::routes::Pattern;
use crate::engine::base::problem::Problem;

pub(super) const MAX_ROUTES: usize = 200;

const MAX_CIDRS: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    rename_all = "camelCase",
    default,
    expecting = "an object with routes, cidrs and verifiedBots"
)]
pub struct Bypass {
    pub routes: Vec<Pattern>,
    pub cidrs: Vec<Cidr>,
    pub verified_bots: bool,
}

impl Bypass {
    pub(super) fn check(&self) -> Result<(), Problem> {
        at_most("bypass.routes", self.routes.len(), MAX_ROUTES, "routes")?;
        at_most("bypass.cidrs", self.cidrs.len(), MAX_CIDRS, "ranges")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Cidr(pub IpNet);

impl TryFrom<String> for Cidr {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let network =
            text.trim().parse().or_else(|_| text.trim().parse::<IpAddr>().map(IpNet::from));
        network
            .map(Self)
            .map_err(|_| format!("{text:?} is not an address or a range like 192.0.2.0/24"))
    }
}

impl From<Cidr> for String {
    fn from(cidr: Cidr) -> Self {
        cidr.0.to_string()
    }
}

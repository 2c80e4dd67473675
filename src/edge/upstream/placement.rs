//! Where the objects are to live, as the variables `LOCATION_HINT` and `JURISDICTION` say.

use crate::edge::secrets::variable;
use crate::engine::base::{Code, Problem};
use crate::engine::protocol::Jurisdiction;
use crate::host::Host;

/// Cloudflare's names for the parts of the world.
const REGIONS: [&str; 11] =
    ["wnam", "enam", "sam", "weur", "eeur", "apac", "apac-ne", "apac-se", "oc", "afr", "me"];

#[derive(Clone, Copy)]
pub struct Placement {
    pub region: Option<&'static str>,
    pub jurisdiction: Jurisdiction,
}

impl Placement {
    /// Reads both variables. An object stays where it was made, so a mistyped value is refused and not ignored.
    pub fn read(host: &dyn Host) -> Result<Self, Problem> {
        let region = variable(host, "LOCATION_HINT").map(|hint| region(&hint)).transpose()?;
        let jurisdiction = variable(host, "JURISDICTION").map(|name| name.parse()).transpose()?;
        Ok(Self { region, jurisdiction: jurisdiction.unwrap_or_default() })
    }
}

fn region(hint: &str) -> Result<&'static str, Problem> {
    REGIONS.into_iter().find(|region| region.eq_ignore_ascii_case(hint)).ok_or_else(|| {
        Code::Misconfigured.because(format!("LOCATION_HINT must be one of {}", REGIONS.join(", ")))
    })
}

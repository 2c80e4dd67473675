//! The host that is for staff alone, if there is one, and the site that shoppers use instead.

use super::request::Request;
use crate::engine::base::urls::{bare_origin, host_name, is_host, split_site};
use crate::engine::base::{Code, Problem};

pub struct Hosts {
    admin: Option<String>,
    /// Where the Worker serves shoppers: a scheme, a host and perhaps a port.
    pub shop: Option<String>,
}

impl Hosts {
    /// Reads the variables `ADMIN_HOST` and `SHOP_URL`. Either may be written as a host or as a URL with no path.
    pub fn new(admin: Option<String>, shop: Option<String>) -> Result<Self, Problem> {
        let site = |name: &str, text: String| {
            let url = if is_host(&text) { format!("https://{text}") } else { text };
            bare_origin(&url).ok_or_else(|| {
                Code::Misconfigured.because(format!("{name} must name one host, with no path"))
            })
        };
        let admin =
            admin.map(|text| site("ADMIN_HOST", text)).transpose()?.map(|site| host_of(&site));
        let shop = shop.map(|text| site("SHOP_URL", text)).transpose()?;
        if admin.is_some() && admin == shop.as_deref().map(host_of) {
            return Code::Misconfigured
                .refuse("ADMIN_HOST must be a host of its own, and not that of SHOP_URL");
        }
        Ok(Self { admin, shop })
    }

    pub fn has_admin_host(&self) -> bool {
        self.admin.is_some()
    }

    /// Whether a request has come to `ADMIN_HOST`. No header of a proxy's can make it so.
    pub fn is_for_staff(&self, request: &Request) -> bool {
        self.admin.as_ref().is_some_and(|admin| *admin == host_of(request.own_site()))
    }
}

fn host_of(url: &str) -> String {
    host_name(split_site(url).0.rsplit('/').next().unwrap_or_default())
}

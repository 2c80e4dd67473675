//! The requests of a sale that the simulator does not play: the waiting page's files, and the site's own pages. A Worker on
//! `/*` is billed for each.

use super::options::Options;
use crate::engine::settings::Settings;
use crate::sim::Second;

#[derive(Default)]
pub struct PageLoads {
    /// The site's pages that admitted visitors load.
    pub pages: u64,
    /// Those pages, their assets, and the waiting page's files.
    pub requests: u64,
}

impl PageLoads {
    /// Works them out for the visitors who get the waiting page, or go in, during these seconds.
    pub fn during(seconds: &[Second], settings: &Settings, options: &Options) -> Self {
        if !options.page_loads {
            return Self::default();
        }
        let total = |of: fn(&Second) -> u32| seconds.iter().map(of).map(f64::from).sum::<f64>();
        // The first page is the reload on admission.
        let pages_in_a_stay = 1.0 + options.stay as f64 / options.page_every as f64;
        let pages = total(|second| second.starts) * pages_in_a_stay;
        let files = total(|second| second.first_pages) * f64::from(for_waiting_page(settings));
        let requests = files + pages * for_each_page(settings.add_script, options);
        Self { pages: pages.round() as u64, requests: requests.round() as u64 }
    }
}

/// Counts the requests for one of the site's pages. On a page that has `shop.js`, that calls `keepalive` as it loads.
pub fn for_each_page(has_script: bool, options: &Options) -> f64 {
    1.0 + options.assets + f64::from(has_script)
}

/// Counts what a browser asks for once, besides the waiting page itself, which is the join.
fn for_waiting_page(settings: &Settings) -> u32 {
    let script = 1;
    // The built-in page has its styles inside it.
    let styles = settings.page.template.is_some();
    let logo = settings.page.logo_url.as_ref().is_some_and(|url| url.starts_with('/'));
    // The page that asks for a code, or has a challenge, is followed by the page with the place.
    let second_page = settings.needs_code() || settings.turnstile.is_some();
    script + u32::from(styles) + u32::from(logo) + u32::from(second_page)
}

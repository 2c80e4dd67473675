//! The edge's rules, one claim to a test. Most run the real edge and objects together, on the host in `tests/host`.

#[path = "../host/mod.rs"]
mod host;
mod steps;
#[path = "../engine/support/mod.rs"]
#[allow(dead_code, reason = "the engine's tests use the rest of it")]
mod support;

mod admin {
    mod admit_requests;
    mod code_lists;
    mod former_code_lists;
    mod large_boards;
    mod large_code_lists;
    mod routes;
}
mod admission {
    mod checkout;
    mod full_cap;
    mod leavers;
    mod reopening;
    mod sessions;
    mod turns;
}
mod defences {
    mod copies;
    mod one_browser;
    mod sweeps;
}
mod desk {
    mod lookups;
    mod moves;
}
mod faults {
    mod deploys;
    mod directory;
    mod reads;
    mod stranger;
    pub mod strangers;
}
mod gate {
    mod apps;
    mod bounces;
    mod caching;
    mod door;
    mod first_visit;
    mod guards;
    mod keepalive;
    mod orders;
    mod origin;
    mod paths;
    mod releases;
    mod shop_script;
    mod spellings;
    mod stamps;
    mod unqueued;
}
mod http {
    mod addresses;
    mod bodies;
    mod cookies;
    mod requesters;
}
mod limits {
    mod audit;
    mod caches;
    mod code_checks;
    mod contacts;
    mod reports;
    mod residents;
    mod streams;
}
mod network {
    mod cold;
    mod load;
    mod tokens;
}
mod pools {
    mod checkout;
    mod features;
    mod lanes;
    mod limits;
    mod settings;
}
mod season {
    mod handover;
    mod in_force;
    mod pacing;
    mod peak;
}
mod staff {
    mod code_files;
    mod edits;
    mod erasure;
    mod jurisdiction;
    mod metrics;
    mod readiness;
    mod single_sign_on;
}
mod visitor {
    mod codes;
    mod joining;
    mod languages;
    mod members;
    mod pages;
    mod polls;
    mod stories;
}
mod webhooks {
    mod delivery;
    mod events;
    mod overlapping_looks;
    mod reminders;
    mod secrets;
    mod switching_off;
}

use std::rc::Rc;

use anteroom::edge::http::Request;

use self::host::Sent;

/// A request as the edge's own functions read it, for the tests that need no site.
fn request(method: &str, url: &str, headers: &[(&str, &str)]) -> Request {
    let headers = headers.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    Request::new(Rc::new(Sent { headers, ..Sent::new(method, url) }))
}

fn get(url: &str, headers: &[(&str, &str)]) -> Request {
    request("GET", url, headers)
}

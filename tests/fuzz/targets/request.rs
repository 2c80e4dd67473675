//! A whole request, sent to the real edge and objects on the host in memory.

#![no_main]

#[path = "../../host/mod.rs"]
mod host;
#[path = "../../edge/faults/stranger.rs"]
mod stranger;

thread_local! {
    static SITE: host::Site = stranger::site();
}

libfuzzer_sys::fuzz_target!(|text: &str| SITE.with(|site| stranger::send_as_stranger(site, text)));

//! A whole request, put through everything at the edge that reads one.

#![no_main]
#![allow(dead_code, reason = "the engine's tests use the rest of these files")]

#[path = "../../engine/support/keys.rs"]
mod keys;
#[path = "../../engine/support/request.rs"]
mod request;
#[path = "../../engine/support/stranger.rs"]
mod stranger;

libfuzzer_sys::fuzz_target!(|text: &str| stranger::read_as_the_edge_does(text));

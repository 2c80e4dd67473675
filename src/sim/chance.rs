//! Random choices that a seed makes the same on every machine.
//!
//! `Rng::usize` and `Rng::shuffle` depend on the width of a pointer. With them, a seed would play one sale in the native
//! tests and another in Wasm.

use fastrand::Rng;

pub fn index_below(length: usize, rng: &mut Rng) -> usize {
    rng.u64(..length as u64) as usize
}

pub fn shuffle<T>(items: &mut [T], rng: &mut Rng) {
    for last in 1..items.len() {
        items.swap(last, index_below(last + 1, rng));
    }
}

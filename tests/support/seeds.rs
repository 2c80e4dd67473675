//! Plays many seeds of a random test. `SEEDS=50000` plays more than usual, and `SEED=n` says where to start. Without
//! `SEEDS`, it plays that one alone.

use std::ops::Range;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// A sale takes well under a second, so one that takes this long is in a loop.
pub const STUCK_AFTER: Duration = Duration::from_secs(300);

/// The seeds that the environment asks for, or else the first `usual`.
pub fn chosen(usual: u64) -> Range<u64> {
    let variable = |name| {
        let value = std::env::var(name).ok()?;
        Some(value.parse::<u64>().unwrap_or_else(|_| panic!("{name} must be a number")))
    };
    let first = variable("SEED").unwrap_or(0);
    first..first + variable("SEEDS").unwrap_or(if variable("SEED").is_some() { 1 } else { usual })
}

/// Plays the seeds on every core, and returns their faults.
pub fn faults_of(
    seeds: Vec<u64>,
    fault_of: fn(u64) -> Option<String>,
    patience: Duration,
) -> Vec<String> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let start = |core| {
        let (sender, results) = mpsc::channel();
        let share: Vec<_> = seeds.iter().copied().skip(core).step_by(cores).collect();
        thread::spawn(move || share.into_iter().try_for_each(|seed| sender.send(fault_of(seed))));
        results
    };
    let (results, mut faults) = (Vec::from_iter((0..cores).map(start)), Vec::new());
    for (seed, results) in seeds.iter().zip(results.iter().cycle()) {
        match results.recv_timeout(patience) {
            Ok(fault) => faults.extend(fault),
            Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {
                faults.push(format!("seed {seed} never ended"));
                break;
            }
        }
    }
    faults
}

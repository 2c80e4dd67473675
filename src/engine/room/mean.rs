//! An average that follows a changing value.

use serde::{Deserialize, Serialize};

/// A plain mean until it has `window` samples, and a moving one after.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Mean {
    pub value: f64,
    pub samples: u32,
}

impl Mean {
    pub fn add(&mut self, sample: f64, window: u32) {
        self.samples = (self.samples + 1).min(window);
        self.value += (sample - self.value) / f64::from(self.samples);
    }
}

//! What is to happen, in order of time and then of scheduling.

use std::collections::{BTreeMap, VecDeque};

use crate::engine::time::Instant;

pub struct Agenda<T>(BTreeMap<Instant, VecDeque<T>>);

impl<T> Default for Agenda<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Agenda<T> {
    pub fn push(&mut self, at: Instant, item: T) {
        self.0.entry(at).or_default().push_back(item);
    }

    pub fn pop(&mut self) -> Option<(Instant, T)> {
        let mut first = self.0.first_entry()?;
        let next = (*first.key(), first.get_mut().pop_front()?);
        if first.get().is_empty() {
            first.remove();
        }
        Some(next)
    }
}

//! Entries that can be found by key, and taken in the order in which they run out.

use std::collections::{BTreeMap, BTreeSet};

pub trait Expiring {
    /// When it is due, in milliseconds on whichever clock its deadlines are kept by.
    fn deadline(&self) -> u64;
}

impl Expiring for u64 {
    fn deadline(&self) -> u64 {
        *self
    }
}

#[derive(Debug)]
pub struct Deadlines<K, V> {
    entries: BTreeMap<K, V>,
    by_deadline: BTreeSet<(u64, K)>,
    changed: BTreeSet<K>,
}

impl<K, V> Default for Deadlines<K, V> {
    fn default() -> Self {
        Self { entries: BTreeMap::new(), by_deadline: BTreeSet::new(), changed: BTreeSet::new() }
    }
}

impl<K: Ord + Clone, V: Expiring> Deadlines<K, V> {
    pub fn len(&self) -> u32 {
        self.entries.len() as u32
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.entries.get(key)
    }

    pub fn last_key(&self) -> Option<&K> {
        self.entries.keys().next_back()
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.remove(&key);
        self.by_deadline.insert((value.deadline(), key.clone()));
        self.changed.insert(key.clone());
        self.entries.insert(key, value);
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let value = self.entries.remove(key)?;
        self.by_deadline.remove(&(value.deadline(), key.clone()));
        self.changed.insert(key.clone());
        Some(value)
    }

    pub fn next_deadline(&self) -> Option<u64> {
        self.by_deadline.first().map(|(deadline, _)| *deadline)
    }

    pub fn pop_due(&mut self, now: u64) -> Option<(K, V)> {
        let (_, key) = self.by_deadline.first().filter(|(deadline, _)| *deadline <= now)?.clone();
        self.remove(&key).map(|value| (key, value))
    }

    /// The keys inserted or removed since the last call.
    pub fn take_changed(&mut self) -> BTreeSet<K> {
        std::mem::take(&mut self.changed)
    }
}

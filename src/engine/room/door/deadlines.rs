//! A map whose entries can also be taken out as they fall due, earliest first.

use std::collections::{BTreeMap, BTreeSet};

/// A deadline is in milliseconds, on whichever clock the owner goes by.
#[derive(Debug)]
pub struct Deadlines<K, V = ()> {
    entries: BTreeMap<K, (u64, V)>,
    by_deadline: BTreeSet<(u64, K)>,
    changed: BTreeSet<K>,
}

impl<K, V> Default for Deadlines<K, V> {
    fn default() -> Self {
        Self { entries: BTreeMap::new(), by_deadline: BTreeSet::new(), changed: BTreeSet::new() }
    }
}

impl<K: Ord + Clone, V: Clone> Deadlines<K, V> {
    pub fn len(&self) -> u32 {
        self.entries.len() as u32
    }

    pub fn get(&self, key: &K) -> Option<(u64, V)> {
        self.entries.get(key).cloned()
    }

    pub fn deadline(&self, key: &K) -> Option<u64> {
        self.entries.get(key).map(|(deadline, _)| *deadline)
    }

    pub fn last_key(&self) -> Option<&K> {
        self.entries.keys().next_back()
    }

    pub fn insert(&mut self, key: K, deadline: u64, value: V) {
        self.remove(&key);
        self.by_deadline.insert((deadline, key.clone()));
        self.changed.insert(key.clone());
        self.entries.insert(key, (deadline, value));
    }

    /// Removes an entry, and returns its deadline.
    pub fn remove(&mut self, key: &K) -> Option<u64> {
        let (deadline, _) = self.entries.remove(key)?;
        self.by_deadline.remove(&(deadline, key.clone()));
        self.changed.insert(key.clone());
        Some(deadline)
    }

    pub fn next_deadline(&self) -> Option<u64> {
        self.by_deadline.first().map(|(deadline, _)| *deadline)
    }

    pub fn first_due(&self, now: u64) -> Option<K> {
        let (deadline, key) = self.by_deadline.first()?;
        (*deadline <= now).then(|| key.clone())
    }

    pub fn pop_due(&mut self, now: u64) -> Option<K> {
        let key = self.first_due(now)?;
        self.remove(&key).map(|_| key)
    }

    /// Returns the keys inserted or removed since the last call.
    pub fn take_changed(&mut self) -> BTreeSet<K> {
        std::mem::take(&mut self.changed)
    }
}

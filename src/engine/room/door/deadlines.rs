//! A map whose entries can also be taken out as they fall due, earliest first.

use std::collections::BTreeSet;

use crate::engine::room::packed_map::PackedMap;

/// Only this many entries are kept in the order of their deadlines, since that order takes more memory than the entries
/// do. Once they have all gone, one pass over the rest finds the next.
const SOONEST: usize = 4_096;

/// A deadline is in milliseconds, on whichever clock the owner goes by.
#[derive(Debug)]
pub struct Deadlines<K, V = ()> {
    entries: PackedMap<K, (u64, V)>,
    /// No other entry is due before any of these. It is empty only if there are no entries.
    soonest: BTreeSet<(u64, K)>,
}

impl<K, V> Default for Deadlines<K, V> {
    fn default() -> Self {
        Self { entries: PackedMap::default(), soonest: BTreeSet::new() }
    }
}

impl<K: Ord + Clone, V: Clone> Deadlines<K, V> {
    pub fn len(&self) -> u32 {
        self.entries.len()
    }

    /// About how many bytes it takes, without anything that its entries point to.
    pub fn memory(&self) -> usize {
        self.entries.memory() + 2 * self.soonest.len() * size_of::<(u64, K)>()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.entries.iter().map(|(key, (_, value))| (key, value))
    }

    pub fn get(&self, key: &K) -> Option<(u64, V)> {
        self.entries.get(key).cloned()
    }

    pub fn deadline(&self, key: &K) -> Option<u64> {
        self.entries.get(key).map(|(deadline, _)| *deadline)
    }

    pub fn last_key(&self) -> Option<&K> {
        self.entries.iter().next_back().map(|(key, _)| key)
    }

    pub fn insert(&mut self, key: K, deadline: u64, value: V) {
        self.remove(&key);
        let has_all = self.soonest.len() == self.len() as usize;
        note_if_soon(&mut self.soonest, has_all, deadline, &key);
        self.entries.insert(key, (deadline, value));
    }

    /// Removes an entry, and returns its deadline.
    pub fn remove(&mut self, key: &K) -> Option<u64> {
        let (deadline, _) = self.entries.remove(key)?;
        self.soonest.remove(&(deadline, key.clone()));
        if self.soonest.is_empty() {
            for (nth, (key, &(deadline, _))) in self.entries.iter().enumerate() {
                note_if_soon(&mut self.soonest, nth < SOONEST, deadline, key);
            }
        }
        Some(deadline)
    }

    pub fn next_deadline(&self) -> Option<u64> {
        self.soonest.first().map(|(deadline, _)| *deadline)
    }

    pub fn first_due(&self, now: u64) -> Option<K> {
        let (deadline, key) = self.soonest.first()?;
        (*deadline <= now).then(|| key.clone())
    }

    pub fn pop_due(&mut self, now: u64) -> Option<K> {
        let key = self.first_due(now)?;
        self.remove(&key).map(|_| key)
    }
}

/// Adds an entry to the soonest, unless one that has been left out may be due before it. With `has_all`, none has been.
fn note_if_soon<K: Ord + Clone>(
    soonest: &mut BTreeSet<(u64, K)>,
    has_all: bool,
    deadline: u64,
    key: &K,
) {
    if has_all || soonest.last().is_some_and(|last| (deadline, key) < (last.0, &last.1)) {
        soonest.insert((deadline, key.clone()));
    }
    if soonest.len() > SOONEST {
        soonest.pop_last();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_fall_due_in_order_though_there_are_more_than_it_keeps_in_order() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut deadlines, mut all) = (Deadlines::default(), BTreeSet::new());
        for inserts_in_ten in [9, 5, 2, 9, 0] {
            for _ in 0..5 * SOONEST {
                if rng.u8(..10) < inserts_in_ten {
                    let (key, deadline) = (rng.u32(..50_000), rng.u64(..1_000));
                    if let Some(earlier) = deadlines.deadline(&key) {
                        all.remove(&(earlier, key));
                    }
                    deadlines.insert(key, deadline, ());
                    all.insert((deadline, key));
                } else {
                    assert_eq!(deadlines.pop_due(u64::MAX), all.pop_first().map(|(_, key)| key));
                }
            }
            assert_eq!(deadlines.len() as usize, all.len());
        }
    }
}

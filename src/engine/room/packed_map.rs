//! An ordered map that takes little more memory than its keys and values do.
//!
//! Places come in rising order, which leaves each node of a `BTreeMap` half empty. Here the entries lie in sorted
//! leaves, and each leaf is only as large as it needs to be.

/// A larger leaf is split. Two neighbours that have half as many between them are joined.
const MAX_LEAF: usize = 256;

/// A leaf grows and shrinks by this many entries.
const SPARE: usize = 8;

#[derive(Debug)]
pub struct PackedMap<K, V> {
    /// These are in order, and none is empty.
    leaves: Vec<Leaf<K, V>>,
    len: u32,
}

/// Keys lie apart from values, so that nothing is lost to padding between the two.
#[derive(Debug)]
struct Leaf<K, V> {
    keys: Vec<K>,
    values: Vec<V>,
}

impl<K, V> Default for PackedMap<K, V> {
    fn default() -> Self {
        Self { leaves: Vec::new(), len: 0 }
    }
}

impl<K: Ord, V> PackedMap<K, V> {
    pub fn len(&self) -> u32 {
        self.len
    }

    /// About how many bytes it takes, without anything that its entries point to.
    pub fn memory(&self) -> usize {
        (self.len as usize + SPARE * self.leaves.len()) * (size_of::<K>() + size_of::<V>())
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&K, &V)> {
        self.leaves.iter().flat_map(|leaf| leaf.keys.iter().zip(&leaf.values))
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        let at = self.leaf_for(key);
        let leaf = self.leaves.get(at)?;
        leaf.values.get(leaf.keys.binary_search(key).ok()?)
    }

    pub fn insert(&mut self, key: K, value: V) {
        if self.leaves.is_empty() {
            self.leaves.push(Leaf { keys: Vec::new(), values: Vec::new() });
        }
        let at = self.leaf_for(&key);
        let leaf = &mut self.leaves[at];
        match leaf.keys.binary_search(&key) {
            Ok(index) => leaf.values[index] = value,
            Err(index) => {
                leaf.fit(1);
                leaf.keys.insert(index, key);
                leaf.values.insert(index, value);
                self.len += 1;
            }
        }
        if leaf.keys.len() > MAX_LEAF {
            let half = MAX_LEAF / 2;
            let upper =
                Leaf { keys: leaf.keys.split_off(half), values: leaf.values.split_off(half) };
            leaf.fit(0);
            self.leaves.insert(at + 1, upper);
        }
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let at = self.leaf_for(key);
        let leaf = self.leaves.get_mut(at)?;
        let index = leaf.keys.binary_search(key).ok()?;
        leaf.keys.remove(index);
        let value = leaf.values.remove(index);
        leaf.fit(0);
        self.len -= 1;
        if leaf.keys.is_empty() {
            self.leaves.remove(at);
        }
        self.join_if_small(at);
        self.join_if_small(at.saturating_sub(1));
        Some(value)
    }

    /// Finds the leaf in which a key is, or would go.
    fn leaf_for(&self, key: &K) -> usize {
        self.leaves.partition_point(|leaf| leaf.keys.first() <= Some(key)).saturating_sub(1)
    }

    /// Joins this leaf and the next, if they are small enough.
    fn join_if_small(&mut self, at: usize) {
        if let Some([leaf, next]) = self.leaves.get_mut(at..at + 2)
            && leaf.keys.len() + next.keys.len() <= MAX_LEAF / 2
        {
            leaf.fit(next.keys.len());
            leaf.keys.append(&mut next.keys);
            leaf.values.append(&mut next.values);
            self.leaves.remove(at + 1);
        }
    }
}

impl<K, V> Leaf<K, V> {
    /// Makes space for this many more entries, and gives back any that is far beyond that.
    fn fit(&mut self, more: usize) {
        fit(&mut self.keys, more);
        fit(&mut self.values, more);
    }
}

fn fit<T>(items: &mut Vec<T>, more: usize) {
    let needed = items.len() + more;
    if items.capacity() < needed {
        items.reserve_exact(more + SPARE);
    } else if items.capacity() > needed + 2 * SPARE {
        items.shrink_to(needed + SPARE);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_agrees_with_a_b_tree_as_it_fills_and_empties() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut packed, mut tree) = (PackedMap::default(), BTreeMap::new());
        for inserts_in_ten in [9, 5, 1, 0, 10] {
            for value in 0..20_000 {
                let key = rng.u32(..2_000);
                if rng.u8(..10) < inserts_in_ten {
                    packed.insert(key, value);
                    tree.insert(key, value);
                } else {
                    assert_eq!(packed.remove(&key), tree.remove(&key));
                }
                assert_eq!(packed.get(&(key + 1)), tree.get(&(key + 1)));
            }
            assert_eq!(packed.len() as usize, tree.len());
            assert!(packed.iter().eq(&tree));
        }
    }

    #[test]
    fn the_few_entries_that_outlive_their_neighbours_are_packed_too() {
        let mut packed = PackedMap::default();
        (0..100_000).for_each(|key| packed.insert(key, key));
        for key in (0..100_000).filter(|key| key % 100 != 0) {
            packed.remove(&key);
        }
        let space: usize = packed.leaves.iter().map(|leaf| leaf.values.capacity()).sum();
        assert!(packed.leaves.len() <= 16 && space < 1_300, "{space}");
    }
}

//! Results that can be worked out again.

use rustc_hash::FxHashMap;
use std::hash::Hash;

/// A full one is emptied.
const MOST_BYTES: usize = 64 << 20;

#[derive(Debug)]
pub struct Memo<K, V>(FxHashMap<K, V>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Eq + Hash, V: Copy> Memo<K, V> {
    #[inline]
    pub fn get(&self, key: &K) -> Option<V> {
        self.0.get(key).copied()
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<(K, V)>()
    }

    pub fn keep(&mut self, key: K, value: V) -> V {
        // A full table would double its size.
        if self.0.len() == self.0.capacity()
            && 2 * self.0.len() * size_of::<(K, V)>() > MOST_BYTES * 7 / 8
        {
            self.0.clear();
        }
        self.0.insert(key, value);
        value
    }
}

//! Values that threads share, each made once.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

/// Keeps the values that were last asked for.
pub struct Memo<K, V> {
    capacity: usize,
    /// The most recent first.
    slots: Mutex<VecDeque<(K, Arc<OnceLock<V>>)>>,
}

impl<K: PartialEq, V: Clone> Memo<K, V> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, slots: Mutex::default() }
    }

    /// Waits if another thread is making the same value, but not for the making of others.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let mut slots = self.slots.lock().expect("nothing panics under this lock");
        let known = slots.iter().position(|(known, _)| *known == key).and_then(|at| slots.remove(at));
        let slot = known.map(|(_, slot)| slot).unwrap_or_default();
        slots.push_front((key, Arc::clone(&slot)));
        let evicted = if slots.len() > self.capacity { slots.pop_back() } else { None };
        drop((slots, evicted));
        slot.get_or_init(make).clone()
    }
}

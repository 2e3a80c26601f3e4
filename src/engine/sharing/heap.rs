//! A binary heap whose items can be found, moved and removed.
//!
//! The table of places is lent to each call, because thousands of small heaps over disjoint items share one.

/// The place of an item that is in no heap.
pub const ABSENT: u32 = u32::MAX;

const SPARE_ENTRIES: usize = 128;

/// Items, which are indices into a table of places, by least key.
#[derive(Debug, Default)]
pub struct Heap {
    entries: Vec<(f64, u32)>,
}

impl Heap {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    pub fn first(&self) -> Option<(f64, u32)> {
        self.entries.first().copied()
    }

    #[inline]
    pub fn least_key(&self) -> f64 {
        self.entries.first().map_or(f64::INFINITY, |entry| entry.0)
    }

    #[inline]
    pub fn key(&self, item: u32, places: &[u32]) -> f64 {
        self.entries[places[item as usize] as usize].0
    }

    /// Adds the item, or changes its key.
    #[inline]
    pub fn set(&mut self, item: u32, key: f64, places: &mut [u32]) {
        match places[item as usize] {
            ABSENT => {
                self.entries.push((key, item));
                self.rise(self.entries.len() - 1, (key, item), places);
            }
            place => self.replace(place as usize, (key, item), places),
        }
    }

    /// Takes out an item that is in this heap, and returns its key.
    #[inline]
    pub fn remove(&mut self, item: u32, places: &mut [u32]) -> f64 {
        let place = std::mem::replace(&mut places[item as usize], ABSENT) as usize;
        let key = self.entries[place].0;
        if let Some(last) = self.entries.pop().filter(|_| place < self.entries.len()) {
            self.replace(place, last, places);
        }
        // Flows wander from group to group, and each would else keep room for the most that it ever had.
        if self.entries.capacity() > 4 * self.entries.len() + SPARE_ENTRIES {
            self.entries.shrink_to(2 * self.entries.len());
        }
        key
    }

    #[inline]
    fn replace(&mut self, place: usize, entry: (f64, u32), places: &mut [u32]) {
        if entry.0 < self.entries[place].0 { self.rise(place, entry, places) } else { self.sink(place, entry, places) }
    }

    #[inline]
    fn rise(&mut self, mut place: usize, entry: (f64, u32), places: &mut [u32]) {
        while place > 0 && entry.0 < self.entries[(place - 1) / 2].0 {
            self.put(place, self.entries[(place - 1) / 2], places);
            place = (place - 1) / 2;
        }
        self.put(place, entry, places);
    }

    #[inline]
    fn sink(&mut self, mut place: usize, entry: (f64, u32), places: &mut [u32]) {
        while let Some(left) = self.entries.get(2 * place + 1) {
            let right_is_less = self.entries.get(2 * place + 2).is_some_and(|right| right.0 < left.0);
            let child = 2 * place + 1 + usize::from(right_is_less);
            if self.entries[child].0 >= entry.0 {
                break;
            }
            self.put(place, self.entries[child], places);
            place = child;
        }
        self.put(place, entry, places);
    }

    #[inline]
    fn put(&mut self, place: usize, entry: (f64, u32), places: &mut [u32]) {
        self.entries[place] = entry;
        places[entry.1 as usize] = place as u32;
    }
}

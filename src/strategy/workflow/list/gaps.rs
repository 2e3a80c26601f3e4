//! The idle stretches of one resource, in a B-tree whose nodes know the longest gap below them.

/// The most entries in a node.
const FANOUT: usize = 32;

/// A gap or, above the leaves, the summary of a subtree.
#[derive(Clone, Debug)]
struct Entry {
    /// The start of a gap; unused in a summary.
    start: f64,
    /// The end of the last gap.
    end: f64,
    longest: f64,
    below: Option<Box<Node>>,
}

#[derive(Clone, Debug, Default)]
struct Node(Vec<Entry>);

/// All time is free at first.
#[derive(Clone, Debug, Default)]
pub(super) struct Gaps {
    /// From here on nothing is booked.
    open: f64,
    /// The root's summary, kept here because most questions end with it.
    last_end: f64,
    longest: f64,
    root: Node,
}

/// The end of a booking. One of no length takes the least time that there is, so that it keeps its place in the order.
#[inline]
pub(super) fn end_of(start: f64, length: f64) -> f64 {
    let end = start + length;
    if end > start { end } else { start.next_up() }
}

impl Gaps {
    /// The first date from `from` on at which `length` seconds are free.
    #[inline]
    pub fn first_fit(&self, from: f64, length: f64) -> f64 {
        if from + length <= self.last_end
            && length <= self.longest
            && let Some(start) = self.root.first_fit(from, length)
        {
            return start;
        }
        if from > self.open { from } else { self.open }
    }

    /// Books a stretch that is free.
    pub fn occupy(&mut self, start: f64, end: f64) {
        if start >= self.open {
            let idle_since = std::mem::replace(&mut self.open, end);
            self.insert(idle_since, start);
        } else if let Some((gap_start, gap_end)) = self.take(end, |gap_start, _| gap_start <= start) {
            self.insert(gap_start, start);
            self.insert(end, gap_end);
        }
    }

    /// Frees a stretch that is booked.
    pub fn vacate(&mut self, start: f64, end: f64) {
        let start = self.take(start, |_, gap_end| gap_end == start).map_or(start, |gap| gap.0);
        if end == self.open {
            self.open = start;
        } else {
            let end = self.take(end, |gap_start, _| gap_start == end).map_or(end, |gap| gap.1);
            self.insert(start, end);
        }
    }

    /// Removes the first gap that ends at `date` or later, if it is `wanted`.
    fn take(&mut self, date: f64, wanted: impl Fn(f64, f64) -> bool) -> Option<(f64, f64)> {
        let gap = self.root.take(date, &wanted)?;
        (self.last_end, self.longest) = self.root.summary();
        Some(gap)
    }

    fn insert(&mut self, start: f64, end: f64) {
        if start < end {
            // Allows for the rounding in `start + length`, which alone decides whether a booking fits.
            let gap = Entry { start, end, longest: end - start + end * f64::EPSILON, below: None };
            (self.last_end, self.longest) = (self.last_end.max(end), self.longest.max(gap.longest));
            if let Some(right) = self.root.insert(gap) {
                self.root = Node(vec![std::mem::take(&mut self.root).into_entry(), right.into_entry()]);
            }
        }
    }
}

impl Node {
    fn summary(&self) -> (f64, f64) {
        let longest =
            self.0.iter().fold(0.0, |longest, entry| if entry.longest > longest { entry.longest } else { longest });
        (self.0.last().map_or(0.0, |entry| entry.end), longest)
    }

    fn into_entry(self) -> Entry {
        let (end, longest) = self.summary();
        Entry { start: 0.0, end, longest, below: Some(Box::new(self)) }
    }

    /// The number of entries that end before `date`. Most questions are about recent time, so it looks from the back.
    #[inline]
    fn before(&self, date: f64) -> usize {
        self.0.iter().rposition(|entry| entry.end < date).map_or(0, |last| last + 1)
    }

    fn first_fit(&self, from: f64, length: f64) -> Option<f64> {
        let mut long_enough = self.0[self.before(from + length)..].iter().filter(|entry| entry.longest >= length);
        long_enough.find_map(|entry| match &entry.below {
            Some(node) => node.first_fit(from, length),
            None => Some(entry.start.max(from)).filter(|&start| end_of(start, length) <= entry.end),
        })
    }

    fn take(&mut self, date: f64, wanted: &impl Fn(f64, f64) -> bool) -> Option<(f64, f64)> {
        let index = self.before(date);
        let entry = self.0.get_mut(index)?;
        let gap = match &mut entry.below {
            Some(node) => node.take(date, wanted)?,
            None => Some((entry.start, entry.end)).filter(|&(start, end)| wanted(start, end))?,
        };
        match entry.below.as_ref().filter(|node| !node.0.is_empty()) {
            Some(node) => (entry.end, entry.longest) = node.summary(),
            None => drop(self.0.remove(index)),
        }
        Some(gap)
    }

    /// Gives the upper half of this node if it had to split.
    fn insert(&mut self, gap: Entry) -> Option<Self> {
        let index = self.before(gap.end);
        let nearest = index.min(self.0.len().saturating_sub(1));
        match self.0.get_mut(nearest) {
            Some(Entry { below: Some(node), end, longest, .. }) => {
                (*end, *longest) = (end.max(gap.end), longest.max(gap.longest));
                let right = node.insert(gap)?;
                (*end, *longest) = node.summary();
                self.0.insert(nearest + 1, right.into_entry());
            }
            _ => self.0.insert(index, gap),
        }
        (self.0.len() >= FANOUT).then(|| Self(self.0.split_off(FANOUT / 2)))
    }
}

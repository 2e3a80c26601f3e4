//! A quantity summed over equal intervals of time, which widen as the run goes on.

/// A series has at most this many intervals, and more than half as many up to its latest date.
const INTERVALS: usize = 512;
/// In seconds. A power of two, like all later widths, so that boundaries are exact and wider intervals nest.
const FIRST_WIDTH: f64 = 1.0 / (1u64 << 40) as f64;

/// Seconds of use, by interval.
#[derive(Clone, Debug)]
pub struct Series {
    width: f64,
    /// Those beyond its end are 0.
    sums: Vec<f64>,
}

impl Default for Series {
    fn default() -> Self {
        Self { width: FIRST_WIDTH, sums: Vec::new() }
    }
}

impl Series {
    /// The width of the intervals of a run that lasts until `date`.
    pub fn width_at(date: f64) -> f64 {
        let mut series = Self::default();
        series.reach(date);
        series.width
    }

    /// All of it.
    pub fn total(&self) -> f64 {
        self.sums.iter().fold(0.0, |total, sum| total + sum)
    }

    /// Its mean rate between two dates of a run that ends at `end`. Within an interval the rate is taken as constant.
    pub fn mean(&self, (from, to): (f64, f64), end: f64) -> f64 {
        let indices = (from / self.width) as usize..self.sums.len().min((to / self.width).ceil() as usize);
        let parts = indices.map(|index| {
            let (start, stop) = (index as f64 * self.width, end.min((index + 1) as f64 * self.width));
            if stop > start { self.sums[index] * (stop.min(to) - start.max(from)) / (stop - start) } else { 0.0 }
        });
        if to > from { parts.fold(0.0, |total, part| total + part) / (to - from) } else { 0.0 }
    }

    /// Adds an amount evenly between two dates.
    pub(super) fn spread(&mut self, (from, to): (f64, f64), amount: f64) {
        if amount <= 0.0 {
            return;
        }
        self.reach(to);
        let last = ((to / self.width).ceil() as usize).clamp(1, INTERVALS) - 1;
        let first = ((from / self.width) as usize).min(last);
        self.sums.resize(self.sums.len().max(last + 1), 0.0);
        if first == last {
            return self.sums[last] += amount;
        }
        let rate = amount / (to - from);
        self.sums[first] += rate * ((first + 1) as f64 * self.width - from);
        self.sums[first + 1..last].iter_mut().for_each(|sum| *sum += rate * self.width);
        self.sums[last] += rate * (to - last as f64 * self.width);
    }

    /// Adds all of another.
    pub(super) fn absorb(&mut self, other: &Self) {
        self.reach(other.width * INTERVALS as f64);
        for (index, &sum) in other.sums.iter().enumerate() {
            self.spread((index as f64 * other.width, (index + 1) as f64 * other.width), sum);
        }
    }

    /// Widens the intervals until they reach a date.
    fn reach(&mut self, date: f64) {
        while date > self.width * INTERVALS as f64 {
            self.sums = self.sums.chunks(2).map(|pair| pair.iter().sum()).collect();
            self.width *= 2.0;
        }
    }
}

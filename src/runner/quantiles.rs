//! Quantiles of any number of values, in constant memory.

/// Up to this many values are kept, and their quantiles are exact.
const KEPT: usize = 1 << 16;
/// A bucket holds the values that agree in their exponent and this many bits after it, so it is 0.2 to 0.4% wide.
const BITS: u32 = 8;
const SHIFT: u32 = f64::MANTISSA_DIGITS - 1 - BITS;
/// The buckets span 2^-40 to 2^56. The first and last also take what lies beyond.
const FIRST: u64 = (1023 - 40) << BITS;
const BUCKETS: usize = 96 << BITS;

/// Values that are not negative.
#[derive(Debug)]
pub struct Quantiles {
    /// All of them, until they are too many and go to the buckets.
    kept: Vec<f64>,
    buckets: Vec<u64>,
    least: f64,
    most: f64,
}

impl Default for Quantiles {
    fn default() -> Self {
        Self { kept: Vec::new(), buckets: Vec::new(), least: f64::INFINITY, most: 0.0 }
    }
}

impl Quantiles {
    #[inline(always)]
    pub fn add(&mut self, value: f64) {
        let index = ((value.to_bits() >> SHIFT).saturating_sub(FIRST) as usize).min(BUCKETS - 1);
        let Some(bucket) = self.buckets.get_mut(index) else { return self.keep(value) };
        *bucket += 1;
        self.least = if value < self.least { value } else { self.least };
        self.most = if value > self.most { value } else { self.most };
    }

    #[inline(never)]
    fn keep(&mut self, value: f64) {
        self.kept.push(value);
        if self.kept.len() > KEPT {
            self.buckets = vec![0; BUCKETS];
            std::mem::take(&mut self.kept).into_iter().for_each(|value| self.add(value));
        }
    }

    /// Makes it ready to be read, after which no value may be added.
    pub fn close(&mut self) {
        if self.buckets.is_empty() {
            return self.kept.sort_unstable_by(f64::total_cmp);
        }
        (1..BUCKETS).for_each(|bucket| self.buckets[bucket] += self.buckets[bucket - 1]);
    }

    /// The value that this share of all do not exceed, by nearest rank. NaN if there are none.
    pub fn at(&self, share: f64) -> f64 {
        // The factor keeps 0.99 x 100 from being rounded up past 99.
        let rank = |count: u64| ((share * count as f64 * (1.0 - 1e-15)).ceil() as u64).max(1);
        let Some(&count) = self.buckets.last() else {
            return self.kept.get(rank(self.kept.len() as u64) as usize - 1).copied().unwrap_or(f64::NAN);
        };
        let bucket = self.buckets.partition_point(|&through| through < rank(count));
        if bucket == 0 || rank(count) == count {
            return if bucket == 0 { self.least } else { self.most };
        }
        let [low, high] = [0, 1].map(|end| f64::from_bits((FIRST + bucket as u64 + end) << SHIFT));
        let (before, through) = (self.buckets[bucket - 1], self.buckets[bucket]);
        (low + (high - low) * (rank(count) - before) as f64 / (through - before + 1) as f64)
            .clamp(self.least, self.most)
    }
}

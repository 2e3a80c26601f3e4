//! Sets of ids that cost nothing for a cluster of a million.

use std::ops::Range;

use smallvec::SmallVec;

/// A set of indices, as runs of consecutive ones.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Runs(SmallVec<[Range<usize>; 1]>);

impl Runs {
    /// The indices, rising.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.0.iter().cloned().flatten()
    }

    /// The runs, rising.
    pub fn ranges(&self) -> &[Range<usize>] {
        &self.0
    }

    /// How many indices there are.
    pub fn len(&self) -> usize {
        self.0.iter().map(Range::len).sum()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Leaves the runs in any order until [`tidy`](Self::tidy) is called.
    pub(super) fn absorb(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub(super) fn tidy(&mut self) {
        self.0.sort_unstable_by_key(|run| run.start);
        self.0.dedup_by(|next, run| {
            let touches = next.start <= run.end;
            if touches {
                run.end = run.end.max(next.end);
            }
            touches
        });
    }
}

impl FromIterator<Range<usize>> for Runs {
    fn from_iter<I: IntoIterator<Item = Range<usize>>>(ranges: I) -> Self {
        let mut runs = Self(ranges.into_iter().filter(|range| !range.is_empty()).collect());
        runs.tidy();
        runs
    }
}

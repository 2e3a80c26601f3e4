//! Lists of numbers such as `0-99,120`.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::diagnostic::Diagnostic;

/// Numbers in the order written. The index of one is its rank.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Radical {
    /// None is empty. Each comes with the rank of its first number.
    ranges: Vec<(usize, RangeInclusive<u32>)>,
}

impl Radical {
    /// How many numbers there are.
    pub fn count(&self) -> usize {
        self.ranges.last().map_or(0, |(rank, range)| rank + (range.end() - range.start()) as usize + 1)
    }

    /// The number of a rank below [`count`](Self::count).
    pub fn number(&self, rank: usize) -> u32 {
        let (first_rank, range) = &self.ranges[self.ranges.partition_point(|(first, _)| *first <= rank) - 1];
        range.start() + (rank - first_rank) as u32
    }

    /// The rank of a number.
    pub fn rank(&self, number: u32) -> Option<usize> {
        let (first_rank, range) = self.ranges.iter().find(|(_, range)| range.contains(&number))?;
        Some(first_rank + (number - range.start()) as usize)
    }

    /// The numbers, in order of rank.
    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        self.ranges.iter().flat_map(|(_, range)| range.clone())
    }

    /// The ranges as written, each with the rank of its first number.
    pub fn ranges(&self) -> &[(usize, RangeInclusive<u32>)] {
        &self.ranges
    }

    /// Keeps the first `count` numbers.
    pub(crate) fn truncate(&mut self, count: usize) {
        self.ranges.retain(|(rank, _)| *rank < count);
        if self.count() > count {
            let last = self.number(count - 1);
            if let Some((_, range)) = self.ranges.last_mut() {
                *range = *range.start()..=last;
            }
        }
    }
}

impl FromStr for Radical {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let mut radical = Self::default();
        for part in text.split(',').map(str::trim).filter(|part| !part.is_empty()) {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let (Ok(first), Ok(last)) = (first.trim().parse::<u32>(), last.trim().parse::<u32>()) else {
                let error = Diagnostic::error(format!("`{part}` is neither a number below 2^32 nor a range of them"));
                return Err(error.help("write numbers and ranges such as `0-99,120`"));
            };
            if first > last {
                let error = Diagnostic::error(format!("the range `{part}` runs downwards, and so holds nothing"));
                return Err(error.help(format!("write `{last}-{first}`")));
            }
            radical.ranges.push((radical.count(), first..=last));
        }
        match radical.count() {
            0 => Err(Diagnostic::error("there is no number").help("write numbers and ranges such as `0-99,120`")),
            _ => Ok(radical),
        }
    }
}

impl fmt::Display for Radical {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (rank, range) in &self.ranges {
            write!(f, "{}{}", if *rank == 0 { "" } else { "," }, range.start())?;
            if range.end() > range.start() {
                write!(f, "-{}", range.end())?;
            }
        }
        Ok(())
    }
}

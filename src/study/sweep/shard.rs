//! Shares of a sweep, for several jobs.

use std::fmt;
use std::str::FromStr;

use crate::diagnostic::Diagnostic;

/// One of some equal shares of the runs, written `I/N` with I from 1. The default is the only one of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 0, count: 1 }
    }
}

impl Shard {
    /// Runs are dealt like cards, each round starting one shard later, so that no shard always gets the same strategy.
    pub(super) fn holds(self, run: u64) -> bool {
        (run + run / self.count) % self.count == self.index
    }
}

impl FromStr for Shard {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let number = |part: &str| part.trim().parse::<u64>().ok();
        match text.split_once('/').and_then(|(index, count)| number(index).zip(number(count))) {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index: index - 1, count }),
            _ => Err(Diagnostic::error(format!("`{text}` is not a shard"))
                .help("write I/N, where I goes from 1 to N, as in `--shard 3/16`")),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index + 1, self.count)
    }
}

//! A torus, routed one dimension after another.

use std::fmt;
use std::str::FromStr;

use super::topology::{Leg, bounded_product, joined, parse_lists};
use crate::diagnostic::Diagnostic;

/// The sizes of a torus. The first dimension varies fastest in a host's rank.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Torus {
    sizes: Vec<usize>,
}

impl FromStr for Torus {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        match parse_lists(text).as_deref() {
            Some([sizes]) => {
                bounded_product(sizes.iter().copied().chain([sizes.len()]))?;
                Ok(Self { sizes: sizes.clone() })
            }
            _ => Err(Diagnostic::error(format!("`{text}` does not describe a torus"))
                .help("give the size of each dimension, such as `4,4,2`")),
        }
    }
}

impl fmt::Display for Torus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&joined(self.sizes.iter().copied()))
    }
}

impl Torus {
    /// The number of hosts along each dimension.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    pub(super) fn hosts(&self) -> usize {
        self.sizes.iter().product()
    }

    pub(super) fn cables(&self) -> usize {
        self.hosts() * self.sizes.len()
    }

    /// Each host owns the cable to its next neighbour in each dimension.
    pub(super) fn cables_of(&self, host: usize) -> std::ops::Range<usize> {
        host * self.sizes.len()..(host + 1) * self.sizes.len()
    }

    pub(super) fn ends(&self, cable: usize) -> [usize; 2] {
        let (host, dimension) = (cable / self.sizes.len(), cable % self.sizes.len());
        let (stride, size) = (self.sizes[..dimension].iter().product::<usize>(), self.sizes[dimension]);
        let at = host / stride % size;
        [host, host - at * stride + (at + 1) % size * stride]
    }

    pub(super) fn route(&self, from: usize, to: usize, mut take: impl FnMut(Leg)) {
        let (mut host, mut stride) = (from, 1);
        for (dimension, &size) in self.sizes.iter().enumerate() {
            let (mut at, goal, half) = (from / stride % size, to / stride % size, size / 2);
            // SimGrid's rule, which is not quite symmetrical halfway round a ring.
            let forward = (at < goal && goal <= at + half) || (at > half && (at + half) % size >= goal);
            while at != goal {
                let next_at = (at + if forward { 1 } else { size - 1 }) % size;
                let next = host - at * stride + next_at * stride;
                let cable = |owner| self.cables_of(owner).start + dimension;
                take(Leg::Limiter(host));
                take(if forward { Leg::Up(cable(host)) } else { Leg::Down(cable(next)) });
                (host, at) = (next, next_at);
            }
            stride *= size;
        }
        take(Leg::Limiter(to));
    }
}

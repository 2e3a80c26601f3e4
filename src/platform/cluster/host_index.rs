//! Finds the hosts of clusters by parsing their names.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::Cluster;
use crate::platform::HostId;

/// Ranges of numbers in rising order, each with the index of its first host.
type Numbers = Vec<(RangeInclusive<u32>, usize)>;

#[derive(Debug, Default)]
pub(in crate::platform) struct HostIndex {
    /// The lengths of prefix and suffix that occur.
    shapes: Vec<(usize, usize)>,
    /// By prefix, then by suffix.
    families: FxHashMap<String, FxHashMap<String, Numbers>>,
}

impl HostIndex {
    pub fn new(clusters: &[Cluster]) -> Self {
        let mut index = Self::default();
        for Cluster { figures, hosts, .. } in clusters {
            index.shapes.push((figures.prefix.len(), figures.suffix.len()));
            let numbers = index.families.entry(figures.prefix.clone()).or_default().entry(figures.suffix.clone());
            let ranges = figures.radical.ranges().iter().map(|(rank, range)| (range.clone(), hosts.start + rank));
            numbers.or_default().extend(ranges);
        }
        index.shapes.sort_unstable();
        index.shapes.dedup();
        for numbers in index.families.values_mut().flat_map(FxHashMap::values_mut) {
            numbers.sort_unstable_by_key(|(range, host)| (*range.start(), *host));
        }
        index
    }

    /// The hosts of this name: at most one in a valid platform.
    #[inline]
    pub fn find<'a>(&'a self, name: &'a str) -> impl Iterator<Item = HostId> + 'a {
        self.shapes.iter().filter_map(|&(prefix, suffix)| {
            let end = name.len().checked_sub(suffix)?;
            let number = parse_number(name.get(prefix..end)?)?;
            let numbers = self.families.get(&name[..prefix])?.get(&name[end..])?;
            let (range, first) = numbers[..numbers.partition_point(|(range, _)| *range.start() <= number)].last()?;
            range.contains(&number).then(|| HostId::new(first + (number - range.start()) as usize))
        })
    }

    /// Pairs of hosts with one name, the earlier first: one pair for each range or cluster that has any.
    pub fn clashes(&self, clusters: &[Cluster]) -> Vec<[HostId; 2]> {
        let mut clashes = Vec::new();
        for pair in self.families.values().flat_map(FxHashMap::values).flat_map(|numbers| numbers.windows(2)) {
            let ((low, low_host), (high, high_host)) = (&pair[0], &pair[1]);
            if low.contains(high.start()) {
                clashes.push([low_host + (high.start() - low.start()) as usize, *high_host].map(HostId::new));
            }
        }
        for cluster in clusters.iter().filter(|cluster| self.has_other_readings(cluster)) {
            clashes.extend(cluster.hosts.clone().enumerate().find_map(|(rank, host)| {
                let twin = self.find(&cluster.host_name(rank)).find(|found| found.index() != host)?;
                Some([twin, HostId::new(host)])
            }));
        }
        clashes.iter_mut().for_each(|pair| pair.sort_unstable());
        clashes.sort_unstable();
        clashes.dedup();
        clashes
    }

    /// Whether a digit of the prefix or suffix could belong to another cluster's number, as in `n1`+`0` and `n`+`10`.
    fn has_other_readings(&self, cluster: &Cluster) -> bool {
        let (prefix, suffix) = (&cluster.figures.prefix, &cluster.figures.suffix);
        let is_digit = |letter: char| letter.is_ascii_digit();
        prefix.match_indices(is_digit).any(|(at, _)| self.families.contains_key(&prefix[..at]))
            || (suffix.starts_with(is_digit) && self.families[prefix].len() > 1)
    }
}

/// A number as a cluster spells it: no sign and no leading zero.
#[inline]
fn parse_number(digits: &str) -> Option<u32> {
    match digits.as_bytes() {
        [b'0'] | [b'1'..=b'9', ..] => digits.parse().ok(),
        _ => None,
    }
}

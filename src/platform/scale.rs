//! Faster or slower links, without another platform.

use super::LinkId;

/// Factors on the bandwidths of links, and on their profiles. The default loopback is no link of the platform.
#[derive(Clone, Debug, PartialEq)]
pub struct BandwidthScale {
    all: f64,
    links: Vec<(LinkId, f64)>,
}

impl Default for BandwidthScale {
    fn default() -> Self {
        Self { all: 1.0, links: Vec::new() }
    }
}

impl BandwidthScale {
    /// Sets the factor on all links.
    pub fn set_all(&mut self, factor: f64) {
        self.all = factor;
    }

    /// Sets a further factor on one link.
    pub fn set_link(&mut self, link: LinkId, factor: f64) {
        match self.links.binary_search_by_key(&link, |(known, _)| *known) {
            Ok(at) => self.links[at].1 = factor,
            Err(at) => self.links.insert(at, (link, factor)),
        }
    }

    /// The whole factor on a link.
    #[inline]
    pub fn of(&self, link: LinkId) -> f64 {
        self.links.binary_search_by_key(&link, |(known, _)| *known).map_or(self.all, |at| self.all * self.links[at].1)
    }
}

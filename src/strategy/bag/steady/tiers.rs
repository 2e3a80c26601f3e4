//! Max-min sharing of the links among the slaves, in proportion to their speeds.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use crate::strategy::bag::{Crew, Crossing, SlaveId, sort_key};

/// The slaves that one link holds back.
#[derive(Clone, Debug)]
pub struct Tier {
    members: Range<usize>,
    /// Their flop/s.
    pub speed: f64,
    /// The bytes that they can be fed per flop. Infinite if no link holds them back.
    pub level: f64,
    /// Byte/s that this tier and those before it cannot exceed together, however the links are shared.
    pub ceiling: f64,
}

#[derive(Debug, Default)]
pub struct Tiers {
    /// By rising level.
    pub tiers: Vec<Tier>,
    order: Vec<SlaveId>,
    links: Vec<Link>,
}

#[derive(Clone, Debug, Default)]
struct Link {
    users: Range<usize>,
    /// The share of it that the settled slaves take.
    taken: f64,
    /// The share that the others take per unit of level, and how many they are.
    demand: f64,
    unsettled: usize,
    /// The slaves whose traffic it caps for the sake of the ceiling, and the byte/s that it lets through to them.
    capped: usize,
    cap: f64,
    /// From the level at which it is full to the one at which it caps nobody any more.
    capping: Range<f64>,
}

impl Link {
    fn level(&self) -> f64 {
        (1.0 - self.taken).max(0.0) / self.demand.max(f64::MIN_POSITIVE)
    }
}

/// The state of the progressive filling.
struct Filling<'a, L> {
    crew: &'a Crew,
    speeds: &'a [f64],
    load: L,
    links: Vec<Link>,
    /// The slaves of each link with their loads, one link after the other.
    users: Vec<(SlaveId, f64)>,
    /// By settled slave: the link that caps it.
    capped_by: Vec<Option<usize>>,
    ceiling: f64,
}

impl Tiers {
    /// Slaves whose speed is 0 take no part. `load` is the seconds of a link per byte of volume.
    pub fn new(crew: &Crew, speeds: &[f64], load: impl Fn(&Crossing) -> f64) -> Self {
        let mut filling = Filling::new(crew, speeds, load);
        let in_use = filling.links.iter().enumerate().filter(|(_, link)| link.unsettled > 0);
        let mut queue: BinaryHeap<_> = in_use.map(|(id, link)| Reverse((sort_key(link.level()), id))).collect();
        let mut tiers = Self::default();
        while let Some(Reverse((key, id))) = queue.pop() {
            let level = filling.links[id].level();
            if filling.links[id].unsettled == 0 {
                continue;
            } else if sort_key(level) > key {
                queue.push(Reverse((sort_key(level), id)));
                continue;
            }
            filling.fill(id, level, &mut tiers.order);
            tiers.close(speeds, level, filling.ceiling);
        }
        tiers
            .order
            .extend((0..speeds.len()).filter(|&slave| speeds[slave] > 0.0 && filling.capped_by[slave].is_none()));
        tiers.close(speeds, f64::INFINITY, f64::INFINITY);
        Self { links: filling.links, ..tiers }
    }

    /// Whether the link is one of those that, together, hold back the tiers below this level.
    pub fn is_bottleneck(&self, link: usize, level: f64) -> bool {
        let Range { start, end } = self.links[link].capping;
        start < level && level <= end
    }

    pub fn members(&self, tier: &Tier) -> &[SlaveId] {
        &self.order[tier.members.clone()]
    }

    /// Makes a tier of the slaves that have none yet.
    fn close(&mut self, speeds: &[f64], level: f64, ceiling: f64) {
        let members = self.tiers.last().map_or(0, |last| last.members.end)..self.order.len();
        if !members.is_empty() {
            let speed = self.order[members.clone()].iter().map(|&slave| speeds[slave]).sum();
            self.tiers.push(Tier { members, speed, level, ceiling });
        }
    }
}

impl<'a, L: Fn(&Crossing) -> f64> Filling<'a, L> {
    fn new(crew: &'a Crew, speeds: &'a [f64], load: L) -> Self {
        let slaves = (0..speeds.len()).filter(|&slave| speeds[slave] > 0.0);
        let uses = slaves.flat_map(|slave| crew.crossings(slave).iter().map(move |crossing| (slave, crossing)));
        let uses =
            uses.map(|(slave, crossing)| (crossing.link, slave, load(crossing))).filter(|(.., load)| *load > 0.0);
        let mut links = vec![Link::default(); crew.link_count];
        uses.clone().for_each(|(link, ..)| links[link].unsettled += 1);
        let mut end = 0;
        for link in &mut links {
            (link.users, end) = (end..end, end + link.unsettled);
        }
        let mut users = vec![(0, 0.0); end];
        for (link, slave, load) in uses {
            users[links[link].users.end] = (slave, load);
            links[link].users.end += 1;
            links[link].demand += load * speeds[slave];
        }
        Self { crew, speeds, load, links, users, capped_by: vec![None; speeds.len()], ceiling: 0.0 }
    }

    /// Settles the slaves of a link that is full at `level`, and adds them to `settled`.
    fn fill(&mut self, id: usize, level: f64, settled: &mut Vec<SlaveId>) {
        let users = self.links[id].users.clone();
        let unsettled = self.users[users.clone()].iter().filter(|(slave, _)| self.capped_by[*slave].is_none());
        let least_load = unsettled.map(|(_, load)| *load).fold(f64::INFINITY, f64::min) * (1.0 - 1e-12);
        self.links[id].cap = 1.0 / least_load;
        self.links[id].capping = level..f64::INFINITY;
        self.ceiling += 1.0 / least_load;
        // The link also caps slaves that were settled before, and a link that caps nobody any more drops out.
        for at in users {
            let (slave, load) = self.users[at];
            if load < least_load {
                continue;
            }
            self.links[id].capped += 1;
            match self.capped_by[slave].replace(id) {
                Some(earlier) => {
                    self.links[earlier].capped -= 1;
                    if self.links[earlier].capped == 0 {
                        self.ceiling -= self.links[earlier].cap;
                        self.links[earlier].capping.end = level;
                    }
                }
                None => {
                    self.settle(slave, level);
                    settled.push(slave);
                }
            }
        }
    }

    fn settle(&mut self, slave: SlaveId, level: f64) {
        for crossing in self.crew.crossings(slave).iter().filter(|crossing| (self.load)(crossing) > 0.0) {
            let (link, demand) = (&mut self.links[crossing.link], (self.load)(crossing) * self.speeds[slave]);
            link.taken += level * demand;
            link.demand -= demand;
            link.unsettled -= 1;
        }
    }
}

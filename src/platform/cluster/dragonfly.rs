//! A dragonfly, with SimGrid's routes.

use std::fmt;
use std::str::FromStr;

use super::topology::{Leg, bounded_product, parse_lists};
use crate::diagnostic::Diagnostic;

/// Groups of chassis of routers, each with its hosts.
///
/// Local cables join hosts to routers, green ones the routers of a chassis, black ones the chassis of a group, and
/// blue ones the groups. They are numbered in that order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dragonfly {
    groups: usize,
    chassis: usize,
    blades: usize,
    hosts_per_router: usize,
    /// What multiplies the bandwidth of green, black and blue cables.
    widths: [usize; 3],
    /// The first green, black and blue cable, and the number of cables.
    starts: [usize; 4],
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Slot {
    group: usize,
    chassis: usize,
    blade: usize,
}

fn pairs(count: usize) -> usize {
    count * (count - 1) / 2
}

/// The index of two different things out of `count`, among all pairs in rising order.
fn pair_index(a: usize, b: usize, count: usize) -> usize {
    let (low, high) = (a.min(b), a.max(b));
    pairs(count) - pairs(count - low) + high - low - 1
}

fn pair_at(index: usize, count: usize) -> [usize; 2] {
    let later = pairs(count) - 1 - index;
    let low = count - 1 - (8 * later + 1).isqrt().div_ceil(2);
    [low, low + 1 + index - pair_index(low, low + 1, count)]
}

impl FromStr for Dragonfly {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let lists = parse_lists(text).unwrap_or_default();
        let lists: Vec<&[usize]> = lists.iter().map(Vec::as_slice).collect();
        let [&[groups, blue], &[chassis, black], &[blades, green], &[hosts_per_router]] = lists[..] else {
            return Err(Diagnostic::error(format!("`{text}` does not describe a dragonfly"))
                .help("write `groups,links;chassis,links;routers,links;hosts`, such as `3,4;4,3;5,1;2`"));
        };
        if groups > blades {
            return Err(Diagnostic::error(format!("{groups} groups need as many routers per chassis, not {blades}"))
                .help("router i of a group's first chassis leads to group i: use more routers or fewer groups"));
        }
        let first_green = bounded_product([groups, chassis, blades, hosts_per_router])?;
        let first_black = first_green + bounded_product([groups, chassis, pairs(blades)])?;
        let first_blue = first_black + bounded_product([groups, pairs(chassis), blades])?;
        let starts = [first_green, first_black, first_blue, first_blue + pairs(groups)];
        Ok(Self { groups, chassis, blades, hosts_per_router, widths: [green, black, blue], starts })
    }
}

impl fmt::Display for Dragonfly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { groups, chassis, blades, hosts_per_router, widths: [green, black, blue], .. } = self;
        write!(f, "{groups},{blue};{chassis},{black};{blades},{green};{hosts_per_router}")
    }
}

impl Dragonfly {
    pub(super) fn hosts(&self) -> usize {
        self.starts[0]
    }

    pub(super) fn routers(&self) -> usize {
        self.groups * self.chassis * self.blades
    }

    pub(super) fn cables(&self) -> usize {
        self.starts[3]
    }

    /// 0 for a local cable, 1 for green, 2 for black and 3 for blue.
    fn colour(&self, cable: usize) -> usize {
        self.starts.partition_point(|start| *start <= cable)
    }

    /// What multiplies a cable's bandwidth.
    pub(super) fn width(&self, cable: usize) -> usize {
        self.colour(cable).checked_sub(1).map_or(1, |colour| self.widths[colour])
    }

    fn slot(&self, router: usize) -> Slot {
        let chassis = router / self.blades;
        Slot { group: chassis / self.chassis, chassis: chassis % self.chassis, blade: router % self.blades }
    }

    fn router(&self, slot: Slot) -> usize {
        (slot.group * self.chassis + slot.chassis) * self.blades + slot.blade
    }

    pub(super) fn ends(&self, cable: usize) -> [usize; 2] {
        let colour = self.colour(cable);
        if colour == 0 {
            return [cable, self.hosts() + cable / self.hosts_per_router];
        }
        let index = cable - self.starts[colour - 1];
        let routers = match colour {
            1 => {
                let chassis = index / pairs(self.blades);
                pair_at(index % pairs(self.blades), self.blades).map(|blade| chassis * self.blades + blade)
            }
            2 => {
                let (bundle, blade) = (index / self.blades, index % self.blades);
                let group = bundle / pairs(self.chassis);
                let pair = pair_at(bundle % pairs(self.chassis), self.chassis);
                pair.map(|chassis| self.router(Slot { group, chassis, blade }))
            }
            _ => {
                let [x, y] = pair_at(index, self.groups);
                [(x, y), (y, x)].map(|(group, blade)| self.router(Slot { group, chassis: 0, blade }))
            }
        };
        routers.map(|router| self.hosts() + router)
    }

    /// SimGrid's name for a cable, without the counter that ends it.
    pub(super) fn cable_name(&self, cable: usize) -> String {
        let [first, second] = self.ends(cable).map(|node| node.saturating_sub(self.hosts()));
        let (a, b) = (self.slot(first), self.slot(second));
        match self.colour(cable) {
            0 => format!("local_link_from_router_{second}_to_node_{}", cable % self.hosts_per_router),
            1 => format!("green_link_in_chassis_{}_between_routers_{}_and_{}", a.chassis, a.blade, b.blade),
            2 => {
                let (group, blade) = (a.group, a.blade);
                format!("black_link_in_group_{group}_between_chassis_{}_and_{}_blade_{blade}", a.chassis, b.chassis)
            }
            _ => format!("blue_link_between_group_{}_and_{}_routers_{first}_and_{second}", a.group, b.group),
        }
    }

    pub(super) fn route(&self, from: usize, to: usize, mut take: impl FnMut(Leg)) {
        let [mut at, goal] = [from, to].map(|host| self.slot(host / self.hosts_per_router));
        let limiter = |slot| Leg::Limiter(self.hosts() + self.router(slot));
        take(Leg::Limiter(from));
        take(Leg::Up(from));
        if at.group != goal.group {
            if at.blade != goal.group {
                take(limiter(at));
                take(self.green(at, goal.group));
                at.blade = goal.group;
            }
            if at.chassis != 0 {
                take(limiter(at));
                take(self.black(at, 0));
                at.chassis = 0;
            }
            take(leg(self.starts[2], at.group, goal.group, self.groups, 1));
            take(limiter(at));
            at = Slot { group: goal.group, chassis: 0, blade: at.group };
        }
        if at.blade != goal.blade {
            take(limiter(at));
            take(self.green(at, goal.blade));
            // SimGrid forgets the chassis here. Published figures rest on the detour that follows.
            at = Slot { chassis: 0, ..goal };
        }
        if at.chassis != goal.chassis {
            take(limiter(at));
            take(self.black(at, goal.chassis));
        }
        [limiter(goal), Leg::Down(to), Leg::Limiter(to)].into_iter().for_each(take);
    }

    fn green(&self, at: Slot, blade: usize) -> Leg {
        let first = self.starts[0] + (at.group * self.chassis + at.chassis) * pairs(self.blades);
        leg(first, at.blade, blade, self.blades, 1)
    }

    fn black(&self, at: Slot, chassis: usize) -> Leg {
        let first = self.starts[1] + at.group * pairs(self.chassis) * self.blades + at.blade;
        leg(first, at.chassis, chassis, self.chassis, self.blades)
    }
}

/// The way between two of `count` things that are all joined, by cables `stride` apart from `first` on.
fn leg(first: usize, from: usize, to: usize, count: usize, stride: usize) -> Leg {
    let cable = first + pair_index(from, to, count) * stride;
    if from < to { Leg::Up(cable) } else { Leg::Down(cable) }
}

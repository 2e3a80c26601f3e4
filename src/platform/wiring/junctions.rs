//! Finds the two ends of each link from what comes before and after it in routes.
//!
//! What precedes a link in a route, and what follows it, lie at its opposite ends. Ends that touch form a junction,
//! which is a host or router if exactly one touches it, and otherwise a switch. A link whose neighbours cannot be
//! parted into two sides, such as a backbone between any two of three private links, lies inside a switch.

use indexmap::{IndexMap, IndexSet};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Part, Wiring};
use crate::platform::compiled::Wire;
use crate::platform::{LinkId, ZoneId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Neighbour {
    Vertex(usize),
    /// By its index in `Junctions::links`.
    Link(usize),
}

#[derive(Default)]
pub(super) struct Junctions {
    /// Each with the zone of the first route that uses it.
    links: IndexMap<LinkId, (Wire, ZoneId), FxBuildHasher>,
    /// A link and one of its neighbours.
    contacts: IndexSet<(usize, Neighbour), FxBuildHasher>,
    /// Pairs of contacts that lie at opposite ends of their link.
    opposites: Vec<[u32; 2]>,
    /// The links of routes from a vertex to itself.
    loops: Vec<(usize, Wire)>,
}

#[derive(Default)]
struct Junction {
    vertices: IndexSet<usize, FxBuildHasher>,
    /// Links with both ends here.
    inner: Vec<Wire>,
    zone: ZoneId,
}

impl Junctions {
    pub fn add_route(&mut self, [from, to]: [usize; 2], wires: &[Wire], zone: ZoneId) {
        let mut stops = vec![Neighbour::Vertex(from)];
        for wire in wires {
            let entry = self.links.entry(wire.up);
            stops.push(Neighbour::Link(entry.index()));
            entry.or_insert((*wire, zone));
        }
        stops.push(Neighbour::Vertex(to));
        for passage in stops.windows(3) {
            if let [before, Neighbour::Link(link), after] = *passage {
                let pair = [before, after].map(|neighbour| self.contacts.insert_full((link, neighbour)).0 as u32);
                self.opposites.push(pair);
            }
        }
    }

    pub fn add_loop(&mut self, vertex: usize, wires: &[Wire]) {
        self.loops.extend(wires.iter().map(|wire| (vertex, *wire)));
    }

    /// Adds the links to a wiring, with the switches that they need.
    pub fn lay(self, wiring: &mut Wiring) {
        let (end_of_contact, joined) = self.join_ends();
        let mut junctions: IndexMap<usize, Junction, FxBuildHasher> = IndexMap::default();
        for (link, &(wire, zone)) in self.links.values().enumerate() {
            let ends = [joined[2 * link], joined[2 * link + 1]];
            for end in ends {
                junctions.entry(end).or_insert_with(|| Junction { zone, ..Junction::default() });
            }
            if ends[0] == ends[1] {
                junctions[&ends[0]].inner.push(wire);
            }
        }
        for ((_, neighbour), end) in self.contacts.iter().zip(end_of_contact) {
            if let Neighbour::Vertex(vertex) = neighbour {
                junctions[&joined[end]].vertices.insert(*vertex);
            }
        }
        let vertices: Vec<usize> = junctions.values().map(|junction| junction.lay(wiring)).collect();
        for (link, (wire, _)) in self.links.values().enumerate() {
            match [2 * link, 2 * link + 1].map(|end| junctions.get_index_of(&joined[end])) {
                [Some(one), Some(other)] if one != other => wiring.join([vertices[one], vertices[other]], Some(*wire)),
                _ => {}
            }
        }
        let mut laid: FxHashSet<LinkId> = self.links.into_keys().collect();
        for (vertex, wire) in self.loops.into_iter().filter(|(_, wire)| laid.insert(wire.up)) {
            [wire.up, wire.down].into_iter().for_each(|link| wiring.put_inside(vertex, link));
        }
    }

    /// The end at which each contact lies, and the junction of each end. Link `n` has the ends `2n` and `2n + 1`.
    fn join_ends(&self) -> (Vec<usize>, Vec<usize>) {
        // Element `2c + s` claims that contact `c` lies on side `s`, and claims that must go together are united.
        let mut claims = UnionFind::<u32>::new(2 * self.contacts.len());
        for [one, other] in &self.opposites {
            claims.union(2 * one, 2 * other + 1);
            claims.union(2 * one + 1, 2 * other);
        }
        let (claims, mut ends) = (claims.into_labeling(), UnionFind::<usize>::new(2 * self.links.len()));
        let end_of =
            |contact: usize| 2 * self.contacts[contact].0 + usize::from(claims[2 * contact] < claims[2 * contact + 1]);
        for (contact, &(link, neighbour)) in self.contacts.iter().enumerate() {
            if claims[2 * contact] == claims[2 * contact + 1] {
                ends.union(2 * link, 2 * link + 1);
            }
            if let Neighbour::Link(other) = neighbour
                && let Some(mirror) = self.contacts.get_index_of(&(other, Neighbour::Link(link)))
            {
                ends.union(end_of(contact), end_of(mirror));
            }
        }
        ((0..self.contacts.len()).map(end_of).collect(), ends.into_labeling())
    }
}

impl Junction {
    /// The vertex that stands for it.
    fn lay(&self, wiring: &mut Wiring) -> usize {
        if self.vertices.len() == 1 && self.inner.is_empty() {
            return self.vertices[0];
        }
        let switch = wiring.add(Part::Switch, self.zone);
        self.inner.iter().flat_map(|wire| [wire.up, wire.down]).for_each(|link| wiring.put_inside(switch, link));
        self.vertices.iter().for_each(|vertex| wiring.join([*vertex, switch], None));
        switch
    }
}

//! Square regions of the map, each with a player who coordinates it.

use super::map::{Map, Point, cell_of};
use super::peers::Peers;

#[derive(Clone, Copy, Default)]
struct Region {
    /// The player who passes updates on.
    coordinator: Option<u32>,
    /// The one to whom its state is on the way.
    heir: Option<u32>,
    /// At the last survey: the player with the best uplink, and the number of all.
    best: Option<u32>,
    players: u32,
}

pub struct Regions {
    side: usize,
    regions: Vec<Region>,
}

/// The state of a region, which is to go from one peer to another.
pub struct HandOver {
    pub region: usize,
    pub from: usize,
    pub to: usize,
    pub players: u32,
}

impl Regions {
    pub fn new(players: usize, per_region: usize) -> Self {
        let side = (players as f64 / per_region as f64).sqrt().round().max(1.0) as usize;
        Self { side, regions: vec![Region::default(); side * side] }
    }

    fn index(&self, place: Point) -> usize {
        let [column, row] = cell_of(place, self.side);
        row * self.side + column
    }

    pub fn coordinator(&self, place: Point) -> Option<usize> {
        self.regions[self.index(place)].coordinator.map(|player| player as usize)
    }

    /// Replaces the coordinators who have left their region. One whose host is on serves until its heir has the state.
    pub fn elect(&mut self, map: &Map, players: usize, peers: &Peers, is_up: impl Fn(usize) -> bool) -> Vec<HandOver> {
        let peer = |player: u32| peers.of_player(player as usize);
        self.regions.iter_mut().for_each(|region| (region.best, region.players) = (None, 0));
        for player in 0..players as u32 {
            let Some(index) = map.place(player as usize).map(|place| self.index(place)) else { continue };
            let region = &mut self.regions[index];
            region.players += 1;
            if region.best.is_none_or(|best| peers.all[peer(player)].uplink > peers.all[peer(best)].uplink) {
                region.best = Some(player);
            }
        }
        let mut hand_overs = Vec::new();
        for index in 0..self.regions.len() {
            let Region { coordinator, heir, best, players } = self.regions[index];
            let is_inside = |player: u32| map.place(player as usize).is_some_and(|place| self.index(place) == index);
            if heir.is_some() || coordinator.is_some_and(is_inside) {
                continue;
            }
            match coordinator.map(peer).zip(best.map(peer)) {
                Some((from, to)) if from != to && is_up(from) => {
                    self.regions[index].heir = best;
                    hand_overs.push(HandOver { region: index, from, to, players });
                }
                _ => self.regions[index].coordinator = best,
            }
        }
        hand_overs
    }

    /// Ends a hand-over. If the state was lost, the heir learns it from the next updates.
    pub fn inherit(&mut self, region: usize) {
        let region = &mut self.regions[region];
        region.coordinator = region.heir.take();
    }
}

//! The hosts of a game, and what their links can carry.

use super::rules::Rules;
use crate::engine::Network;
use crate::platform::HostId;

/// A host may always have this many messages under way.
const LEAST_WINDOW: f64 = 32.0;
const LARGEST_WINDOW: f64 = 1e6;
/// A message between two peers may take twice the latency to the game's host. The rest is slack.
const LATENCIES_PER_MESSAGE: f64 = 3.0;

#[derive(Clone, Copy)]
pub struct Peer {
    pub host: HostId,
    /// Byte/s of the first link on its way out. Infinite where there is none.
    pub uplink: f64,
    /// How many messages it keeps under way: enough to fill its uplink.
    pub window: u32,
}

pub struct Peers {
    /// Those of the players, who are dealt round them, and last the game's own.
    pub all: Vec<Peer>,
    /// How many updates of one player may be under way on one leg: enough that latency alone holds none up.
    pub depth: u32,
    /// Seconds, with the model's factor, between the game's host and the farthest peer.
    pub latency: f64,
}

impl Peers {
    pub fn survey(network: &mut Network, server: HostId, hosts: &[HostId], rules: &Rules) -> Self {
        let hosts = &hosts[..hosts.len().min(rules.players)];
        let (mut all, mut latency) = (Vec::new(), 0.0);
        // The second pair serves where the first is one host, or has no route.
        let others = |at: usize| [server, hosts[(at + 1) % hosts.len()]];
        for (at, &host) in hosts.iter().chain([&server]).enumerate() {
            let mut uplink = f64::INFINITY;
            for other in others(at).into_iter().filter(|&other| other != host) {
                if let Ok(passage) = network.passage(host, other) {
                    latency = passage.latency.max(latency);
                    uplink = passage.crossings.first().map_or(f64::INFINITY, |first| first.bandwidth);
                    break;
                }
            }
            all.push(Peer { host, uplink, window: 0 });
        }
        latency *= network.model().latency_factor.at(rules.bytes);
        let flight = LATENCIES_PER_MESSAGE * latency;
        for peer in &mut all {
            let filling = if rules.bytes > 0.0 && peer.uplink.is_finite() {
                peer.uplink * flight / rules.bytes
            } else {
                LARGEST_WINDOW
            };
            peer.window = filling.clamp(LEAST_WINDOW, LARGEST_WINDOW) as u32;
        }
        Self { all, depth: ((flight / rules.period) as u32).saturating_add(1), latency }
    }

    /// The index of the game's own host, which is also the number of the others.
    pub fn server(&self) -> usize {
        self.all.len() - 1
    }

    pub fn of_player(&self, player: usize) -> usize {
        if player < self.server() { player } else { player % self.server() }
    }
}

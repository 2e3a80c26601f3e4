//! Groups of hosts under one local scheduler, and the hosts through which they talk to each other.

use super::paths::{Lone, Paths};
use super::{Machine, Worker};
use crate::diagnostic::Diagnostic;

/// A zone or cluster, or the hosts with one value of the property `site`.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    /// The zone's id or the property's value.
    pub name: String,
    /// Its hosts, the gateway first.
    pub members: Vec<Worker>,
}

impl Site {
    /// The host on which its scheduler runs, and through which data is relayed.
    pub fn gateway(&self) -> Worker {
        self.members[0]
    }
}

/// The gateway is the host that is marked as one or, failing that, the best connected and nearest to the other sites.
pub(super) fn group(names: Vec<String>, machines: &[Machine], paths: &Paths) -> Vec<Site> {
    const SITES_CONSULTED: usize = 8;
    let mut sites: Vec<Site> = names.into_iter().map(|name| Site { name, members: Vec::new() }).collect();
    let all: Vec<Worker> = (0..machines.len() as u32).map(Worker).collect();
    all.iter().for_each(|&worker| sites[machines[worker.index()].site].members.push(worker));
    let landmarks: Vec<Worker> = sites.iter().take(SITES_CONSULTED).map(Site::gateway).collect();
    let neighbours = paths.neighbours(&all);
    for (index, site) in sites.iter_mut().enumerate() {
        let merit = |worker: Worker| {
            let others = landmarks.iter().filter(|landmark| machines[landmark.index()].site != index);
            let latencies = others.map(|&landmark| paths.between(worker, landmark).latency);
            let distance: f64 = latencies.filter(|latency| latency.is_finite()).sum();
            (machines[worker.index()].is_gateway, neighbours[paths.position(worker)], -distance)
        };
        let better = |best: usize, next: usize| merit(site.members[next]) > merit(site.members[best]);
        let gateway = (1..site.members.len()).fold(0, |best, next| if better(best, next) { next } else { best });
        site.members[..=gateway].rotate_right(1);
    }
    sites
}

/// The host after `at` on the way to `to`, where data between sites passes through their gateways.
pub(super) fn next_hop(sites: &[Site], machines: &[Machine], at: Worker, to: Worker) -> Worker {
    let [exit, entry] = [at, to].map(|worker| sites[machines[worker.index()].site].gateway());
    match (exit == entry, at == exit) {
        (true, _) => to,
        (false, true) => entry,
        (false, false) => exit,
    }
}

/// The paths where each gateway stores a message, then forwards it.
pub(super) fn relayed(sites: &[Site], machines: &[Machine], paths: &Paths) -> Result<Paths, Diagnostic> {
    let key = |(worker, machine): (Worker, &Machine)| {
        (paths.position(worker), machine.site, sites[machine.site].gateway() == worker)
    };
    paths.remeasured((0..).map(Worker).zip(machines).map(key), |mut at, to| {
        let mut whole = Lone::default();
        while at != to {
            let next = next_hop(sites, machines, at, to);
            (whole, at) = (whole.then(paths.between(at, next)), next);
        }
        whole
    })
}

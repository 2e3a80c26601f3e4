//! Asks the platform and the network model what a master may know of its slaves.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::team::Team;
use crate::engine::{self, Network};
use crate::platform::{HostId, Law, LinkId, Profile, Target};
use crate::strategy::bag::{Crew, Crossing, Slave, SlaveId, Way};
use crate::workload::bag::{Task, Tasks};

/// Speeds and bandwidths are kept within these, so that estimates stay finite.
const RATES: (f64, f64) = (1e-12, 1e30);

/// The figures of a team's slaves.
pub(super) struct Survey {
    pub crew: Arc<Crew>,
    /// By slave: its speed when it has a core to itself.
    pub core_speeds: Vec<f64>,
    /// By the crew's number for it.
    pub links: Vec<LinkId>,
}

/// The factors of the model for one direction.
#[derive(Clone, Copy, PartialEq)]
struct Factors {
    latency: f64,
    bandwidth: f64,
}

struct Surveyor<'a> {
    network: &'a mut Network,
    /// For inputs, then for results.
    factors: [Factors; 2],
    /// What profiles can make of a figure at best. Empty for a survey of the declared figures.
    peaks: FxHashMap<Target, f64>,
    numbers: FxHashMap<LinkId, usize>,
    links: Vec<LinkId>,
    crossings: Vec<Crossing>,
    penalty: f64,
}

impl Survey {
    /// The declared figures, for messages of the mean size.
    pub fn declared(network: &mut Network, team: &Team, mean: &Task) -> Self {
        let factors = mean_factors(network, mean);
        Surveyor::new(network, factors, FxHashMap::default()).survey(team)
    }

    /// The best figures that profiles and the model ever allow these tasks, unless they are the declared ones.
    pub fn at_best(network: &mut Network, team: &Team, tasks: &Tasks, mean: &Task) -> Option<Self> {
        let model = network.model();
        let sizes: [fn(&Task) -> f64; 2] = [|task| task.bytes, |task| task.result_bytes];
        let factors = sizes.map(|size| {
            let least = || tasks.runs(0..tasks.count()).map(|(_, task)| size(&task)).fold(f64::INFINITY, f64::min);
            let is_uniform = model.latency_factor.values().count() + model.bandwidth_factor.values().count() == 2;
            let least = if is_uniform { 0.0 } else { least() };
            Factors {
                latency: model.latency_factor.values_from(least).fold(f64::INFINITY, f64::min),
                bandwidth: model.bandwidth_factor.values_from(least).fold(0.0, f64::max),
            }
        });
        let bindings = network.platform().bindings().iter();
        let varying = bindings.filter(|binding| !matches!(binding.target, Target::HostState(_) | Target::LinkState(_)));
        let mut peaks = FxHashMap::default();
        for binding in varying {
            let peak: &mut f64 = peaks.entry(binding.target).or_default();
            let scale = if let Target::Bandwidth(link) = binding.target { network.model().scale.of(link) } else { 1.0 };
            *peak = peak.max(scale * highest(&binding.profile));
        }
        (!peaks.is_empty() || factors != mean_factors(network, mean))
            .then(|| Surveyor::new(network, factors, peaks).survey(team))
    }
}

fn mean_factors(network: &Network, mean: &Task) -> [Factors; 2] {
    let model = network.model();
    [mean.bytes, mean.result_bytes]
        .map(|bytes| Factors { latency: model.latency_factor.at(bytes), bandwidth: model.bandwidth_factor.at(bytes) })
}

fn highest(profile: &Profile) -> f64 {
    let of_law = |law: &Law| match *law {
        Law::Fixed(value) => value,
        Law::Uniform(a, b) => a.max(b),
        Law::Exponential(_) | Law::Normal(..) => f64::INFINITY,
    };
    match profile {
        Profile::Listed { points, .. } => points.iter().map(|(_, value)| *value).fold(0.0, f64::max),
        Profile::Stochastic { steps, .. } => steps.iter().map(|(_, value)| of_law(value)).fold(0.0, f64::max),
    }
}

impl<'a> Surveyor<'a> {
    fn new(network: &'a mut Network, factors: [Factors; 2], peaks: FxHashMap<Target, f64>) -> Self {
        Self {
            network,
            factors,
            peaks,
            numbers: FxHashMap::default(),
            links: Vec::new(),
            crossings: Vec::new(),
            penalty: 1.0,
        }
    }

    fn survey(mut self, team: &Team) -> Survey {
        let slaves = &team.members[..team.slave_count];
        // Slaves of one host that are reached in different ways count apart, which can only overrate the host.
        let mut residents: FxHashMap<_, f64> = FxHashMap::default();
        slaves.iter().for_each(|slave| *residents.entry((slave.host, slave.parent)).or_default() += 1.0);
        let (mut crew, mut core_speeds) = (Crew::default(), Vec::new());
        for (id, member) in slaves.iter().enumerate() {
            let host = self.network.platform().host(member.host);
            let ratio = host.availability.max(self.peaks.get(&Target::Speed(member.host)).copied().unwrap_or(0.0));
            let core_speed = if host.speed > 0.0 { (host.speed * ratio).clamp(RATES.0, RATES.1) } else { RATES.0 };
            let speed = core_speed * (f64::from(host.cores) / residents[&(member.host, member.parent)]).min(1.0);
            let mut slave = Slave { host: member.host, speed, input: Way::default(), output: Way::default() };
            self.crossings.clear();
            for hop in team.lineage(id) {
                let (near, far) = (team.host_above(hop), team.members[hop].host);
                self.add_hop(far, near, 1, &mut slave.output);
                self.add_hop(near, far, 0, &mut slave.input);
            }
            let mut forwarders: Vec<usize> = team.lineage(id).skip(1).map(|member| member - team.slave_count).collect();
            forwarders.reverse();
            crew.push(slave, forwarders, self.penalty, &self.crossings);
            core_speeds.push(core_speed);
        }
        Survey { crew: crew.into(), core_speeds, links: self.links }
    }

    /// Adds a route to the way of inputs (`direction` 0) or of results (1), and its links to the crossings.
    fn add_hop(&mut self, from: HostId, to: HostId, direction: usize, way: &mut Way) {
        let Ok(passage) = self.network.passage(from, to) else { return };
        let Factors { latency: latency_factor, bandwidth: bandwidth_factor } = self.factors[direction];
        let varies = |crossing: &engine::Crossing| self.peaks.contains_key(&Target::Latency(crossing.link));
        let (latency, window) = match passage.crossings.iter().any(varies) {
            true => (0.0, f64::INFINITY),
            false => (passage.latency, passage.window),
        };
        let mut per_byte = 1.0 / (window * bandwidth_factor);
        for crossing in passage.crossings {
            let peak = self.peaks.get(&Target::Bandwidth(crossing.link)).copied().unwrap_or(0.0);
            let load = crossing.usage / (crossing.bandwidth.max(peak).clamp(RATES.0, RATES.1) * bandwidth_factor);
            per_byte = per_byte.max(load);
            if !crossing.shared {
                continue;
            }
            let link = *self.numbers.entry(crossing.link).or_insert_with(|| {
                self.links.push(crossing.link);
                self.links.len() - 1
            });
            let at = self.crossings.iter().position(|known| known.link == link).unwrap_or_else(|| {
                self.crossings.push(Crossing { link, input: 0.0, result: 0.0 });
                self.crossings.len() - 1
            });
            *(if direction == 0 { &mut self.crossings[at].input } else { &mut self.crossings[at].result }) += load;
        }
        self.penalty = passage.penalty.min(RATES.1);
        way.latency += latency * latency_factor;
        way.per_byte += per_byte;
    }
}

/// Tells between which slaves tasks may go directly.
pub(super) struct Shortcuts {
    network: Network,
    master: HostId,
    /// By slave; `None` behind a forwarder.
    hosts: Vec<Option<HostId>>,
}

impl Shortcuts {
    pub fn new(network: Network, team: &Team) -> Self {
        let slaves = team.members[..team.slave_count].iter();
        Self {
            network,
            master: team.master_host,
            hosts: slaves.map(|slave| slave.parent.is_none().then_some(slave.host)).collect(),
        }
    }

    pub fn platform(&self) -> &Arc<crate::platform::Platform> {
        self.network.platform()
    }

    /// Whether there is a route from `victim` to `thief`, and the way through `victim` spares the data nothing of the
    /// master's own route to `thief`. Slaves are no relays round a slow link: the lower bound rests on that.
    pub fn allow(&mut self, victim: SlaveId, thief: SlaveId) -> bool {
        let (Some(victim), Some(thief)) = (self.hosts[victim], self.hosts[thief]) else { return false };
        let (mut detour, mut latency) = (Vec::<engine::Crossing>::new(), 0.0);
        for (from, to) in [(self.master, victim), (victim, thief)] {
            let Ok(passage) = self.network.passage(from, to) else { return false };
            detour.extend(passage.crossings);
            latency += passage.latency;
        }
        let load = |crossing: &engine::Crossing| crossing.usage / crossing.bandwidth.max(RATES.0);
        let is_covered = |own: &engine::Crossing| {
            detour.iter().filter(|crossing| crossing.link == own.link).map(load).sum::<f64>()
                >= load(own) * (1.0 - 1e-9)
        };
        let own = self.network.passage(self.master, thief);
        own.is_ok_and(|own| latency >= own.latency * (1.0 - 1e-9) && own.crossings.iter().all(is_covered))
    }
}

//! A platform or a workflow in a few figures.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::platform::description::{Member, Routing};
use crate::platform::{Platform, Topology, ZoneId};
use crate::workload::workflow::{Edge, TaskId, Workflow};

const SLOWEST_LINKS: usize = 5;

/// What a platform holds.
#[derive(Clone, Debug, Serialize)]
pub struct PlatformOverview {
    /// All its hosts.
    #[serde(flatten)]
    pub total: Capacity,
    /// Its links, without the default loopback. A split-duplex link counts as two.
    pub links: usize,
    /// Its zones and clusters, each followed by those inside it.
    pub zones: Vec<ZoneOverview>,
    /// Its slowest kinds of link, slowest first.
    pub slowest_links: Vec<LinkKind>,
}

/// What some hosts can compute.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Capacity {
    /// How many they are.
    pub hosts: usize,
    /// Their cores.
    pub cores: u64,
    /// The flop/s of all those cores.
    pub speed: f64,
}

/// A zone or a cluster.
#[derive(Clone, Debug, Serialize)]
pub struct ZoneOverview {
    /// Its id.
    pub name: String,
    /// How many zones are around it.
    pub depth: usize,
    /// Its routing or, for a cluster, its topology.
    pub kind: String,
    /// Its hosts, with those of the zones inside it.
    #[serde(flatten)]
    pub capacity: Capacity,
}

/// The links with one bandwidth and one latency.
#[derive(Clone, Debug, Serialize)]
pub struct LinkKind {
    /// The name of the first.
    pub link: String,
    /// How many there are.
    pub count: usize,
    /// Byte/s.
    pub bandwidth: f64,
    /// Seconds.
    pub latency: f64,
}

impl Capacity {
    fn add(&mut self, other: Self) {
        *self =
            Self { hosts: self.hosts + other.hosts, cores: self.cores + other.cores, speed: self.speed + other.speed };
    }
}

impl PlatformOverview {
    /// Sums a platform up.
    pub fn of(platform: &Platform) -> Self {
        let (description, capacities) = (platform.description(), capacities(platform));
        let inside = |zone: ZoneId, depth: usize| {
            description.zone(zone).members.iter().rev().filter_map(move |member| match member {
                Member::Zone(inner) => Some((*inner, depth)),
                _ => None,
            })
        };
        let (mut zones, mut pending): (_, Vec<_>) = (Vec::new(), inside(ZoneId::ROOT, 0).collect());
        while let Some((zone, depth)) = pending.pop() {
            let kind = match &description.zone(zone).routing {
                Routing::Cluster(cluster) if cluster.topology == Topology::Flat => "cluster".to_owned(),
                Routing::Cluster(cluster) => cluster.topology.name().to_lowercase().replace('_', " "),
                routing => routing.name().to_owned(),
            };
            zones.push(ZoneOverview {
                name: platform.zone_name(zone).into(),
                depth,
                kind,
                capacity: capacities[zone.index()],
            });
            pending.extend(inside(zone, depth + 1));
        }
        let total = capacities[ZoneId::ROOT.index()];
        Self { total, links: platform.link_count() - 1, zones, slowest_links: slowest_links(platform) }
    }
}

fn capacities(platform: &Platform) -> Vec<Capacity> {
    let (description, mut capacities) = (platform.description(), vec![Capacity::default(); platform.zone_count()]);
    for (index, zone) in description.zones.iter().enumerate().rev() {
        let listed = zone.members.iter().filter_map(|member| match member {
            Member::Host(host) => Some((&description.hosts[*host].host, 1)),
            _ => None,
        });
        let clustered = match &zone.routing {
            Routing::Cluster(cluster) => Some((&cluster.host, platform.hosts_in(ZoneId::new(index)).len())),
            _ => None,
        };
        for (host, hosts) in listed.chain(clustered) {
            let cores = hosts as u64 * u64::from(host.cores);
            capacities[index].add(Capacity { hosts, cores, speed: cores as f64 * host.speed });
        }
        if index != ZoneId::ROOT.index() {
            let whole = capacities[index];
            capacities[zone.parent.index()].add(whole);
        }
    }
    capacities
}

fn slowest_links(platform: &Platform) -> Vec<LinkKind> {
    // Numbers that are not negative have the order of their bits. Of equal bandwidths, the longest latency is slowest.
    let mut kinds = BTreeMap::new();
    for id in platform.links().filter(|id| *id != platform.loopback()) {
        let link = platform.link(id);
        kinds.entry((link.bandwidth.to_bits(), !link.latency.to_bits())).or_insert((id, 0)).1 += 1;
        if kinds.len() > SLOWEST_LINKS {
            kinds.pop_last();
        }
    }
    let kind = |(id, count)| {
        let link = platform.link(id);
        LinkKind { link: platform.link_name(id).into(), count, bandwidth: link.bandwidth, latency: link.latency }
    };
    kinds.into_values().map(kind).collect()
}

/// The shape and the weight of a workflow.
#[derive(Clone, Debug, Serialize)]
pub struct WorkflowOverview {
    /// The number of tasks.
    pub tasks: usize,
    /// The number of edges.
    pub edges: usize,
    /// The work of all tasks.
    pub flops: f64,
    /// The data on all edges.
    pub bytes: f64,
    /// The most tasks on one path.
    pub layers: usize,
    /// The most tasks in one layer.
    pub width: usize,
    /// The flop/s at which tasks were timed.
    pub speed: f64,
    /// The byte/s at which edges were timed.
    pub bandwidth: f64,
    /// The seconds of the critical path.
    pub critical_time: f64,
    /// The seconds of all tasks over those of the longest chain of tasks. None if no task takes time.
    pub parallelism: Option<f64>,
    /// The path that takes longest if every edge crosses the network.
    pub critical_path: Vec<CriticalTask>,
}

/// A task of the critical path.
#[derive(Clone, Debug, Serialize)]
pub struct CriticalTask {
    /// The task.
    #[serde(skip)]
    pub task: TaskId,
    /// Its name.
    pub id: String,
    /// Its running time.
    pub seconds: f64,
    /// The time of the edge to the next task.
    pub transfer_seconds: f64,
}

impl WorkflowOverview {
    /// Sums a workflow up, for hosts of `speed` flop/s and links of `bandwidth` byte/s. Both are above 0.
    pub fn of(workflow: &Workflow, speed: f64, bandwidth: f64) -> Self {
        let (of_task, of_edge) = (|task| workflow.work(task, speed) / speed, |edge: &Edge| edge.bytes / bandwidth);
        let path = match workflow.total_flops() + workflow.total_bytes() > 0.0 {
            true => workflow.critical_path(of_task, of_edge),
            false => workflow.critical_path(|_| 1.0, |_| 0.0),
        };
        let steps = path.iter().enumerate().map(|(rank, &task)| {
            let onwards = workflow.outputs(task).find(|edge| Some(&edge.to) == path.get(rank + 1));
            let (id, transfer_seconds) = (workflow.name(task).to_owned(), onwards.map_or(0.0, of_edge));
            CriticalTask { task, id, seconds: of_task(task), transfer_seconds }
        });
        let critical_path: Vec<CriticalTask> = steps.collect();
        let span = workflow.heights(of_task, |_| 0.0).into_iter().fold(0.0, f64::max);
        Self {
            tasks: workflow.task_count(),
            edges: workflow.edges().len(),
            flops: workflow.total_flops(),
            bytes: workflow.total_bytes(),
            layers: workflow.layers().into_iter().max().map_or(0, |last| last as usize + 1),
            width: workflow.width(),
            speed,
            bandwidth,
            critical_time: critical_path.iter().map(|step| step.seconds + step.transfer_seconds).sum(),
            parallelism: (span > 0.0).then(|| workflow.ids().map(of_task).sum::<f64>() / span),
            critical_path,
        }
    }
}

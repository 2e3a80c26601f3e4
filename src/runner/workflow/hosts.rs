//! Which of a platform's hosts take part, and what strategies are told about them.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostic, Diagnostics, Error};
use crate::engine::{Engine, Network};
use crate::platform::description::Routing;
use crate::platform::{HostId, Model, Platform, Topology, ZoneId};
use crate::random::Seed;
use crate::runner::Options;
use crate::spec::parse_flag;
use crate::strategy::workflow::{Lone, Machine, Paths, Problem, Room, Setting, Worker};
use crate::units::{Dimension, counted};
use crate::workload::workflow::Workflow;

/// A link without bandwidth, which a profile may give some later, counts as this many seconds per byte.
const STALLED: f64 = 1e12;

pub(super) struct Hosts(Setting);

impl Hosts {
    pub fn choose(
        platform: &Arc<Platform>,
        workflow: &Workflow,
        model: &Model,
        options: &Options,
    ) -> Result<(Self, Vec<Diagnostic>), Error> {
        let mut diagnostics = Diagnostics::default();
        let workers = workers(platform, options, &mut diagnostics)?;
        let find =
            |name: &String| platform.find_host(name).ok_or_else(|| platform.unknown_host(name).within("`--data-host`"));
        let data_host = options.data_host.as_ref().map(find).transpose()?;
        let mut hosts: Vec<HostId> = workers.iter().copied().chain(data_host).collect();
        hosts.sort_unstable();
        hosts.dedup();
        let (columns, mut sites) = (columns(platform, workflow, &mut diagnostics), IndexSet::new());
        let mut at_start = Engine::new(Arc::clone(platform), model.clone(), Seed::default());
        at_start.advance_until(0.0);
        let mut machines = Vec::new();
        for &id in &hosts {
            let host = platform.host(id);
            let site = host.property("site").unwrap_or_else(|| platform.zone_name(platform.zone_of(id)));
            let memory = property(platform, id, &["memory", "ram"], |text| Ok(Dimension::Size.parse(text)?))?;
            machines.push(Machine {
                host: id,
                speed: (host.speed * host.availability).max(f64::MIN_POSITIVE),
                room: Room { cores: host.cores.into(), memory: memory.map_or(f64::INFINITY, f64::floor) },
                site: sites.insert_full(site).0,
                starts_up: at_start.is_up(id) && at_start.speed(id) > 0.0,
                works: workers.binary_search(&id).is_ok(),
                is_gateway: property(platform, id, &["gateway"], parse_flag)?.unwrap_or(false),
                column: columns.get(&id).copied(),
            });
        }
        let warnings = diagnostics.finish()?;
        let setting = Setting {
            paths: paths(platform, model, &hosts)?,
            names: hosts.iter().map(|&host| platform.host_name(host).into_owned()).collect(),
            site_names: sites.into_iter().map(str::to_owned).collect(),
            data_host: data_host.and_then(|host| hosts.binary_search(&host).ok()).map(|index| Worker(index as u32)),
            machines,
        };
        Ok((Self(setting), warnings))
    }

    pub fn problem(&self, workflow: &Arc<Workflow>, relays: bool) -> Result<Arc<Problem>, Diagnostic> {
        Problem::new(Arc::clone(workflow), self.0.clone(), relays).map(Arc::new)
    }
}

/// The hosts that are chosen and can compute, in order.
fn workers(platform: &Platform, options: &Options, diagnostics: &mut Diagnostics) -> Result<Vec<HostId>, Diagnostic> {
    let mut chosen = match &options.hosts {
        Some(pattern) => platform.hosts_matching(pattern).map_err(|error| error.within("`--hosts`"))?,
        None => platform.hosts().collect(),
    };
    chosen.sort_unstable();
    let (able, still): (Vec<_>, Vec<_>) =
        chosen.into_iter().partition(|&id| platform.host(id).speed * platform.host(id).availability > 0.0);
    if let Some(&first) = still.first() {
        let message = format!("the workflow leaves out {} of speed 0", counted(still.len(), "host"));
        diagnostics.push(platform.at_host(Diagnostic::warning(message), first));
    }
    match able.is_empty() {
        true => Err(Diagnostic::error("there is no host to run the workflow").help("add one with a speed above 0")),
        false => Ok(able),
    }
}

fn property<T>(
    platform: &Platform,
    host: HostId,
    keys: &[&str],
    parse: impl Fn(&str) -> Result<T, Diagnostic>,
) -> Result<Option<T>, Diagnostic> {
    let found = keys.iter().find_map(|key| Some((key, platform.host(host).property(key)?)));
    let located = |key, error: Diagnostic| platform.at_host(error.within(format_args!("the property `{key}`")), host);
    found.map(|(key, text)| parse(text).map_err(|error| located(key, error))).transpose()
}

/// The hosts that the workflow states times for, with their places in its list of them.
fn columns(platform: &Platform, workflow: &Workflow, diagnostics: &mut Diagnostics) -> FxHashMap<HostId, u32> {
    let mut columns = FxHashMap::default();
    for (name, column) in workflow.timed_hosts().zip(0..) {
        match platform.find_host(name) {
            Some(host) => drop(columns.insert(host, column)),
            None => diagnostics.push_folded("unknown host", || {
                let warning =
                    Diagnostic::warning(format!("the workflow has times for `{name}`, which is not on the platform"));
                warning.help(platform.unknown_host(name).help.clone().unwrap_or_else(|| "they are not used".into()))
            }),
        }
    }
    columns
}

fn paths(platform: &Arc<Platform>, model: &Model, hosts: &[HostId]) -> Result<Paths, Diagnostic> {
    let mut network = Network::new(Arc::clone(platform), model.clone());
    let mut measure = |from: HostId, to: HostId| {
        network.estimate(from, to, 0.0).map_or(Lone::NO_ROUTE, |estimate| Lone {
            latency: estimate.latency / model.latency_factor.at(0.0).max(f64::MIN_POSITIVE),
            seconds_per_byte: (model.bandwidth_factor.at(0.0) / estimate.rate).min(STALLED),
        })
    };
    let singled_out = singled_out(platform);
    let key = |&host: &HostId| {
        let zone = platform.zone_of(host);
        let routing = &platform.description().zone(zone).routing;
        let is_flat = matches!(routing, Routing::Cluster(cluster) if cluster.topology == Topology::Flat);
        (zone, (!is_flat || singled_out.contains(&host)).then_some(host))
    };
    Paths::new(model, hosts.iter().map(key), |from, to| measure(hosts[from.index()], hosts[to.index()]))
}

/// The hosts that a route between zones, or a bypass, names. The other hosts of a flat cluster are all reached alike.
fn singled_out(platform: &Platform) -> FxHashSet<HostId> {
    let parents: FxHashSet<ZoneId> = platform.zones().map(|zone| platform.description().zone(zone).parent).collect();
    let routes = platform.zones().filter(|zone| parents.contains(zone)).flat_map(|zone| platform.connections(zone));
    routes.flat_map(|route| route.gateways).filter_map(|name| platform.find_host(&name)).collect()
}

/// A warning if hosts are left out for want of routes.
pub(super) fn left_out(problem: &Problem) -> Option<Diagnostic> {
    let all = (0..).map(Worker).zip(problem.machines());
    let unused: Vec<_> =
        all.filter(|(worker, it)| it.works && problem.workers().binary_search(worker).is_err()).collect();
    let first = problem.name(unused.first()?.0);
    let message =
        format!("the workflow leaves out {} for want of routes, such as `{first}`", counted(unused.len(), "host"));
    let help =
        "strategies use the best-connected host, and those with a route to it and back; `--hosts` chooses others";
    Some(Diagnostic::warning(message).help(help))
}

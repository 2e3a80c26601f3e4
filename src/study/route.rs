//! The way from one host to another: its links, the time of one transfer, and what limits it.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::diagnostic::Diagnostic;
use crate::engine::{Crossing, Network};
use crate::platform::{HostId, LinkId, ModelKind, Policy, Route, Router, Target};

/// A detour is worth a mention if it takes at most this share of the time.
const NOTABLE_GAIN: f64 = 0.9;
/// The size at which detours are judged where none is given: a bulk transfer.
const BULK_BYTES: f64 = 1e9;

/// A route under a timing model, with the network to itself and before any profile has changed it.
#[derive(Clone, Debug, Serialize)]
pub struct Passage {
    /// The sender.
    pub from: String,
    /// The receiver.
    pub to: String,
    /// The name of the network model.
    pub model: String,
    /// The names of the links, in order.
    pub links: Vec<String>,
    /// The figures of the same links.
    pub hops: Vec<Hop>,
    /// Seconds: the sum over the links, and `coordinate_latency`.
    pub latency: f64,
    /// The seconds that Vivaldi coordinates add.
    pub coordinate_latency: f64,
    /// The least byte/s of the links. None without a link.
    pub bandwidth: Option<f64>,
    /// What scales the latency. Under the constant model, the seconds that every message takes.
    pub latency_factor: f64,
    /// What scales the rate.
    pub bandwidth_factor: f64,
    /// The bytes of payload per second, once they move. None where they take no time.
    pub rate: Option<f64>,
    /// What sets that rate.
    pub limit: Limit,
    /// The time of a transfer, if a size was given.
    #[serde(flatten)]
    pub transfer: Option<Transfer>,
    /// A path that the zones passed over although it is faster.
    pub faster_path: Option<FasterPath>,
    /// The links that the transfer needs, but that are off or have no bandwidth at the start.
    pub blocked_by: Vec<String>,
    /// The links that the transfer needs, and that a profile changes.
    pub varying: Vec<String>,
}

/// One link of a route.
#[derive(Clone, Debug, Serialize)]
pub struct Hop {
    /// Byte/s. For Wifi, what the two ends get.
    pub bandwidth: f64,
    /// Seconds.
    pub latency: f64,
    /// `shared`, `fatpipe` or `wifi`.
    pub sharing: &'static str,
}

/// The time of one transfer.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Transfer {
    /// Its size.
    pub bytes: f64,
    /// Seconds in all. None if it never ends.
    pub time: Option<f64>,
    /// The seconds before the first byte moves.
    pub latency_time: f64,
    /// The seconds from then on.
    pub payload_time: Option<f64>,
}

/// What sets the rate of a transfer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Limit {
    /// The tightest link, which is the first of several equal ones.
    Link {
        /// Its name.
        link: String,
        /// Its byte/s.
        bandwidth: f64,
        /// How often the route crosses it. 0 for a link of the way back.
        crossings: u32,
        /// The share of the transfer's rate that acknowledgements take on it.
        cross_traffic: f64,
    },
    /// The TCP window, which is sent once per round trip.
    Window {
        /// Its bytes.
        window: f64,
        /// The byte/s that it allows.
        bound: f64,
        /// The byte/s that the links would allow.
        link_bound: f64,
    },
    /// No link is crossed, so the size does not matter.
    NoLink,
    /// The model gives every message the same time.
    Constant,
}

/// A path that would be faster than the route.
#[derive(Clone, Debug, Serialize)]
pub struct FasterPath {
    /// The names of its links, in order.
    pub links: Vec<String>,
    /// The size at which they were compared.
    pub bytes: f64,
    /// Its seconds for that size, without cross-traffic.
    pub time: f64,
}

/// Follows the route between two hosts. Without `bytes`, the model's factors are those of a bulk transfer.
pub fn passage(network: &mut Network, from: HostId, to: HostId, bytes: Option<f64>) -> Result<Passage, Diagnostic> {
    let (platform, size) = (network.platform().clone(), bytes.unwrap_or(BULK_BYTES));
    let no_route = |_| platform.no_route(from, to);
    let estimate = network.estimate(from, to, size).map_err(no_route)?;
    let crossings = network.crossings(from, to).map_err(no_route)?.to_vec();
    let (model, mut route) = (network.model(), Route::default());
    if model.kind != ModelKind::Constant {
        platform.route(&mut Router::default(), from, to, &mut route).map_err(no_route)?;
    }
    let bandwidths: FxHashMap<_, _> = crossings.iter().map(|crossing| (crossing.link, crossing.bandwidth)).collect();
    let hop = |id: &LinkId| {
        let link = network.link(*id);
        let bandwidth = bandwidths.get(id).copied().unwrap_or(link.bandwidth);
        Hop { bandwidth, latency: link.latency, sharing: sharing(link.policy) }
    };
    let hops: Vec<Hop> = route.links.iter().map(hop).collect();
    let latency = latency_of(network, &route);
    let needed = || crossings.iter().map(|crossing| crossing.link);
    let blocked_by = names(network, needed().filter(|id| !network.link(*id).on || network.link(*id).bandwidth == 0.0));
    let time = Some(estimate.seconds).filter(|time| time.is_finite() && needed().all(|id| network.link(id).on));
    Ok(Passage {
        from: platform.host_name(from).into(),
        to: platform.host_name(to).into(),
        model: model.kind.to_string(),
        links: names(network, route.links.iter().copied()),
        latency,
        coordinate_latency: route.extra_latency,
        bandwidth: hops.iter().map(|hop| hop.bandwidth).reduce(f64::min),
        hops,
        latency_factor: model.latency_factor.at(size),
        bandwidth_factor: model.bandwidth_factor.at(size),
        rate: Some(estimate.rate).filter(|_| !crossings.is_empty()),
        limit: limit(network, &crossings, &route),
        transfer: bytes.map(|bytes| {
            let payload_time = time.map(|time| time - estimate.latency);
            Transfer { bytes, time, latency_time: estimate.latency, payload_time }
        }),
        faster_path: faster_path(network, [from, to], &route, size),
        blocked_by,
        varying: names(network, needed().filter(|id| has_profile(network, *id))),
    })
}

fn sharing(policy: Policy) -> &'static str {
    match policy {
        Policy::Shared => "shared",
        Policy::Fatpipe => "fatpipe",
        Policy::Wifi => "wifi",
    }
}

fn names(network: &Network, links: impl Iterator<Item = LinkId>) -> Vec<String> {
    links.map(|link| network.platform().link_name(link).into()).collect()
}

fn latency_of(network: &Network, route: &Route) -> f64 {
    route.links.iter().fold(route.extra_latency, |sum, link| sum + network.link(*link).latency)
}

fn has_profile(network: &Network, link: LinkId) -> bool {
    let targets = [Target::Bandwidth(link), Target::Latency(link), Target::LinkState(link)];
    network.platform().bindings().iter().any(|binding| targets.contains(&binding.target))
}

fn limit(network: &Network, crossings: &[Crossing], route: &Route) -> Limit {
    let bounds = crossings.iter().map(|crossing| (crossing.bandwidth / crossing.usage, crossing));
    let bound = network.window_bound(latency_of(network, route));
    match bounds.min_by(|a, b| a.0.total_cmp(&b.0)) {
        None if network.model().kind == ModelKind::Constant => Limit::Constant,
        None => Limit::NoLink,
        Some((link_bound, _)) if bound < link_bound => {
            Limit::Window { window: network.model().tcp_gamma, bound, link_bound }
        }
        Some((_, tightest)) => {
            let listed = route.links.iter().filter(|link| **link == tightest.link).count() as u32;
            // Only a plain link is loaded once for each time that it is listed.
            let crossings = if network.link(tightest.link).policy == Policy::Shared { listed } else { listed.min(1) };
            Limit::Link {
                link: network.platform().link_name(tightest.link).into(),
                bandwidth: tightest.bandwidth,
                crossings,
                cross_traffic: tightest.usage - f64::from(crossings),
            }
        }
    }
}

fn faster_path(network: &Network, [from, to]: [HostId; 2], taken: &Route, bytes: f64) -> Option<FasterPath> {
    // A detour has no way back of its own, so both sides leave cross-traffic out.
    let time = |route: &Route| {
        let (model, latency) = (network.model(), latency_of(network, route));
        let bound = route.links.iter().map(|link| network.link(*link).bandwidth);
        let rate = bound.fold(network.window_bound(latency), f64::min) * model.bandwidth_factor.at(bytes);
        latency * model.latency_factor.at(bytes) + bytes / rate
    };
    let best = network.platform().detours(from, to).into_iter().min_by(|a, b| time(a).total_cmp(&time(b)))?;
    (time(&best) < NOTABLE_GAIN * time(taken)).then(|| FasterPath {
        links: names(network, best.links.iter().copied()),
        bytes,
        time: time(&best),
    })
}

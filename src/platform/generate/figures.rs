//! The figures of hosts and links, each drawn from a stream of its own so that changing one leaves the others alone.

use super::{MAX_LISTED_HOSTS, parameter};
use crate::diagnostic::Diagnostic;
use crate::platform::{Host, Link, Policy};
use crate::random::{Distribution, Purpose, Random, Seed};
use crate::spec::{Arguments, Parameter};
use crate::units::Dimension;

/// As in a platform file.
const MAX_CORES: u64 = 1 << 24;

pub(super) const HOSTS: &[Parameter] = &[parameter("hosts", Some("16"), "The number of hosts")];
pub(super) const MACHINE: &[Parameter] = &[
    parameter("speed", Some("1Gf"), "The speed of a core, or a distribution"),
    parameter("cores", Some("1"), "The cores of each host"),
];
pub(super) const NETWORK: &[Parameter] = &[
    parameter("bandwidth", Some("1Gbps"), "The bandwidth of a link in each direction, or a distribution"),
    parameter("latency", Some("50us"), "The latency of a link, or a distribution"),
    parameter("up", None, "Another bandwidth for a link's UP direction, which leads away from a host"),
];

/// The random streams. Those below 16 belong to generated workloads.
#[derive(Clone, Copy)]
pub(super) enum Stream {
    Shape = 16,
    Speed,
    Bandwidth,
    Latency,
    Up,
    WanBandwidth,
    WanLatency,
    WanUp,
    Load,
    LoadDates,
    Uptime,
    Downtime,
}

impl Stream {
    pub fn of(self, seed: Seed) -> Random {
        seed.stream(Purpose::Generator, self as u32)
    }
}

/// The values of one parameter.
pub(super) struct Draws {
    distribution: Distribution,
    random: Random,
}

impl Draws {
    /// For a quantity that may be 0.
    pub fn new(arguments: &Arguments, key: &str, dimension: Dimension, random: Random) -> Result<Self, Diagnostic> {
        Ok(Self { distribution: arguments.read(key, |text| Distribution::parse(text, dimension))?, random })
    }

    pub fn positive(
        arguments: &Arguments,
        key: &str,
        dimension: Dimension,
        random: Random,
    ) -> Result<Self, Diagnostic> {
        let distribution = arguments.read(key, |text| match Distribution::parse(text, dimension)? {
            Distribution::Integers { low: 0, .. } => Err(Diagnostic::error("it must not draw 0")),
            distribution if distribution.mean() > 0.0 => Ok(distribution),
            _ => Err(Diagnostic::error("it must be above 0")),
        });
        Ok(Self { distribution: distribution?, random })
    }

    pub fn is_random(&self) -> bool {
        self.distribution.is_random()
    }

    /// A random value keeps four digits, which keeps files short.
    pub fn draw(&mut self) -> f64 {
        let value = self.distribution.sample(&mut self.random);
        match self.distribution {
            Distribution::Constant(_) | Distribution::Integers { .. } => value,
            _ => format!("{value:.3e}").parse().unwrap_or(value),
        }
    }
}

pub(super) struct Machines {
    pub speed: Draws,
    cores: u32,
}

impl Machines {
    pub fn new(arguments: &Arguments, seed: Seed) -> Result<Self, Diagnostic> {
        let cores = arguments.get("cores").map_or(Ok(1), |_| arguments.count("cores", 1..=MAX_CORES))? as u32;
        Ok(Self { speed: Draws::positive(arguments, "speed", Dimension::Speed, Stream::Speed.of(seed))?, cores })
    }

    pub fn draw(&mut self) -> Host {
        Host { cores: self.cores, ..Host::new(self.speed.draw()) }
    }
}

/// Links with two directions.
pub(super) struct Cables {
    bandwidth: Draws,
    latency: Draws,
    up: Option<Draws>,
}

impl Cables {
    pub fn local(arguments: &Arguments, seed: Seed) -> Result<Self, Diagnostic> {
        Self::new(arguments, "", [Stream::Bandwidth, Stream::Latency, Stream::Up].map(|stream| stream.of(seed)))
    }

    pub fn wide_area(arguments: &Arguments, seed: Seed) -> Result<Self, Diagnostic> {
        Self::new(
            arguments,
            "wan-",
            [Stream::WanBandwidth, Stream::WanLatency, Stream::WanUp].map(|stream| stream.of(seed)),
        )
    }

    fn new(arguments: &Arguments, prefix: &str, [bandwidth, latency, up]: [Random; 3]) -> Result<Self, Diagnostic> {
        let key = |name| format!("{prefix}{name}");
        let rate = |name, random| Draws::positive(arguments, &key(name), Dimension::Bandwidth, random);
        Ok(Self {
            bandwidth: rate("bandwidth", bandwidth)?,
            latency: Draws::new(arguments, &key("latency"), Dimension::Time, latency)?,
            up: arguments.get(&key("up")).map(|_| rate("up", up)).transpose()?,
        })
    }

    /// Whether all of them are alike, both ways.
    pub fn are_equal(&self) -> bool {
        !self.bandwidth.is_random() && !self.latency.is_random() && self.up.is_none()
    }

    /// The way up, and the way down.
    pub fn draw(&mut self) -> [Link; 2] {
        let down = Link::new(self.bandwidth.draw(), self.latency.draw(), Policy::Shared);
        [Link { bandwidth: self.up.as_mut().map_or(down.bandwidth, Draws::draw), ..down }, down]
    }
}

/// The number of hosts of a platform that lists each.
pub(super) fn listed_hosts(arguments: &Arguments, least: u64) -> Result<usize, Diagnostic> {
    arguments.count("hosts", least..=MAX_LISTED_HOSTS as u64).map(|hosts| hosts as usize)
}

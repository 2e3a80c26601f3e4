//! How hosts spend their time, and the energy that follows from it.

use crate::diagnostic::Diagnostic;
use crate::platform::{Host, HostId, Platform};
use crate::units::Dimension;

/// How a host has spent its time so far, in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    /// Time weighted by the share of its cores that had work.
    pub busy: f64,
    /// Time during which it computed at all.
    pub working: f64,
    /// Time weighted by the flop/s in use over its nominal flop/s.
    pub loaded: f64,
    /// Time during which it was off.
    pub off: f64,
}

/// The running account of one host.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Meter {
    usage: Usage,
    since: f64,
    /// The cores that its computations ask for, which may be more than it has.
    pub threads: u64,
}

impl Meter {
    /// Books the time since the last change, during which the host had this speed ratio and state.
    pub fn catch_up(&mut self, now: f64, cores: u32, ratio: f64, on: bool) -> Usage {
        let seconds = now - std::mem::replace(&mut self.since, now);
        let busy = seconds * self.threads.min(cores.into()) as f64 / f64::from(cores);
        if !on {
            self.usage.off += seconds;
        } else if busy * ratio > 0.0 {
            self.usage.busy += busy;
            self.usage.working += seconds;
            self.usage.loaded += (busy * ratio).min(seconds);
        }
        self.usage
    }
}

/// The power that a host draws in its pstate, in watts, from SimGrid's properties `wattage_per_state` and `wattage_off`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wattage {
    /// With no work.
    pub idle: f64,
    /// With next to no work.
    pub epsilon: f64,
    /// With all cores at full speed.
    pub full: f64,
    /// While it is off.
    pub off: f64,
}

impl Wattage {
    /// That of a host, if it states one.
    pub fn of(platform: &Platform, id: HostId) -> Result<Option<Self>, Diagnostic> {
        Self::read(platform.host(id)).map_err(|error| {
            platform.at_host(error.within(format_args!("the wattage of `{}`", platform.host_name(id))), id)
        })
    }

    fn read(host: &Host) -> Result<Option<Self>, Diagnostic> {
        let property = |name, old_name| host.property(name).or_else(|| host.property(old_name));
        let Some(states) = property("wattage_per_state", "watt_per_state") else { return Ok(None) };
        let malformed = || {
            Diagnostic::error(format!("`{states}` has no entry of the right form for pstate {}", host.pstate))
                .help("give `idle:epsilon:all` or `idle:all` in watts for each pstate, separated by commas")
        };
        let entry = states.split(',').nth(host.pstate).ok_or_else(malformed)?;
        let watts = entry.split(':').map(|text| Dimension::Number.parse(text)).collect::<Result<Vec<_>, _>>()?;
        let off = Dimension::Number.parse(property("wattage_off", "watt_off").unwrap_or("0"))?;
        match watts[..] {
            [idle, full] => Ok(Some(Self { idle, epsilon: idle, full, off })),
            [idle, epsilon, full] => Ok(Some(Self { idle, epsilon, full, off })),
            _ => Err(malformed()),
        }
    }

    /// The joules of a host over `seconds`, of which it spent some as `usage` says and the rest idle.
    pub fn joules(&self, usage: &Usage, seconds: f64) -> f64 {
        let idle = (seconds - usage.working - usage.off).max(0.0);
        self.idle * idle
            + self.off * usage.off
            + self.epsilon * usage.working
            + (self.full - self.epsilon) * usage.loaded
    }
}

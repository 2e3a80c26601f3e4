//! The energy and the cost of a run, where the platform states wattages and prices.

use super::{Measure, Outcome};
use crate::diagnostic::Diagnostic;
use crate::engine::{Engine, Wattage};
use crate::platform::{HostId, Platform};
use crate::units::Dimension;

const SECONDS_PER_HOUR: f64 = 3600.0;

/// The tariffs of a platform's hosts.
#[derive(Clone, Debug, Default)]
pub struct Accounts {
    wattages: Vec<(HostId, Wattage)>,
    /// Per hour.
    prices: Vec<(HostId, f64)>,
}

impl Accounts {
    pub fn of(platform: &Platform) -> Result<Self, Diagnostic> {
        let mut accounts = Self::default();
        for host in platform.hosts().filter(|&host| !platform.host(host).properties.is_empty()) {
            accounts.wattages.extend(Wattage::of(platform, host)?.map(|wattage| (host, wattage)));
            if let Some(price) = platform.host(host).property("price") {
                let context = |error| {
                    let error =
                        Diagnostic::from(error).within(format_args!("the `price` of `{}`", platform.host_name(host)));
                    platform.at_host(error, host)
                };
                accounts.prices.push((host, Dimension::Number.parse(price).map_err(context)?));
            }
        }
        Ok(accounts)
    }

    /// Has the engine keep what the accounts need. Call it before the run.
    pub fn open(&self, engine: &mut Engine) {
        if !(self.wattages.is_empty() && self.prices.is_empty()) {
            engine.enable_meters();
        }
    }

    /// Adds `energy`, of all hosts up to the makespan, and `cost`, of renting each host that computed for that long.
    pub fn close(&self, engine: &Engine, outcome: &mut Outcome) {
        let makespan = outcome.makespan();
        if !self.wattages.is_empty() {
            let joules = self.wattages.iter().map(|(host, wattage)| wattage.joules(&engine.usage(*host), makespan));
            outcome.headline("energy", joules.sum::<f64>(), Measure::Energy);
        }
        if !self.prices.is_empty() {
            let rented = self.prices.iter().filter(|(host, _)| engine.usage(*host).working > 0.0);
            let hourly = rented.fold(0.0, |sum, (_, price)| sum + price);
            outcome.headline("cost", hourly * makespan / SECONDS_PER_HOUR, Measure::Number);
        }
    }
}

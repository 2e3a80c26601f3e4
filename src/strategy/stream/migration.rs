//! `migration` and `co-allocation`: two ways for clusters to help each other.

use super::{Decision, Decisions, Event, Needs, Strategy, Travel, View};
use crate::diagnostic::Diagnostic;
use crate::random::{Distribution, Random};
use crate::spec::Arguments;
use crate::units::Dimension;
use crate::workload::stream::parse_share;

/// A server that falls idle takes a task from the longest queue of its own cluster, or else of any.
pub struct Migration {
    share: f64,
    local: Option<Distribution>,
    remote: Option<Distribution>,
}

/// The time of a move, if it is given: the mean of an exponential, or a distribution.
pub fn delay(arguments: &Arguments, key: &str) -> Result<Option<Distribution>, Diagnostic> {
    let read = |_| arguments.read(key, |text| Distribution::parse(text, Dimension::Time));
    Ok(arguments.get(key).map(read).transpose()?.map(|delay| match delay {
        Distribution::Constant(mean) if mean > 0.0 => Distribution::Exponential { mean },
        other => other,
    }))
}

/// Without a delay, the task's input crosses the network.
pub fn travel(delay: Option<Distribution>, random: &mut Random) -> Travel {
    delay.map_or(Travel::Network, |delay| Travel::Takes(delay.sample(random)))
}

impl Migration {
    pub fn new(arguments: &Arguments) -> Result<Self, Diagnostic> {
        let share = arguments.read("share", parse_share)?;
        Ok(Self { share, local: delay(arguments, "local")?, remote: delay(arguments, "remote")? })
    }
}

impl Strategy for Migration {
    fn needs(&self) -> Needs {
        Needs { finishes: true, migrates: self.share > 0.0, pinned: 1.0 - self.share, ..Needs::default() }
    }

    fn on(&mut self, event: Event, view: &View, decisions: &mut Decisions) {
        let Event::Finished { server, .. } = event else { return };
        if view.length(server) != 0 {
            return;
        }
        let found = [(view.cluster_of(server), self.local), (view.all_servers(), self.remote)]
            .into_iter()
            .find_map(|(among, delay)| Some((view.longest_donor(among, decisions.random())?, delay)));
        if let Some((donor, delay)) = found
            && let Some(task) = view.migratable(donor).next_back()
        {
            let travel = travel(delay, decisions.random());
            decisions.push(Decision::Move { task, to: server, travel });
        }
    }
}

/// Lets the dispatch policy use the servers of all clusters.
pub struct CoAllocation {
    pub penalty: f64,
}

impl Strategy for CoAllocation {
    fn needs(&self) -> Needs {
        Needs { co_allocation: Some(self.penalty), ..Needs::default() }
    }

    fn on(&mut self, _: Event, _: &View, _: &mut Decisions) {}
}

//! Trying strategies out before the run.

use std::sync::Arc;

use super::Simulation;
use crate::diagnostic::Error;
use crate::engine::{Engine, Network};
use crate::platform::{HostId, LinkId, Model, Platform};
use crate::progress::Progress;
use crate::strategy::workflow::{Evaluate, Problem, Schedule, Strategy, Worker};

/// Simulates with announced sizes and nominal speeds, again and again, on the same buffers and routes.
pub struct Evaluator {
    problem: Arc<Problem>,
    platform: Arc<Platform>,
    model: Model,
    progress: Arc<Progress>,
    /// Made when first needed, since most strategies try nothing out.
    simulation: Option<Simulation>,
}

impl Evaluator {
    pub(super) fn new(
        problem: &Arc<Problem>,
        platform: &Arc<Platform>,
        model: &Model,
        progress: Arc<Progress>,
    ) -> Self {
        Self {
            problem: Arc::clone(problem),
            platform: Arc::clone(platform),
            model: model.clone(),
            progress,
            simulation: None,
        }
    }

    fn simulation(&mut self) -> &mut Simulation {
        self.simulation.get_or_insert_with(|| {
            let engine = Engine::nominal(Arc::clone(&self.platform), self.model.clone());
            Simulation::new(Arc::clone(&self.problem), engine, false)
        })
    }
}

impl Evaluate for Evaluator {
    fn evaluate(&mut self, strategy: &mut dyn Strategy) -> Result<Option<&Schedule>, Error> {
        self.progress.check_in(0.0)?;
        let simulation = self.simulation();
        simulation.restart();
        match simulation.run(strategy, &mut |_| Ok(())) {
            Err(Error::Stuck(_)) => Ok(None),
            ended => ended.map(|()| Some(simulation.schedule())),
        }
    }

    fn loads(&mut self, from: Worker, to: Worker) -> Vec<(LinkId, f64)> {
        let [from, to] = [from, to].map(|worker| self.problem.machine(worker).host);
        loads(self.simulation().engine().network(), from, to)
    }
}

/// See [`Evaluate::loads`].
pub(super) fn loads(network: &mut Network, from: HostId, to: HostId) -> Vec<(LinkId, f64)> {
    // The factor of large messages, which are the ones that load a link.
    let factor = network.model().bandwidth_factor.at(f64::MAX);
    let crossings = network.crossings(from, to).unwrap_or_default();
    let shared = crossings.iter().filter(|crossing| crossing.shared && crossing.bandwidth > 0.0);
    shared.map(|crossing| (crossing.link, crossing.usage / crossing.bandwidth / factor)).collect()
}

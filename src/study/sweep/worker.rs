//! Doing one run after another on one thread.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::grid::Place;
use super::loader::{Loader, Prepared};
use super::space::Uses;
use super::{Plan, Rows};
use crate::diagnostic::{Diagnostic, Error};
use crate::progress::Progress;
use crate::runner::{Outcome, Run};
use crate::strategy::Choice;

/// Keeps the last runner, which the next run most likely shares.
pub struct Worker<'a> {
    plan: &'a Plan,
    whole: &'a Progress,
    progress: Arc<Progress>,
    last: Option<(Place, Prepared)>,
    /// Those without placeholders, by workload and position.
    strategies: FxHashMap<(usize, usize), Choice>,
    pub rows: Rows,
}

impl<'a> Worker<'a> {
    pub fn new(plan: &'a Plan, whole: &'a Progress) -> Self {
        Self {
            plan,
            whole,
            progress: Arc::new(Progress::part_of(whole)),
            last: None,
            strategies: FxHashMap::default(),
            rows: Rows::new(&plan.manifest.id),
        }
    }

    /// Adds a run's row. It fails only if it is told to stop.
    pub fn run(&mut self, run: u64) -> Result<(), Error> {
        self.progress.check_in(0.0)?;
        let place = self.plan.grid.place(run);
        // A fault that one run meets would otherwise end the sweep at the same place each time it is resumed.
        let result = match panic::catch_unwind(AssertUnwindSafe(|| self.simulate(place))) {
            Ok(Err(Error::Interrupted)) => return Err(Error::Interrupted),
            Ok(Err(stuck @ Error::Stuck(_))) => Err(format!("the run is stuck: {}", stuck.reason())),
            Ok(result) => result.map_err(|error| error.reason()),
            Err(_) => {
                self.last = None;
                Err("the simulator or the strategy panicked".to_owned())
            }
        };
        self.rows.add(run, result);
        self.whole.add_done();
        Ok(())
    }

    fn strategy(&mut self, place: Place) -> Result<Option<Choice>, Diagnostic> {
        let (loader, key) = (&self.plan.loader, (place.workload, place.strategy));
        let Some(given) = loader.design().workloads[place.workload].strategies.get(place.strategy) else {
            return Ok(None);
        };
        if let Some(known) = self.strategies.get(&key) {
            return Ok(Some(known.clone()));
        }
        let choice = loader.strategy(&given.strategy, place.point)?;
        if loader.space.uses(&given.strategy.text) == Uses::default() {
            self.strategies.insert(key, choice.clone());
        }
        Ok(Some(choice))
    }

    fn simulate(&mut self, place: Place) -> Result<Outcome, Error> {
        let (loader, strategy) = (&self.plan.loader, self.strategy(place));
        self.last.take_if(|(last, prepared)| !serves(loader, *last, prepared, place));
        let (_, prepared) = match &mut self.last {
            Some(last) => last,
            none => none.insert((place, loader.prepare(place)?)),
        };
        prepared.runner.run(&Run {
            strategy: strategy?,
            seed: loader.space.seed(place.point),
            metrics_only: true,
            progress: Arc::clone(&self.progress),
            ..Run::default()
        })
    }
}

/// Whether what was prepared for one place also serves another.
fn serves(loader: &Loader, one: Place, prepared: &Prepared, other: Place) -> bool {
    let essence =
        |place: Place| Place { point: loader.space.reduced(place.point, prepared.uses), strategy: 0, ..place };
    essence(one) == essence(other)
}

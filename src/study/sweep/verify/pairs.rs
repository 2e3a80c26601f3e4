//! Trying workloads on platforms. What only some pairs cannot do is a warning: those runs become rows that say why,
//! and the rest go on. What none can do is a mistake.

use indexmap::IndexMap;
use rayon::iter::Either;
use rayon::prelude::*;

use super::{TRIED_VARIANTS, Verifier};
use crate::diagnostic::{Diagnostic, Error};
use crate::format::experiment::Text;
use crate::runner::{Lineup, Runner};
use crate::study::sweep::grid::Place;
use crate::study::sweep::space::{Point, Uses};

/// Trying a value can cost as much as a run, so of a long range only so many are tried, evenly spread.
const TRIED_VALUES: usize = 100;

/// How one workload fares on one platform.
struct Trial {
    place: Place,
    lineup: Lineup,
    warnings: Vec<Diagnostic>,
    /// For each strategy that the experiment gives it, why the workload does not know it.
    refusals: Vec<Option<Diagnostic>>,
}

impl Verifier<'_> {
    /// Returns each workload's lineup.
    pub(super) fn pairs(&mut self) -> Vec<Lineup> {
        let design = self.loader.design();
        let pair = |at: usize| Place {
            platform: at % design.platforms.len(),
            workload: at / design.platforms.len(),
            ..Place::default()
        };
        let pairs = (0..design.platforms.len() * design.workloads.len()).into_par_iter();
        let (trials, misfits): (Vec<Trial>, Vec<Vec<Diagnostic>>) =
            pairs.partition_map(|at| self.try_pair(pair(at)).map_or_else(Either::Right, Either::Left));
        self.found.add(misfits.into_iter().flatten().map(|found| demoted_if(!trials.is_empty(), found)));
        let fitting: Vec<Place> = trials.iter().map(|trial| trial.place).collect();
        for parameter in 0..design.parameters.len() {
            let mistakes = self.try_values(parameter, &fitting);
            self.found.add(mistakes.into_iter().flatten());
        }
        let (mut lineups, mut refusals) = (vec![None; design.workloads.len()], IndexMap::<&str, Vec<_>>::new());
        for trial in trials {
            self.found.add(trial.warnings);
            for (given, refusal) in design.workloads[trial.place.workload].strategies.iter().zip(trial.refusals) {
                refusals.entry(&given.strategy.text).or_default().push(refusal);
            }
            lineups[trial.place.workload].get_or_insert(trial.lineup);
        }
        for verdicts in refusals.into_values() {
            let is_known = verdicts.iter().any(Option::is_none);
            self.found.add(verdicts.into_iter().flatten().map(|found| demoted_if(is_known, found)));
        }
        lineups.into_iter().map(Option::unwrap_or_default).collect()
    }

    fn in_pair(&self, error: Error, place: Place, uses: Uses) -> Vec<Diagnostic> {
        let design = self.loader.design();
        let (platform, workload) = (&design.platforms[place.platform], &design.workloads[place.workload]);
        let pair = format!("`{}` on `{}`", workload.name, platform.name);
        let found = self.explain(error, workload.origin.text(), (place.point, uses));
        found.into_iter().map(|found| if found.is_error() { found.within(&pair) } else { found }).collect()
    }

    /// Tries the first values of all parameters, and failing that the last.
    fn try_pair(&self, place: Place) -> Result<Trial, Vec<Diagnostic>> {
        let [first, last] = self.space.corners().map(|point| Place { point, ..place });
        let prepared = self.loader.prepare(first).or_else(|error| self.loader.prepare(last).map_err(|_| error));
        let runner = prepared.map_err(|error| self.in_pair(error, place, Uses::default()))?.runner;
        let workload = &self.loader.design().workloads[place.workload];
        let (lineup, mut warnings) = (runner.lineup(), runner.warnings().to_vec());
        let refusals: Vec<_> =
            workload.strategies.iter().map(|given| self.refusal(&*runner, &given.strategy)).collect();
        for (given, _) in workload.strategies.iter().zip(&refusals).filter(|(_, refusal)| refusal.is_none()) {
            let error = runner.check(self.loader.strategy(&given.strategy, place.point).ok().as_ref()).err();
            let found = error.into_iter().flat_map(|error| self.in_pair(error, place, Uses::default()));
            warnings.extend(found.map(|found| demoted_if(true, found)));
        }
        for skipped in lineup.skipped.iter().filter(|_| workload.strategies.is_empty()) {
            let warning = Diagnostic::warning(format!("`{}` is left out for `{}`", skipped.strategy, workload.name));
            warnings.push(warning.help("it would take long; list it under `strategies` to run it"));
        }
        Ok(Trial { place, lineup, warnings, refusals })
    }

    /// The mistakes of the first value that suits no pair, whether the other parameters are at their first or last.
    fn try_values(&self, parameter: usize, pairs: &[Place]) -> Option<Vec<Diagnostic>> {
        let uses = Uses::parameter(parameter);
        let users: Vec<Place> =
            pairs.iter().copied().filter(|&pair| self.loader.pair_uses(pair).includes(uses)).collect();
        let mistakes = |value: &Point| {
            let points = self.space.corners().map(|corner| self.space.borrowing(corner, parameter, *value));
            let mut first = None;
            for place in users.iter().flat_map(|&pair| points.map(|point| Place { point, ..pair })) {
                let error = self.loader.prepare(place).err()?;
                first.get_or_insert_with(|| self.in_pair(error, place, uses));
            }
            first
        };
        self.space.variants(uses, TRIED_VALUES).par_iter().find_map_first(mistakes)
    }

    fn refusal(&self, runner: &dyn Runner, strategy: &Text) -> Option<Diagnostic> {
        let uses = self.space.uses(&strategy.text);
        self.space.variants(uses, TRIED_VARIANTS).into_iter().find_map(|point| {
            let error = self.loader.strategy(strategy, point).and_then(|choice| runner.recognise(&choice)).err()?;
            self.explain(error.into(), strategy, (point, uses)).pop()
        })
    }
}

fn demoted_if(others_run: bool, found: Diagnostic) -> Diagnostic {
    if others_run && found.is_error() { found.within("some runs will fail").demoted() } else { found }
}

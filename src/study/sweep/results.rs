//! All runs of a sweep, merged.

use indexmap::{IndexMap, IndexSet};

use super::grid::{Factor, Grid, Place};
use super::manifest::Manifest;
use super::rows::{Field, Line};
use super::space::Space;
use super::{Plan, Rows};
use crate::format::experiment::Experiment;
use crate::random::Seed;
use crate::study::Estimate;
use crate::study::statistics::Estimator;
use crate::units::Dimension;

const MEASURED: &str = "measured_";

/// The runs of a finished sweep in their fixed order, however they were shared out.
#[derive(Clone, Debug)]
pub struct Results {
    pub(crate) experiment: Experiment,
    pub(crate) manifest: Manifest,
    /// In the order of the columns.
    pub(crate) factors: Vec<Factor>,
    /// All that any run has, in order of appearance. One that shares its name with a parameter is `measured_NAME`.
    pub(crate) metrics: Vec<Field>,
    /// The first replication of each combination.
    pub(crate) combinations: Vec<Place>,
    grid: Grid,
    space: Space,
    /// For each run its values, by position among the metrics, or why it has none. Later metrics may be left off.
    rows: Vec<Result<Box<[f64]>, String>>,
    estimator: Estimator,
}

/// Puts the values of rows, whose layouts differ, into common columns.
#[derive(Default)]
struct Columns {
    metrics: IndexMap<String, Field>,
    /// The columns of each layout, by the numbers of its journal and itself.
    layouts: rustc_hash::FxHashMap<(usize, usize), Vec<usize>>,
}

impl Columns {
    fn arrange(&mut self, key: (usize, usize), fields: &[Field], values: &[f64]) -> Box<[f64]> {
        let columns = self.layouts.entry(key).or_insert_with(|| {
            let column = |field: &Field| {
                let entry = self.metrics.entry(field.name.clone());
                let index = entry.index();
                entry.or_insert_with(|| field.clone());
                index
            };
            fields.iter().map(column).collect()
        });
        let mut arranged = vec![f64::NAN; self.metrics.len()];
        columns.iter().zip(values).for_each(|(column, value)| arranged[*column] = *value);
        arranged.into()
    }
}

impl Results {
    /// The journals must hold every run.
    pub(super) fn new(plan: &Plan, manifest: Manifest, journals: Vec<Rows>) -> Self {
        let mut found = vec![None; plan.runs() as usize];
        for (journal, rows) in journals.iter().enumerate() {
            for (run, line) in rows.lines.iter().filter_map(|line| Some((line.run()?, line))) {
                found[run as usize].get_or_insert((journal, line));
            }
        }
        let mut columns = Columns::default();
        let rows = found.into_iter().map(|found| match found {
            Some((journal, Line::Done(_, layout, values))) => {
                Ok(columns.arrange((journal, *layout), journals[journal].layout(*layout), values))
            }
            Some((_, Line::Failed(_, reason))) => Err(reason.clone()),
            _ => unreachable!("every run is done"),
        });
        let (grid, space) = (plan.grid.clone(), plan.loader.space.clone());
        let (rows, design) = (rows.collect(), plan.loader.design());
        let mut metrics: Vec<Field> = columns.metrics.into_values().collect();
        for metric in &mut metrics {
            while design.parameters.iter().any(|parameter| parameter.name.text == metric.name) {
                metric.name.insert_str(0, MEASURED);
            }
        }
        Self {
            rows,
            metrics,
            factors: Factor::all(design),
            combinations: (0..grid.runs())
                .map(|run| grid.place(run))
                .filter(|place| place.point.replication == 0)
                .collect(),
            estimator: Estimator::new(space.replications as usize),
            experiment: plan.loader.experiment.clone(),
            manifest,
            grid,
            space,
        }
    }

    /// How many runs there are.
    pub fn runs(&self) -> u64 {
        self.grid.runs()
    }

    /// How many of them failed.
    pub fn failed(&self) -> u64 {
        self.rows.iter().filter(|row| row.is_err()).count() as u64
    }

    /// Why a run failed, if it did.
    pub fn reason(&self, run: u64) -> Option<&str> {
        self.rows[run as usize].as_ref().err().map(String::as_str)
    }

    pub(crate) fn place(&self, run: u64) -> Place {
        self.grid.place(run)
    }

    pub(crate) fn seed(&self, place: Place) -> Seed {
        self.space.seed(place.point)
    }

    pub(crate) fn value(&self, run: u64, metric: usize) -> Option<f64> {
        self.rows[run as usize].as_ref().ok()?.get(metric).copied().filter(|value| value.is_finite())
    }

    /// The runs of each combination.
    pub(crate) fn replications(&self) -> u64 {
        self.space.replications.into()
    }

    /// How many replications of a combination failed.
    pub(crate) fn failures(&self, place: Place) -> u64 {
        self.grid.replications_of(place).filter(|&run| self.reason(run).is_some()).count() as u64
    }

    /// What explains a missing mean: `failed`, or a flag such as `overloaded` that held in any replication.
    pub(crate) fn obstacle(&self, place: Place) -> Option<&str> {
        let holds = |flag: usize| self.grid.replications_of(place).any(|run| self.value(run, flag) == Some(1.0));
        let flag = (0..self.metrics.len()).find(|&at| self.metrics[at].flag && holds(at));
        (self.failures(place) > 0).then_some("failed").or(flag.map(|at| self.metrics[at].name.as_str()))
    }

    pub(crate) fn metric(&self, name: &str) -> Option<usize> {
        self.metrics.iter().position(|metric| metric.name == name)
    }

    /// The metric that a workload is judged by, if any run has it.
    pub(crate) fn objective(&self, workload: usize) -> Option<usize> {
        let name = self.experiment.design.workloads[workload].objective.as_ref()?;
        self.metrics.iter().position(|metric| metric.name.trim_start_matches(MEASURED) == name)
    }

    /// Those of all workloads, each once.
    pub(crate) fn objectives(&self) -> Vec<usize> {
        let all = (0..self.experiment.design.workloads.len()).filter_map(|workload| self.objective(workload));
        all.collect::<IndexSet<_>>().into_iter().collect()
    }

    pub(crate) fn name(&self, factor: Factor) -> &str {
        factor.name(&self.experiment.design)
    }

    pub(crate) fn factor(&self, name: &str) -> Option<Factor> {
        self.factors.iter().copied().find(|&factor| self.name(factor) == name)
    }

    /// The factors that have more than one value.
    pub(crate) fn varying_factors(&self) -> Vec<Factor> {
        let varies = |&factor: &Factor| {
            self.combinations.iter().any(|&place| self.label(place, factor) != self.label(Place::default(), factor))
        };
        self.factors.iter().copied().filter(varies).collect()
    }

    /// Over the replications. There is no mean unless all have a value: that of the survivors would flatter.
    pub(crate) fn estimate(&self, place: Place, metric: usize) -> Estimate {
        self.estimator.of(self.grid.replications_of(place).map(|run| self.value(run, metric)))
    }

    /// What a factor is at a place, as the experiment writes it.
    pub(crate) fn label(&self, place: Place, factor: Factor) -> &str {
        let design = &self.experiment.design;
        match factor {
            Factor::Platform => &design.platforms[place.platform].name,
            Factor::Workload => &design.workloads[place.workload].name,
            Factor::Model => design.models.get(place.model).map_or("default", |model| &model.text),
            Factor::Parameter(index) => self.space.value(index, place.point),
            Factor::Strategy => {
                design.workloads[place.workload].strategies.get(place.strategy).map_or("", |strategy| &strategy.name)
            }
        }
    }

    /// Its value in the base unit, for a parameter whose values are numbers.
    pub(crate) fn quantity(&self, place: Place, factor: Factor) -> Option<(Dimension, f64)> {
        if let Factor::Parameter(index) = factor { self.space.quantity(index, place.point) } else { None }
    }
}

//! Job streams. They drive the engine directly: a task on its core is one activity, and an arrival is none.

mod arrivals;
mod dispatcher;
mod explain;
mod failures;
mod layout;
mod overload;
mod records;
mod results;
mod servers;
mod simulation;
mod statistics;
mod transport;

use std::sync::Arc;

use self::dispatcher::Dispatcher;
use self::layout::Layout;
use self::simulation::Simulation;
use super::{Accounts, Lineup, Options, Outcome, Run, Runner};
use crate::diagnostic::{Diagnostic, Error};
use crate::engine::{Engine, Network};
use crate::platform::{Model, ModelKind, Platform};
use crate::spec::Spec;
use crate::strategy::Choice;
use crate::strategy::stream::{self, Needs, Strategy};
use crate::workload::stream::Stream;

const GANG_LINEUP: [&str; 2] = ["easy-backfill", "fcfs"];
const LINEUP: [&str; 9] = [
    "central-queue",
    "least-work-remaining",
    "shortest-queue",
    "join-idle-queue",
    "power-of-d(d=2)",
    "random + sharing-threshold",
    "sita-e",
    "round-robin",
    "random",
];
const CLUSTERS_LINEUP: [&str; 2] = ["shortest-queue + migration", "shortest-queue + co-allocation"];
/// A single run already averages many jobs, so a comparison makes only as many as hold this many, within the range.
const COMPARED_JOBS: u64 = 2_000_000;
const REPLICATIONS: (u64, u64) = (3, 10);

/// The choice that leaves each source the strategy that the stream gives it.
struct AsWritten;

struct StreamRunner {
    stream: Arc<Stream>,
    layout: Layout,
    model: Model,
    accounts: Accounts,
    warnings: Vec<Diagnostic>,
}

pub(super) fn prepare(
    platform: &Arc<Platform>,
    stream: &Arc<Stream>,
    options: &Options,
) -> Result<Box<dyn Runner>, Error> {
    options.allow_only(&["hosts", "noise"], "a job stream")?;
    check_stream(stream)?;
    let (layout, warnings) = Layout::new(platform, stream, options)?;
    let (model, accounts) = (options.model(platform, ModelKind::Lv08), Accounts::of(platform)?);
    Ok(Box::new(StreamRunner { stream: Arc::clone(stream), layout, model, accounts, warnings }))
}

/// Finds the mistakes of a stream and of its strategies that need no platform.
pub(crate) fn check_stream(stream: &Stream) -> Result<(), Error> {
    let mut mistakes = stream.mistakes();
    for source in &stream.sources {
        let mistake = source.strategy.as_ref().and_then(|spec| stream::build(spec).err());
        mistakes.extend(mistake.map(|mistake| source.locate("strategy", mistake)));
    }
    mistakes
        .extend(stream.strategy.as_ref().and_then(|spec| stream::build(spec).err()).map(|error| stream.locate(error)));
    if mistakes.is_empty() { Ok(()) } else { Err(Error::Input(mistakes)) }
}

fn named(name: &str) -> Choice {
    Choice::from(name.parse::<Spec>().expect("the names of built-in strategies are well formed"))
}

impl StreamRunner {
    /// The strategy of each source.
    fn choices(&self, chosen: Option<&Choice>) -> Vec<Choice> {
        let is_as_written = |choice: &Choice| choice.make::<AsWritten>(|_| Err(Diagnostic::error(""))).is_ok();
        let chosen = chosen.filter(|choice| !is_as_written(choice));
        let choices = self.stream.sources.iter().zip(&self.layout.feeds).map(|(source, feed)| {
            let written = source.strategy.as_ref().or(self.stream.strategy.as_ref());
            let usual =
                || named(if feed.widest > 1 || source.sizing_log().is_some() { "fcfs" } else { "shortest-queue" });
            chosen.cloned().or_else(|| written.cloned().map(Choice::from)).unwrap_or_else(usual)
        });
        choices.collect()
    }

    /// One for each source, except that those which co-allocate under the same strategy share one.
    fn dispatchers(&self, choices: &[Choice]) -> Result<Vec<Dispatcher>, Diagnostic> {
        let mut dispatchers: Vec<Dispatcher> = Vec::new();
        for (index, choice) in choices.iter().enumerate() {
            let strategy: Box<dyn Strategy> = choice.make(stream::build)?;
            let (needs, name) = (strategy.needs(), choice.to_string());
            self.check_needs(index, &needs, &name)?;
            match dispatchers.iter_mut().find(|other| needs.co_allocation.is_some() && other.name == name) {
                Some(shared) => shared.add_feed(index, &self.layout),
                None => dispatchers.push(Dispatcher::new(name, strategy, index, &self.layout)),
            }
        }
        Ok(dispatchers)
    }

    fn check_needs(&self, index: usize, needs: &Needs, name: &str) -> Result<(), Diagnostic> {
        let (feed, source) = (&self.layout.feeds[index], &self.stream.sources[index]);
        let servers = self.layout.reach(index, needs);
        if feed.widest > 1 && !needs.gangs {
            let error = Diagnostic::error(format!("`{name}` cannot run jobs that need several cores at once"));
            let help = "use `fcfs` or `easy-backfill`, or split such jobs into tasks with `rigid = false` in a source";
            return Err(source.locate("cores", error.help(help)));
        }
        if feed.widest as usize > servers.len() {
            let (widest, cores) = (feed.widest, servers.len());
            let error = Diagnostic::error(format!("a job needs {widest} cores at once, and its cluster has {cores}"));
            return Err(source
                .locate("cores", error.help(format!("`--max-cores {cores}` narrows such jobs, and lengthens them"))));
        }
        let Some(from) = feed.host else { return Ok(()) };
        let mut network = Network::new(Arc::clone(&self.layout.platform), self.model.clone());
        let mut hosts = self.layout.servers[servers].chunk_by(|a, b| a.host == b.host).map(|cores| cores[0].host);
        match hosts.find(|&to| to != from && network.crossings(from, to).is_err()) {
            Some(to) => Err(source.locate("dispatcher", self.layout.platform.no_route(from, to))),
            None => Ok(()),
        }
    }

    fn start(&self, run: &Run) -> Result<Simulation<'_>, Error> {
        let dispatchers = self.dispatchers(&self.choices(run.strategy.as_ref()))?;
        let mut engine = Engine::new(Arc::clone(&self.layout.platform), self.model.clone(), run.seed);
        self.accounts.open(&mut engine);
        engine.observe(run.observer.as_ref());
        Simulation::new(&self.layout, engine, dispatchers, run)
    }
}

impl Runner for StreamRunner {
    fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    fn lineup(&self) -> Lineup {
        let mut names = if self.layout.has_gangs() { GANG_LINEUP.to_vec() } else { LINEUP.to_vec() };
        if !self.layout.has_gangs() && self.layout.clusters.len() > 1 {
            names.extend(CLUSTERS_LINEUP);
        }
        let mut strategies: Vec<_> = names.iter().map(|name| named(name)).collect();
        match &self.choices(None)[..] {
            [first, rest @ ..] if rest.iter().all(|other| other.to_string() == first.to_string()) => {
                strategies.extend((!names.contains(&first.to_string().as_str())).then(|| first.clone()));
            }
            _ => strategies.push(Choice::custom("as written", || AsWritten)),
        }
        let replications = (COMPARED_JOBS / self.layout.jobs).clamp(REPLICATIONS.0, REPLICATIONS.1) as u32;
        Lineup { strategies, objective: "mean_response", replications, ..Lineup::default() }
    }

    fn recognise(&self, strategy: &Choice) -> Result<(), Diagnostic> {
        self.choices(Some(strategy))[0].make(stream::build).map(drop)
    }

    fn check(&self, strategy: Option<&Choice>) -> Result<(), Error> {
        self.start(&Run { strategy: strategy.cloned(), ..Run::default() }).map(drop)
    }

    fn run(&self, run: &Run) -> Result<Outcome, Error> {
        let mut simulation = self.start(run)?;
        simulation.run(&run.progress)?;
        let mut outcome = simulation.outcome(run);
        self.accounts.close(&simulation.engine, &mut outcome);
        Ok(outcome)
    }
}

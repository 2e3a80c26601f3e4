//! What every schedule must obey. It works from the platform and the workflow, not from what strategies are told.

use gridloom::Seed;
use gridloom::engine::{Engine, Event, Network};
use gridloom::platform::{HostId, ModelKind};
use gridloom::strategy::workflow::{Cargo, Problem, Run, Schedule, Transfer, Worker};
use gridloom::units::Dimension;
use gridloom::workload::workflow::TaskId;

use super::Case;

type Verdict = Result<(), String>;

macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        if $holds {} else { return Err(format!($($message)*)) }
    };
}

struct Validator<'a> {
    case: &'a Case,
    hosts: Vec<HostId>,
    data_host: Option<Worker>,
    schedule: &'a Schedule,
    /// By task.
    runs: Vec<Vec<&'a Run>>,
    /// When each host was off.
    outages: Vec<(HostId, f64, f64)>,
    slack: f64,
}

pub fn validate(case: &Case, problem: &Problem, schedule: &Schedule) -> Verdict {
    let mut runs = vec![Vec::new(); case.workflow.task_count()];
    schedule.runs.iter().for_each(|run| runs[run.task.index()].push(run));
    let validator = Validator {
        case,
        hosts: problem.machines().iter().map(|machine| machine.host).collect(),
        data_host: problem.data_host(),
        schedule,
        runs,
        outages: outages(case, schedule.makespan),
        slack: 1e-8 * (1.0 + schedule.makespan),
    };
    validator.completeness()?;
    schedule.runs.iter().try_for_each(|run| validator.duration(run).and_then(|()| validator.inputs(run)))?;
    validator.room()?;
    validator.transfers()
}

fn outages(case: &Case, until: f64) -> Vec<(HostId, f64, f64)> {
    let mut engine = Engine::new(case.platform.clone(), ModelKind::Raw.into(), Seed(0));
    let off = case.platform.hosts().filter(|&host| !engine.is_up(host));
    let mut outages: Vec<_> = off.map(|host| (host, 0.0, f64::INFINITY)).collect();
    while engine.advance_until(until) {
        match engine.pop_event() {
            Some(Event::HostDown(host)) => outages.push((host, engine.now(), f64::INFINITY)),
            Some(Event::HostUp(host)) => outages.iter_mut().rfind(|outage| outage.0 == host).unwrap().2 = engine.now(),
            _ => {}
        }
    }
    outages
}

impl Validator<'_> {
    fn stays_up(&self, worker: Worker, from: f64, to: f64) -> bool {
        let overlaps = |&(host, down, up): &(HostId, f64, f64)| {
            host == self.hosts[worker.index()] && down < to - self.slack && up > from + self.slack
        };
        !self.outages.iter().any(overlaps)
    }

    fn completeness(&self) -> Verdict {
        for task in self.case.workflow.ids() {
            let runs = &self.runs[task.index()];
            require!(runs.iter().any(|run| run.completed), "{task:?} never ends");
            require!(runs.len() == 1 || !self.outages.is_empty(), "{task:?} runs twice without a failure");
            if let Some(data_host) = self.data_host.filter(|_| self.case.workflow.task(task).output_bytes > 0.0) {
                let collected = runs.iter().any(|run| run.completed && run.worker == data_host)
                    || self
                        .schedule
                        .transfers
                        .iter()
                        .any(|it| it.cargo == Cargo::Output(task) && it.to == data_host && it.completed);
                require!(collected, "the output of {task:?} is not collected");
            }
        }
        let ends = self.schedule.runs.iter().map(|run| run.end).chain(self.schedule.transfers.iter().map(|it| it.end));
        require!(ends.fold(0.0, f64::max) == self.schedule.makespan, "the makespan is not the last end");
        Ok(())
    }

    fn duration(&self, run: &Run) -> Verdict {
        let (workflow, platform, host) = (&self.case.workflow, &self.case.platform, self.hosts[run.worker.index()]);
        require!(self.stays_up(run.worker, run.start, run.end), "{run:?} is on a host that is off");
        let column = workflow.timed_hosts().position(|name| name == platform.host_name(host));
        let stated = workflow.seconds(run.task).iter().find(|timing| Some(timing.host as usize) == column);
        let seconds =
            stated.map_or(workflow.task(run.task).flops.unwrap_or(0.0) / platform.host(host).speed, |it| it.seconds);
        let slowed = platform.bindings().iter().any(|it| it.target == gridloom::platform::Target::Speed(host));
        let excess = run.end - run.start - seconds;
        let holds = match (run.completed, slowed) {
            (true, false) => excess.abs() <= self.slack,
            (true, true) => excess >= -self.slack,
            (false, _) => !self.stays_up(run.worker, run.start, run.end + 2.0 * self.slack),
        };
        require!(holds || self.case.options.noise.is_some(), "{run:?} should take {seconds}");
        Ok(())
    }

    /// Whether a cargo is on a host at a date: it was made or delivered there, and the host has been on ever since.
    fn holds(&self, cargo: Cargo, worker: Worker, date: f64) -> bool {
        let kept = |since: f64| since <= date + self.slack && self.stays_up(worker, since, date);
        let made = match cargo.ends(&self.case.workflow).0 {
            Some(TaskId(maker)) => {
                self.runs[maker as usize].iter().any(|it| it.completed && it.worker == worker && kept(it.end))
            }
            None => self.data_host == Some(worker),
        };
        made || self
            .schedule
            .transfers
            .iter()
            .any(|it| it.cargo == cargo && it.completed && it.to == worker && kept(it.end))
    }

    fn inputs(&self, run: &Run) -> Verdict {
        let workflow = &self.case.workflow;
        let staged = self.data_host.is_some() && workflow.task(run.task).input_bytes > 0.0;
        let edges = workflow.input_indices(run.task).map(|edge| Cargo::Edge(edge as u32));
        for cargo in edges.chain(staged.then_some(Cargo::Input(run.task))) {
            require!(self.holds(cargo, run.worker, run.start), "{run:?} starts without {cargo:?}");
        }
        Ok(())
    }

    fn room(&self) -> Verdict {
        for run in &self.schedule.runs {
            let beside = |other: &&Run| {
                std::ptr::eq(*other, run)
                    || (other.worker == run.worker
                        && other.start <= run.start
                        && run.start < other.end
                        && run.end > run.start)
            };
            let tasks = || self.schedule.runs.iter().filter(beside).map(|other| self.case.workflow.task(other.task));
            let host = self.case.platform.host(self.hosts[run.worker.index()]);
            let memory = host.property("memory").map_or(f64::INFINITY, |text| Dimension::Size.parse(text).unwrap());
            require!(tasks().map(|task| task.cores).sum::<u32>() <= host.cores, "{run:?} finds too few cores");
            require!(tasks().map(|task| task.memory).sum::<f64>() <= memory, "{run:?} finds too little memory");
        }
        Ok(())
    }

    fn transfers(&self) -> Verdict {
        let (platform, workflow) = (&self.case.platform, &self.case.workflow);
        let mut network = Network::new(platform.clone(), self.case.options.model(platform, ModelKind::Lv08));
        for transfer @ &Transfer { cargo, from, to, start, end, .. } in &self.schedule.transfers {
            let bytes = match cargo {
                Cargo::Edge(edge) => workflow.edges()[edge as usize].bytes,
                Cargo::Input(task) => workflow.task(task).input_bytes,
                Cargo::Output(task) => workflow.task(task).output_bytes,
            };
            let alone = network.estimate(self.hosts[from.index()], self.hosts[to.index()], bytes);
            let alone = alone.map_err(|_| format!("{transfer:?} has no route"))?.seconds;
            require!(from != to && self.holds(cargo, from, start), "{transfer:?} sends what is not there");
            require!(
                self.stays_up(from, start, end) && self.stays_up(to, start, end),
                "{transfer:?} uses a host that is off"
            );
            require!(
                !transfer.completed || (transfer.bytes == bytes && end - start >= alone - self.slack),
                "{transfer:?} is too fast"
            );
        }
        Ok(())
    }
}

#[test]
fn the_validator_finds_each_kind_of_fault() {
    let platform = super::bus(&[r#"speed="1f""#; 2], r#"bandwidth="1Bps""#, "");
    let case = Case::new(&platform, super::parse("digraph { node [size=4]; a -> b [size=1]; a -> c [size=1] }"));
    let (runner, sound) = (case.runner().unwrap(), case.schedule("heft"));
    type Fault = fn(&mut Schedule);
    let faults: [(Fault, &str); 5] = [
        (|it| it.runs[0].start = 1.0, "should take 4"),
        (|it| it.transfers[0].completed = false, "starts without"),
        (|it| it.runs[2].worker = it.runs[1].worker, "too few cores"),
        (|it| it.transfers[0].start += 0.5, "too fast"),
        (|it| it.runs[1].completed = false, "never ends"),
    ];
    for (spoil, words) in faults {
        let mut schedule = sound.clone();
        spoil(&mut schedule);
        let fault = validate(&case, runner.problem(), &schedule).unwrap_err();
        assert!(fault.contains(words), "{fault}");
    }
}

//! `min-min`, `max-min` and `sufferage`: weigh the waiting tasks against each other, and map the winner as `mct` would.
//!
//! The textbook loop weighs every task on every slave at each step. Here equal tasks are weighed once, a task is
//! weighed again only when one of its two best slaves has changed, and only a window of the smallest (`min-min`) or
//! largest sizes takes part. For `min-min` and `max-min` the window changes nothing if a task with more flops never
//! has fewer bytes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::estimates::Estimates;
use super::{Mapped, Mapping};
use crate::diagnostic::Diagnostic;
use crate::spec::{Arguments, Parameter};
use crate::strategy::bag::{Slave, SlaveId, Strategy, TaskId, View, sort_key};
use crate::strategy::{Entry, Listing};
use crate::workload::bag::{Task, TaskQueue};

/// The default window is this over the number of tasks, which covers every size in bags of up to 1,400.
const WEIGHINGS: u32 = 2_000_000;

const WINDOW: &[Parameter] = &[Parameter {
    name: "window",
    default: None,
    meaning: "how many sizes of task are weighed at each step (by default 2 million over the number of tasks)",
}];

pub const MIN_MIN: Entry<Box<dyn Strategy>> = Entry {
    listing: Listing {
        name: "min-min",
        aliases: &["minmin"],
        summary: "Maps first the task that can end soonest.",
        parameters: WINDOW,
        source: "Ibarra and Kim 1977",
    },
    build: |arguments| build(arguments, Rule::MinMin),
};

pub const MAX_MIN: Entry<Box<dyn Strategy>> = Entry {
    listing: Listing {
        name: "max-min",
        aliases: &["maxmin"],
        summary: "Maps first the task whose earliest end is latest.",
        parameters: WINDOW,
        source: "Ibarra and Kim 1977",
    },
    build: |arguments| build(arguments, Rule::MaxMin),
};

pub const SUFFERAGE: Entry<Box<dyn Strategy>> = Entry {
    listing: Listing {
        name: "sufferage",
        aliases: &[],
        summary: "Maps first the task that would lose most on its second-best slave.",
        parameters: WINDOW,
        source: "Maheswaran, Ali, Siegel, Hensgen and Freund 1999",
    },
    build: |arguments| build(arguments, Rule::Sufferage),
};

fn build(arguments: &Arguments, rule: Rule) -> Result<Box<dyn Strategy>, Diagnostic> {
    let width = arguments.get("window").map(|_| arguments.count("window", 1..=u32::MAX.into())).transpose()?;
    Ok(Box::new(Mapped(Batch {
        rule,
        width: width.map(|width| width as usize),
        typical: None,
        estimates: Estimates::default(),
        window: Vec::new(),
        rest: BinaryHeap::new(),
        spare: TaskQueue::default(),
    })))
}

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    MinMin,
    MaxMin,
    Sufferage,
}

/// The waiting tasks of one size.
struct Kind {
    rank: u64,
    size: Task,
    tasks: TaskQueue,
    /// While it holds.
    verdict: Option<Verdict>,
}

#[derive(Clone, Copy)]
struct Verdict {
    /// The highest wins.
    claim: f64,
    end: f64,
    /// The best, then the one beside it that the claim depends on.
    slaves: [SlaveId; 2],
}

struct Batch {
    rule: Rule,
    width: Option<usize>,
    /// The slave of median speed, by whose times the sizes are ranked.
    typical: Option<Slave>,
    estimates: Estimates,
    /// By rank, the highest first.
    window: Vec<Kind>,
    /// The rank, the first and the end of each run of equal tasks outside the window.
    rest: BinaryHeap<(u64, Reverse<TaskId>, TaskId)>,
    /// Saves an allocation for each kind.
    spare: TaskQueue,
}

impl Batch {
    fn fill_window(&mut self, view: &View) {
        let width = self.width.unwrap_or((WEIGHINGS / view.tasks().count()).max(1) as usize);
        while let Some(&(rank, Reverse(first), end)) = self.rest.peek() {
            let (size, is_full) = (Task { release: 0.0, ..view.tasks().get(first) }, self.window.len() >= width);
            match self.window.last_mut() {
                Some(kind) if kind.size == size => kind.tasks.push(first..end),
                _ if is_full => break,
                _ => {
                    let mut tasks = std::mem::take(&mut self.spare);
                    tasks.push(first..end);
                    self.window.push(Kind { rank, size, tasks, verdict: None });
                }
            }
            self.rest.pop();
        }
    }

    fn weigh(rule: Rule, estimates: &Estimates, size: &Task) -> Option<Verdict> {
        let [best, second] =
            if rule == Rule::Sufferage { estimates.best(size) } else { [estimates.best::<1>(size)[0]; 2] };
        let (end, slave) = best?;
        let (second_end, second_slave) = second.unwrap_or((end, slave));
        let claim = match rule {
            Rule::MinMin => -end,
            Rule::MaxMin => end,
            Rule::Sufferage => second_end - end,
        };
        Some(Verdict { claim, end, slaves: [slave, second_slave] })
    }

    fn forget_verdicts(&mut self) {
        self.window.iter_mut().for_each(|kind| kind.verdict = None);
    }
}

impl Mapping for Batch {
    fn start(&mut self, view: &View) {
        let mut slaves = view.slaves().to_vec();
        slaves.sort_by_key(|slave| sort_key(slave.speed));
        (self.typical, self.estimates) = (slaves.get(slaves.len() / 2).copied(), Estimates::new(view));
    }

    fn add(&mut self, tasks: Range<TaskId>, view: &View) {
        self.estimates.advance(view);
        self.forget_verdicts();
        for (run, size) in view.tasks().runs(tasks) {
            let seconds = sort_key(self.typical.map_or(0.0, |slave| slave.seconds(&size)));
            let (rank, size) =
                (if self.rule == Rule::MinMin { !seconds } else { seconds }, Task { release: 0.0, ..size });
            let place = self.window.partition_point(|kind| kind.rank > rank);
            match self.window.get_mut(place) {
                Some(kind) if kind.size == size => kind.tasks.push(run),
                Some(_) => {
                    let mut tasks = TaskQueue::default();
                    tasks.push(run);
                    self.window.insert(place, Kind { rank, size, tasks, verdict: None });
                    let last = self.window.pop().expect("the window is not empty");
                    self.rest.extend(last.tasks.runs().map(|run| (last.rank, Reverse(run.start), run.end)));
                }
                None => self.rest.push((rank, Reverse(run.start), run.end)),
            }
        }
    }

    fn change(&mut self, slave: SlaveId, view: &View) {
        self.estimates.change(slave, view);
        self.forget_verdicts();
    }

    fn next(&mut self, view: &View) -> Option<(TaskId, SlaveId)> {
        self.fill_window(view);
        let mut winner: Option<(usize, Verdict)> = None;
        for (place, kind) in self.window.iter_mut().enumerate() {
            let verdict = kind.verdict.or_else(|| Self::weigh(self.rule, &self.estimates, &kind.size))?;
            kind.verdict = Some(verdict);
            if winner.is_none_or(|(_, best)| verdict.claim > best.claim) {
                winner = Some((place, verdict));
            }
        }
        let (place, Verdict { end, slaves: [slave, _], .. }) = winner?;
        let task = self.window[place].tasks.pop_front(1)?.start;
        if self.window[place].tasks.is_empty() {
            self.spare = self.window.remove(place).tasks;
        }
        self.estimates.occupy(slave, end);
        for kind in &mut self.window {
            kind.verdict.take_if(|verdict| verdict.slaves.contains(&slave));
        }
        Some((task, slave))
    }
}

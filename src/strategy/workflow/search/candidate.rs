//! A plan in a form that is easy to vary.

use crate::diagnostic::Error;
use crate::strategy::workflow::{Decision, Event, Plan, Strategy, View, Worker};
use crate::workload::workflow::TaskId;

/// A host and a rank for each task. Tasks that have their inputs overtake those that lack some, so any ranks will do,
/// and the order on each host follows a change of hosts by itself.
#[derive(Clone, Debug, Default)]
pub(super) struct Candidate {
    pub workers: Vec<Worker>,
    pub ranks: Vec<u32>,
    /// Tasks that are not overtaken. Only so can a host wait for a task that matters more than those at hand.
    pub in_turn: Vec<bool>,
}

impl Candidate {
    pub fn of(plan: &Plan) -> Self {
        let tasks = plan.steps.len();
        let mut candidate =
            Self { workers: vec![Worker(0); tasks], ranks: vec![0; tasks], in_turn: vec![false; tasks] };
        plan.steps.iter().for_each(|&(task, worker)| candidate.workers[task.index()] = worker);
        candidate.rank_as(plan.steps.iter().map(|step| step.0));
        candidate
    }

    /// Leaves room between the ranks.
    pub fn rank_as(&mut self, order: impl Iterator<Item = TaskId>) {
        order.zip(1..).for_each(|(task, place)| self.ranks[task.index()] = 16 * place);
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.workers.clone_from(&other.workers);
        self.ranks.clone_from(&other.ranks);
        self.in_turn.clone_from(&other.in_turn);
    }
}

impl Strategy for Candidate {
    fn on(&mut self, event: Event, view: &dyn View, decisions: &mut Vec<Decision>) -> Result<(), Error> {
        if event == Event::Start {
            decisions.extend(view.problem().workflow().ids().map(|task| {
                let index = task.index();
                Decision::Assign {
                    task,
                    worker: self.workers[index],
                    rank: self.ranks[index],
                    in_turn: self.in_turn[index],
                }
            }));
        }
        Ok(())
    }
}

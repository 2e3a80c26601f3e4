//! Strategies of the caller's own.

use gridloom::random::Random;
use gridloom::strategy::stream::{
    self as policy, Decision, Decisions, Dispatch, Event, Joined, Strategy, Task, TaskId, Travel, View,
};

use super::*;

struct Always(usize);

impl Dispatch for Always {
    fn place(&mut self, _: &Task, _: &View, _: &mut Random) -> usize {
        self.0
    }
}

/// Answers every event through a function.
struct Scripted(fn(Event, &View, &mut Decisions));

impl Strategy for Scripted {
    fn on(&mut self, event: Event, view: &View, decisions: &mut Decisions) {
        self.0(event, view, decisions);
    }
}

fn three_tasks(strategy: Choice) -> Result<Outcome, Error> {
    attempt(&cluster(3), &stream(1, "gaps = 100\ntasks = 3\nflops = 4"), Some(strategy), 0)
}

#[test]
fn one_method_makes_a_dispatcher_that_joins_built_in_parts() {
    holds(&three_tasks(policy::custom("first", || Always(0))).unwrap(), &[("mean_response", 12.0)]);
    // The second and third task find the first there, and go to the next two servers in turn.
    let cyclic = || policy::part(&"sharing-cyclic(T=1)".parse().unwrap()).unwrap();
    let joined = policy::custom("first + cyclic", move || Joined::new([Box::new(Always(0)), cyclic()]));
    holds(&three_tasks(joined).unwrap(), &[("mean_response", 4.0), ("local_migration_share", 2.0 / 3.0)]);
}

#[test]
fn a_timer_can_move_a_task() {
    // At 101 the third task leaves for the next server, so the second ends last, at 108.
    let rebalance = Scripted(|event, view, decisions| match event {
        Event::Ready(task) if view.length(0) == 2 => {
            decisions.push(Decision::Wake { tag: task.0.into(), date: view.now() + 1.0 })
        }
        Event::Timer(tag) => {
            decisions.push(Decision::Move { task: TaskId(tag as u32), to: 1, travel: Travel::Takes(2.0) })
        }
        _ => {}
    })
    .0;
    let joined = move || Joined::new([Box::new(Always(0)) as Box<dyn Strategy>, Box::new(Scripted(rebalance))]);
    holds(&three_tasks(policy::custom("timed", joined)).unwrap(), &[("mean_task_response", (4.0 + 8.0 + 7.0) / 3.0)]);
}

#[test]
fn wrong_decisions_are_errors() {
    let complaint = |strategy| three_tasks(strategy).unwrap_err().to_string();
    assert!(
        complaint(policy::custom("far", || Always(3))).contains("`far` assigns a task to a server that is not its own")
    );
    let made_up = || Scripted(|_, _, decisions| decisions.assign(TaskId(99), 0));
    assert!(complaint(policy::custom("made up", made_up)).contains("a task that is not ready"));
    assert!(complaint(policy::custom("idle", || Scripted(|_, _, _| {}))).contains("`idle` has yet to assign"));
}

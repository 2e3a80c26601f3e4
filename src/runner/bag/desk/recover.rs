//! Tasks that change hands: lost with their slave, or yielded to another.

use std::ops::Range;

use super::{Desk, File, Stop};
use crate::diagnostic::{Error, Stuck};
use crate::runner::bag::messages::{Command, Job, Jobs, Thief};
use crate::strategy::bag::{Event, SlaveId, TaskId};
use crate::units::{Seconds, grouped};
use crate::workload::bag::TaskQueue;

/// A bag is given up when a slave has lost its tasks so often in a row, and no other slave fares better.
const MAX_FRUITLESS_TRIES: u32 = 10_000;

impl Desk {
    pub fn set_up(&mut self, slave: SlaveId, up: bool) -> Result<(), Error> {
        self.recorder.borrow_mut().set_up(slave, up, self.view.now);
        self.view.set_up(slave, up);
        if up {
            self.unstopped += 1;
            self.dismissals.iter_mut().for_each(|dismissals| dismissals.push_back(slave));
            self.tell(Event::Up(slave))?;
            return self.offer(slave);
        }
        let fresh = File {
            failures: self.files[slave].failures + 1,
            fruitless: self.files[slave].fruitless,
            ..File::default()
        };
        let File { held, stop, .. } = std::mem::replace(&mut self.files[slave], fresh);
        self.unstopped -= usize::from(stop != Stop::Delivered);
        self.view.held_count -= u64::from(held.len());
        self.sendable.retain(|(addressee, _)| *addressee != slave);
        self.tell(Event::Down(slave))?;
        if self.retry(held.runs())? { self.check_progress(slave) } else { Ok(()) }
    }

    /// Has the unfinished ones among these tasks given out again. Returns whether there were any.
    fn retry(&mut self, tasks: impl Iterator<Item = Range<TaskId>>) -> Result<bool, Error> {
        let mut lost = TaskQueue::default();
        tasks.flatten().filter(|task| self.put_back(*task)).for_each(|task| lost.push(task..task + 1));
        self.recorder.borrow_mut().retries += u64::from(lost.len());
        lost.runs().try_for_each(|run| self.tell(Event::Ready(run)))?;
        Ok(!lost.is_empty())
    }

    /// A slave holds the task no longer. Returns whether it now waits: it is unfinished, and has no other copy.
    pub(super) fn put_back(&mut self, task: TaskId) -> bool {
        if let Some(others) = self.copies.get_mut(&task).filter(|others| **others > 0) {
            *others -= 1;
            return false;
        }
        !self.recorder.borrow().is_finished(task) && self.view.put_back(task)
    }

    /// Ends a run that would go on for ever, because no slave stays up for as long as a task takes.
    fn check_progress(&mut self, slave: SlaveId) -> Result<(), Error> {
        let record = self.recorder.borrow();
        let tries = |slave: SlaveId, file: &File| {
            if record.tallies[slave].tasks == file.fruitless.1 { file.fruitless.0 } else { 0 }
        };
        let count = tries(slave, &self.files[slave]) + 1;
        self.files[slave].fruitless = (count, record.tallies[slave].tasks);
        let is_promising = |(slave, file): (SlaveId, &File)| {
            tries(slave, file) < MAX_FRUITLESS_TRIES / 100
                && file.held.runs().flatten().any(|task| !record.is_finished(task))
        };
        if count < MAX_FRUITLESS_TRIES || self.files.iter().enumerate().any(is_promising) {
            return Ok(());
        }
        let host = self.shortcuts.platform().host_name(self.view.slaves()[slave].host);
        Err(Error::Stuck(Stuck {
            date: Seconds(self.view.now),
            summary: "tasks are lost again and again".into(),
            waits: vec![format!(
                "the slave on `{host}` has failed {} times in a row before it could end a task",
                grouped(count.into())
            )],
        }))
    }

    /// Moves yielded tasks to the thief's file, and sends them on if they came by way of the master.
    pub(super) fn take_yield(
        &mut self,
        victim: SlaveId,
        jobs: Vec<Job>,
        thief: Thief,
        directly: bool,
    ) -> Result<(), Error> {
        self.files[thief.slave].robbing.take_if(|(asked, _)| *asked == victim);
        // What is no longer in the victim's file has been given out again; what is finished needs no file.
        let mut moved = Jobs::new();
        for job in jobs {
            if self.let_go(victim, job.tasks.clone()) > 0 {
                let record = self.recorder.borrow();
                let first = job.tasks.clone().find(|task| !record.is_finished(*task));
                moved.extend(first.map(|first| Job { tasks: first..job.tasks.end, ..job }));
            }
        }
        let mut count = 0;
        if !self.view.is_up(thief.slave) || self.files[thief.slave].failures != thief.failures {
            self.retry(moved.into_iter().map(|job| job.tasks))?;
        } else if !moved.is_empty() {
            for job in &moved {
                self.entrust(thief.slave, job.tasks.clone());
                count += job.tasks.len() as u32;
            }
            if !directly {
                self.post(thief.slave, Command::Work(moved));
            }
        }
        self.tell(Event::Stolen { victim, thief: thief.slave, count })
    }
}

//! A queue of tasks in which consecutive ones take no memory.

use std::collections::VecDeque;
use std::ops::Range;

use super::TaskId;

#[derive(Clone, Debug, Default)]
pub(crate) struct TaskQueue {
    /// None is empty.
    runs: VecDeque<Range<TaskId>>,
    len: u32,
}

impl TaskQueue {
    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn front(&self) -> Option<TaskId> {
        self.runs.front().map(|run| run.start)
    }

    #[inline]
    pub fn push(&mut self, tasks: Range<TaskId>) {
        self.len += tasks.len() as u32;
        match self.runs.back_mut() {
            Some(last) if last.end == tasks.start => last.end = tasks.end,
            _ if tasks.is_empty() => {}
            _ => self.runs.push_back(tasks),
        }
    }

    /// Takes the consecutive tasks at the front, up to `most`, which is at least 1.
    #[inline]
    pub fn pop_front(&mut self, most: u32) -> Option<Range<TaskId>> {
        let run = self.runs.front_mut()?;
        let taken = run.start..run.start + most.min(run.end - run.start);
        run.start = taken.end;
        if run.start == run.end {
            self.runs.pop_front();
        }
        self.len -= taken.len() as u32;
        Some(taken)
    }

    /// Takes out those of `tasks` that it holds. The nearer they are to the front, the sooner it is done.
    pub fn remove(&mut self, tasks: Range<TaskId>) {
        let (mut wanted, mut at) = (tasks.len() as u32, 0);
        while let Some(run) = self.runs.get(at).filter(|_| wanted > 0).cloned() {
            let common = run.start.max(tasks.start)..run.end.min(tasks.end);
            if common.is_empty() {
                at += 1;
                continue;
            }
            self.runs.remove(at);
            for rest in [common.end..run.end, run.start..common.start].into_iter().filter(|rest| !rest.is_empty()) {
                self.runs.insert(at, rest);
            }
            self.len -= common.len() as u32;
            wanted = wanted.saturating_sub(common.len() as u32);
        }
    }

    pub fn runs(&self) -> impl DoubleEndedIterator<Item = Range<TaskId>> + '_ {
        self.runs.iter().cloned()
    }
}

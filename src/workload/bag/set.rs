//! A set of tasks that takes no memory while they join it roughly in order.

use std::collections::VecDeque;

use super::TaskId;

#[derive(Clone, Debug, Default)]
pub(crate) struct TaskSet {
    /// How many words of 64 members each came before `words`.
    full_words: u32,
    /// The first of them is never full.
    words: VecDeque<u64>,
}

impl TaskSet {
    #[inline]
    pub fn contains(&self, task: TaskId) -> bool {
        let Some(at) = (task / 64).checked_sub(self.full_words) else { return true };
        self.words.get(at as usize).is_some_and(|word| word >> (task % 64) & 1 == 1)
    }

    /// Returns whether the task is new.
    #[inline]
    pub fn insert(&mut self, task: TaskId) -> bool {
        let Some(at) = (task / 64).checked_sub(self.full_words) else { return false };
        if at as usize >= self.words.len() {
            self.grow_to(at as usize);
        }
        let (word, bit) = (&mut self.words[at as usize], 1 << (task % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        if *word == u64::MAX {
            self.drop_full_words();
        }
        is_new
    }

    #[cold]
    fn grow_to(&mut self, at: usize) {
        self.words.resize(at + 1, 0);
    }

    #[cold]
    fn drop_full_words(&mut self) {
        while self.words.front() == Some(&u64::MAX) {
            self.words.pop_front();
            self.full_words += 1;
        }
    }

    /// The first task that is not in the set.
    #[inline]
    pub fn first_missing(&self) -> TaskId {
        64 * self.full_words + self.words.front().map_or(0, |word| word.trailing_ones())
    }
}

//! Prefetching what the actors that wake soon will touch. It changes no result.

use super::process::Body;
use super::world::{NOBODY, World};
use crate::engine::prefetch::prefetch;

/// Buffers for the stages, each of which needs what the one before has fetched.
#[derive(Default)]
pub struct Lookahead {
    operations: Vec<u32>,
    processes: Vec<usize>,
}

impl Lookahead {
    #[inline]
    pub fn prefetch(&mut self, world: &mut World, bodies: &[Option<Body>]) {
        world.engine.look_ahead(|token| {
            if let Ok(operation) = u32::try_from(token) {
                prefetch(&world.operations[operation]);
                self.operations.push(operation);
            }
        });
        if !self.operations.is_empty() {
            self.follow_operations(world, bodies);
        }
    }

    #[inline(never)]
    fn follow_operations(&mut self, world: &World, bodies: &[Option<Body>]) {
        let waiters = self.operations.drain(..).flat_map(|operation| world.operations[operation].waiters);
        self.processes.clear();
        self.processes.extend(waiters.filter(|&process| process != NOBODY).map(|process| process as usize));
        for &process in &self.processes {
            prefetch(&world.turns[process]);
            prefetch(&bodies[process]);
        }
        let mailboxes = self.processes.iter().flat_map(|&process| world.turns[process].mailboxes);
        let queues = mailboxes.filter_map(|mailbox| world.post.queues.get(mailbox as usize));
        queues.clone().for_each(prefetch);
        self.processes.iter().filter_map(|&process| bodies[process].as_deref()).for_each(prefetch);
        queues.filter(|queue| queue.first != NOBODY).for_each(|queue| prefetch(&world.operations[queue.first]));
    }
}

//! Prefetching what the actors that wake soon will touch. It changes no result.

use super::operation::Operation;
use super::process::Body;
use super::world::{NOBODY, World};
use crate::prefetch::prefetch;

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
        if let Some(mailbox) = world.crowded_mailbox.take() {
            follow_queue(world, bodies, mailbox);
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

/// Those who wait in a mailbox are served in order, so each is taken one stage further at each match.
#[inline(never)]
fn follow_queue(world: &World, bodies: &[Option<Body>], mailbox: u32) {
    let at = |id: u32| (id != NOBODY).then(|| &world.operations[id]);
    let waiter = |operation: &Operation| {
        operation.waiters.into_iter().find(|&process| process != NOBODY).map(|process| process as usize)
    };
    let Some(first) = at(world.post.queues[mailbox as usize].first) else { return };
    if let Some(process) = waiter(first) {
        bodies[process].as_deref().into_iter().for_each(prefetch);
        world.turns[process]
            .mailboxes
            .iter()
            .filter_map(|&other| world.post.queues.get(other as usize))
            .for_each(prefetch);
    }
    let Some(second) = at(first.next) else { return };
    if let Some(process) = waiter(second) {
        prefetch(&world.turns[process]);
        prefetch(&bodies[process]);
    }
    if second.slot != NOBODY {
        world.post.prefetch(mailbox, second.slot);
    }
    at(second.next).into_iter().for_each(prefetch);
}

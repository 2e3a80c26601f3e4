//! The uses of resources by flows: a block for each flow, threaded into a list for each link or cell.

use std::ops::{Index, IndexMut, Range};

use super::{Demand, NONE};

/// One flow on one resource.
#[derive(Clone, Copy, Debug, Default)]
pub struct Use {
    /// The share of the resource that the flow takes per unit of level.
    pub load: f64,
    pub flow: u32,
    /// A `Place`, with its kind in the top two bits.
    place: u32,
    previous: u32,
    pub next: u32,
}

/// Where a use is entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Nowhere: its flow has this resource alone, or has not begun to use it.
    Resource(u32),
    Link(u32),
    /// On a watched link, for a flow in a group.
    Cell(u32),
}

const ON_LINK: u32 = 1 << 30;
const IN_CELL: u32 = 2 << 30;

impl Use {
    #[inline(always)]
    pub fn place(&self) -> Place {
        match self.place {
            ..ON_LINK => Place::Resource(self.place),
            ON_LINK..IN_CELL => Place::Link(self.place - ON_LINK),
            _ => Place::Cell(self.place - IN_CELL),
        }
    }

    #[inline(always)]
    pub fn move_to(&mut self, place: Place) {
        self.place = match place {
            Place::Resource(resource) => resource,
            Place::Link(link) => ON_LINK + link,
            Place::Cell(cell) => IN_CELL + cell,
        };
    }

    /// Its resource, for a flow that is about to begin.
    #[inline(always)]
    pub fn resource(&self) -> usize {
        debug_assert!(self.place < ON_LINK);
        self.place as usize
    }
}

/// All uses.
#[derive(Debug, Default)]
pub struct Uses {
    uses: Vec<Use>,
    /// By length, the first free block. Each names the next in its first use.
    free: Vec<u32>,
}

impl Uses {
    /// A block with a use for each load of the demand.
    #[inline(always)]
    pub fn claim(&mut self, flow: u32, demand: &Demand) -> Range<u32> {
        let length = demand.loads.len();
        if length == 0 {
            return 0..0;
        }
        let start = match self.free.get_mut(length) {
            Some(first) if *first != NONE => std::mem::replace(first, self.uses[*first as usize].next) as usize,
            _ => self.grow(length),
        };
        for (place, load) in self.uses[start..start + length].iter_mut().zip(demand.loads) {
            (place.load, place.flow, place.place) = (load.share * demand.weight, flow, load.resource);
        }
        start as u32..(start + length) as u32
    }

    #[cold]
    fn grow(&mut self, length: usize) -> usize {
        self.free.resize(self.free.len().max(length + 1), NONE);
        self.uses.resize(self.uses.len() + length, Use::default());
        self.uses.len() - length
    }

    #[inline]
    pub fn free(&mut self, block: Range<u32>) {
        if !block.is_empty() {
            self[block.start].next = std::mem::replace(&mut self.free[block.len()], block.start);
        }
    }

    #[inline]
    pub fn push(&mut self, head: &mut u32, index: u32) {
        (self[index].previous, self[index].next) = (NONE, *head);
        if *head != NONE {
            self[*head].previous = index;
        }
        *head = index;
    }

    #[inline]
    pub fn unlink(&mut self, head: &mut u32, index: u32) {
        let Use { previous, next, .. } = self[index];
        *(if previous == NONE { head } else { &mut self[previous].next }) = next;
        if next != NONE {
            self[next].previous = previous;
        }
    }

    #[inline]
    pub fn block(&self, block: &Range<u32>) -> &[Use] {
        &self.uses[block.start as usize..block.end as usize]
    }

    pub fn list(&self, head: u32) -> impl Iterator<Item = &Use> {
        let at = |index: u32| (index != NONE).then(|| &self[index]);
        std::iter::successors(at(head), move |current| at(current.next))
    }
}

impl Index<u32> for Uses {
    type Output = Use;

    #[inline]
    fn index(&self, index: u32) -> &Use {
        &self.uses[index as usize]
    }
}

impl IndexMut<u32> for Uses {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut Use {
        &mut self.uses[index as usize]
    }
}

//! `sita-e`: each server takes one interval of sizes, chosen so that all have the same load.

use rand::RngExt;

use super::sizes::Sizes;
use super::{Decisions, Event, Strategy, View};
use crate::diagnostic::Diagnostic;
use crate::random::Random;
use crate::units::{Dimension, grouped};

#[derive(Default)]
pub struct SitaE {
    sizes: Sizes,
    /// For each server but the last: the share of all flop/s that it and those before it have.
    shares: Vec<f64>,
    cutoffs: Vec<f64>,
}

impl SitaE {
    fn interval(&self, size: f64, random: &mut Random) -> usize {
        let first = self.cutoffs.partition_point(|&cutoff| cutoff < size);
        if self.cutoffs.get(first) != Some(&size) {
            return first;
        }
        // Tasks of this one size bring more work than is left for one server, so they are divided.
        let [below, through] = [size.next_down(), size].map(|size| self.sizes.up_to(size).mean);
        let work = below + (through - below) * random.random::<f64>();
        self.shares.partition_point(|share| share * self.sizes.all().mean < work)
    }
}

impl Strategy for SitaE {
    fn begin(&mut self, view: &View) -> Result<(), Diagnostic> {
        let (total, mut so_far) = (view.speeds().sum::<f64>(), 0.0);
        self.sizes = Sizes::new(&view.scope.sizes);
        for speed in view.speeds().take(view.servers().len() - 1) {
            so_far += speed;
            self.shares.push(so_far / total);
            self.cutoffs.push(self.sizes.bringing(so_far / total));
        }
        Ok(())
    }

    fn on(&mut self, event: Event, view: &View, decisions: &mut Decisions) {
        if let Event::Ready(task) = event {
            let server = view.servers().start + self.interval(view.task(task).flops, decisions.random());
            decisions.assign(task, server);
        }
    }

    fn peak_load(&self, view: &View) -> Option<f64> {
        Some(view.load())
    }

    fn note(&self) -> Option<String> {
        describe_cutoffs(&self.cutoffs)
    }
}

/// A sentence that gives the first few cutoffs, if there are any.
pub fn describe_cutoffs(cutoffs: &[f64]) -> Option<String> {
    const SHOWN: usize = 8;
    let shown: Vec<_> = cutoffs.iter().take(SHOWN).map(|&cutoff| Dimension::Work.show(cutoff)).collect();
    match cutoffs.len() {
        0 => None,
        1..=SHOWN => Some(format!("Cutoffs: {}.", shown.join(", "))),
        count => Some(format!("Cutoffs: {} and {} more.", shown.join(", "), grouped((count - SHOWN) as u64))),
    }
}

//! The arguments of `threads`.

use crate::diagnostic::Diagnostic;
use crate::runner::deployment::Keywords;
use crate::units::{Dimension, grouped};

pub const KEYS: [&str; 15] = [
    "count",
    "serial_flops",
    "parallel_flops",
    "state_bytes",
    "transient_bytes",
    "result_bytes",
    "sections",
    "section_flops",
    "nesting",
    "shared_bytes",
    "changed_bytes",
    "checkpoint",
    "timeout",
    "servers",
    "strategy",
];

const MAX_THREADS: usize = 1_000_000;
/// Of all threads together, with each nested entry. The same limit holds for checkpoints.
pub const MAX_SECTIONS: usize = 1_000_000_000;
/// Of flops or bytes; sums of such amounts stay finite.
const MAX_AMOUNT: f64 = 1e30;

#[derive(Clone, Copy, Debug)]
pub struct Program {
    pub count: usize,
    pub serial_flops: f64,
    /// Of all threads, outside the lock.
    pub parallel_flops: f64,
    /// What migrates with a thread: its state without the transient part.
    pub shipped_bytes: f64,
    pub result_bytes: f64,
    /// For each thread.
    pub sections: usize,
    pub section_flops: f64,
    /// How often a section enters the lock.
    pub nesting: usize,
    pub shared_bytes: f64,
    /// What a section changes of the shared data, where only that is sent.
    pub changed_bytes: Option<f64>,
    /// Seconds of computing between a thread's checkpoints.
    pub checkpoint: Option<f64>,
    /// Seconds that servers wait for a lost client.
    pub timeout: f64,
}

impl Program {
    pub fn read(arguments: &mut Keywords) -> Self {
        if !arguments.has("count") {
            arguments.report(
                "count",
                Diagnostic::error("`threads` needs `count`").help("add `<argument value=\"count=16\"/>`"),
            );
        }
        let [serial_flops, parallel_flops, section_flops] = ["serial_flops", "parallel_flops", "section_flops"]
            .map(|key| arguments.quantity(key, Dimension::Work, 0.0..=MAX_AMOUNT).unwrap_or(0.0));
        let mut size = |key, most| arguments.quantity(key, Dimension::Size, 0.0..=most);
        let [state_bytes, result_bytes, shared_bytes] =
            ["state_bytes", "result_bytes", "shared_bytes"].map(|key| size(key, MAX_AMOUNT).unwrap_or(0.0));
        let program = Self {
            serial_flops,
            parallel_flops,
            section_flops,
            result_bytes,
            shared_bytes,
            shipped_bytes: state_bytes - size("transient_bytes", state_bytes).unwrap_or(0.0),
            changed_bytes: size("changed_bytes", shared_bytes),
            count: arguments.count("count", 1..=MAX_THREADS).unwrap_or(1),
            sections: arguments.count("sections", 0..=MAX_SECTIONS).unwrap_or(0),
            nesting: arguments.count("nesting", 1..=1000).unwrap_or(1),
            checkpoint: arguments.quantity("checkpoint", Dimension::Time, 0.0..=1e12).filter(|seconds| *seconds > 0.0),
            timeout: arguments.quantity("timeout", Dimension::Time, 0.0..=1e12).unwrap_or(30.0),
        };
        if program.count * program.sections * program.nesting > MAX_SECTIONS {
            let most = grouped(MAX_SECTIONS as u64);
            arguments.report(
                "sections",
                Diagnostic::error(format!("the threads may enter the lock at most {most} times in all")),
            );
        }
        if program.sections == 0 && section_flops + shared_bytes > 0.0 && !arguments.has("sections") {
            let warning =
                Diagnostic::warning("no thread enters the lock, so `section_flops` and `shared_bytes` have no effect");
            arguments.report("sections", warning.help("add `sections=N`, the number for each thread"));
        }
        program
    }

    /// Of all threads, inside the lock.
    pub fn locked_flops(&self) -> f64 {
        (self.count * self.sections) as f64 * self.section_flops
    }

    /// Of one thread, inside the lock and out.
    pub fn thread_flops(&self) -> f64 {
        (self.parallel_flops + self.locked_flops()) / self.count as f64
    }

    /// Of one thread before, between and after its sections.
    pub fn stretch_flops(&self) -> f64 {
        self.parallel_flops / (self.count * (self.sections + 1)) as f64
    }

    /// What a server that is so many versions behind has to fetch. `None` is one that has no copy.
    pub fn bytes_to_catch_up(&self, versions: Option<u64>) -> f64 {
        match (versions, self.changed_bytes) {
            (Some(0), _) => 0.0,
            (Some(versions), Some(changed)) => self.shared_bytes.min(changed * versions as f64),
            _ => self.shared_bytes,
        }
    }
}

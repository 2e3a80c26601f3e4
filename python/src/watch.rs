//! Working without the GIL, in a way that Ctrl-C or an exception in a strategy can stop.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use gridloom::Error;
use gridloom::progress::Progress;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use crate::errors::exception;

pub const ONE_THREAD: usize = 1;
/// For rayon, 0 threads are one for each core.
pub const ALL_CORES: usize = 0;
/// As much as the command's main thread has.
const STACK_BYTES: usize = 8 << 20;
const SIGNAL_PERIOD: Duration = Duration::from_millis(50);

/// Follows one call from Python, and keeps the first exception that was raised during it.
#[derive(Clone, Default)]
pub struct Watch {
    pub progress: Arc<Progress>,
    raised: Arc<OnceLock<PyErr>>,
}

impl Watch {
    /// Calls into Python, unless the work is to stop. An exception stops it.
    pub fn attempt<T>(&self, call: impl FnOnce(Python<'_>) -> PyResult<T>) -> Option<T> {
        if self.has_raised() {
            return None;
        }
        Python::attach(|py| {
            let keep = |error| {
                self.raised.get_or_init(|| error);
                self.progress.stop();
            };
            call(py).map_err(keep).ok()
        })
    }

    pub fn has_raised(&self) -> bool {
        self.raised.get().is_some()
    }

    /// The result for Python. An exception comes before whatever the stopped work made of it.
    pub fn conclude<T>(&self, py: Python<'_>, result: Result<T, Error>) -> PyResult<T> {
        self.raised.get().map_or_else(|| result.map_err(exception), |error| Err(error.clone_ref(py)))
    }

    /// Does `work` on other threads, while this one looks out for signals, which Python shows only to the main thread.
    ///
    /// The threads end with the call, so that a process that forks later inherits no pool whose threads are gone.
    pub fn supervise<T: Send>(
        &self,
        py: Python<'_>,
        threads: usize,
        work: impl FnOnce() -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        // With a lasting thread state, each call of a strategy only has to take the GIL.
        let serve = |thread: ThreadBuilder| Python::attach(|py| py.detach(|| thread.run()));
        let pool = || ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        let result = py.detach(|| pool().build_scoped(serve, |pool| self.wait_for(pool, work)));
        self.conclude(py, result.map_err(|error| PyRuntimeError::new_err(error.to_string()))?)
    }

    fn wait_for<T: Send>(&self, pool: &ThreadPool, work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
        let (sender, receiver) = channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work())));
            loop {
                match receiver.recv_timeout(SIGNAL_PERIOD) {
                    Ok(result) => return result,
                    Err(RecvTimeoutError::Timeout) => self.attempt(|py| py.check_signals()),
                    // The work has panicked, which the scope passes on.
                    Err(RecvTimeoutError::Disconnected) => return Err(Error::Interrupted),
                };
            }
        })
    }
}

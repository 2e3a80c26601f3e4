//! The JSON Trace Event Format: a host is a process, each of its lanes a thread, and each activity a slice.

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{Dialect, Owner, lane_name, status};
use crate::engine::{Action, Activity, Ending};
use crate::format::output::OutputFile;
use crate::platform::{HostId, Platform};
use crate::runner::record::{Placed, Track};

/// The process that holds the counters of all links.
const LINKS: usize = 1;

pub struct Perfetto {
    platform: Arc<Platform>,
    /// Processes and threads draw on one series of ids, as in Linux, where equal ids mean a main thread.
    last_id: usize,
    processes: FxHashMap<HostId, usize>,
    threads: FxHashMap<(HostId, Track, u32), usize>,
}

/// Shown in microseconds. Perfetto counts whole nanoseconds, and drops a slice that overlaps the next by one.
struct Nanoseconds(u128);

impl Nanoseconds {
    fn at(date: f64) -> Self {
        Self((date * 1e9).round() as u128)
    }
}

impl fmt::Display for Nanoseconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

impl Perfetto {
    pub fn new(platform: &Arc<Platform>) -> Self {
        let (processes, threads) = Default::default();
        Self { platform: Arc::clone(platform), last_id: LINKS, processes, threads }
    }

    fn process(&mut self, out: &mut OutputFile, host: HostId) -> io::Result<usize> {
        if let Some(&pid) = self.processes.get(&host) {
            return Ok(pid);
        }
        self.last_id += 1;
        let (pid, name) = (self.last_id, Value::from(self.platform.host_name(host)));
        self.processes.insert(host, pid);
        write!(out, ",\n{{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":{pid},\"args\":{{\"name\":{name}}}}}")?;
        Ok(pid)
    }

    fn thread(&mut self, out: &mut OutputFile, pid: usize, key: (HostId, Track, u32)) -> io::Result<usize> {
        if let Some(&tid) = self.threads.get(&key) {
            return Ok(tid);
        }
        self.last_id += 1;
        let (tid, name) = (self.last_id, lane_name(key.1, key.2));
        self.threads.insert(key, tid);
        write!(out, ",\n{{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":{pid},\"tid\":{tid},")?;
        write!(out, "\"args\":{{\"name\":\"{name}\"}}}}")?;
        Ok(tid)
    }

    /// The members of a slice's `args` that depend on its kind.
    fn details(&self, &Activity { action, amount, .. }: &Activity) -> String {
        match action {
            Action::Compute(threads) => format!("\"flops\":{amount},\"threads\":{threads}"),
            Action::Read(disk) | Action::Write(disk) => {
                format!("\"bytes\":{amount},\"disk\":{}", Value::from(self.platform.disk(disk).name.as_str()))
            }
            Action::Transfer(from) => {
                format!("\"bytes\":{amount},\"from\":{}", Value::from(self.platform.host_name(from)))
            }
        }
    }
}

impl Dialect for Perfetto {
    fn open(&mut self, out: &mut OutputFile) -> io::Result<()> {
        writeln!(out, "{{\"traceEvents\":[")?;
        write!(out, "{{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":{LINKS},\"args\":{{\"name\":\"links\"}}}}")
    }

    /// A slice is written whole, at its end.
    fn began(&mut self, _: &mut OutputFile, _: &Placed) -> io::Result<()> {
        Ok(())
    }

    fn ended(&mut self, out: &mut OutputFile, placed: &Placed, date: f64, ending: Ending) -> io::Result<()> {
        let (host, start) = (placed.activity.host, Nanoseconds::at(placed.activity.start));
        let (pid, duration) = (self.process(out, host)?, Nanoseconds(Nanoseconds::at(date).0 - start.0));
        let (name, kind, details) = (Value::from(placed.name()), placed.kind(), self.details(&placed.activity));
        placed.lanes.iter().try_for_each(|&lane| {
            let tid = self.thread(out, pid, (host, placed.track(), lane))?;
            write!(out, ",\n{{\"ph\":\"X\",\"name\":{name},\"cat\":\"{kind}\",\"pid\":{pid},\"tid\":{tid},")?;
            write!(out, "\"ts\":{start},\"dur\":{duration},\"args\":{{{details},\"status\":\"{}\"}}}}", status(ending))
        })
    }

    fn set(&mut self, out: &mut OutputFile, date: f64, owner: Owner, variable: &str, value: f64) -> io::Result<()> {
        let (pid, name) = match owner {
            Owner::Host(host) => (self.process(out, host)?, Value::from("host")),
            Owner::Link(link) => (LINKS, Value::from(self.platform.link_name(link))),
        };
        let (date, value) = (Nanoseconds::at(date), Value::from(value));
        write!(out, ",\n{{\"ph\":\"C\",\"name\":{name},\"pid\":{pid},\"ts\":{date},")?;
        write!(out, "\"args\":{{\"{variable}\":{value}}}}}")
    }

    fn close(&mut self, out: &mut OutputFile) -> io::Result<()> {
        writeln!(out, "\n]}}")
    }
}

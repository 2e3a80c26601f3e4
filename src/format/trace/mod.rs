//! Trace files, written while the run goes on: Paje for ViTE and `pj_dump`, and JSON for Perfetto.

mod paje;
mod perfetto;

use std::io;
use std::path::Path;
use std::sync::Arc;

use self::paje::Paje;
use self::perfetto::Perfetto;
use super::output::OutputFile;
use crate::diagnostic::Diagnostic;
use crate::engine::Ending;
use crate::platform::{HostId, LinkId, Platform, Target};
use crate::runner::record::{Placed, Sink, Track};

/// Starts a trace in the format that the file's ending names. The file appears when the sink is finished.
pub fn create(path: &Path, platform: &Arc<Platform>) -> Result<Box<dyn Sink>, Diagnostic> {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    let dialect: Box<dyn Dialect> = match ending.to_str() {
        // SimGrid calls its Paje files `.trace`.
        Some("paje" | "trace") => Box::new(Paje::new(platform)),
        Some("json") => Box::new(Perfetto::new(platform)),
        _ => {
            return Err(Diagnostic::error(format!("cannot tell the format of the trace `{}`", path.display()))
                .help("end its name in `.paje` for ViTE and pj_dump, or in `.json` for Perfetto"));
        }
    };
    let mut trace = Trace { platform: Arc::clone(platform), dialect, file: OutputFile::create(path)?, written: Ok(()) };
    trace.write(|dialect, out| dialect.open(out));
    Ok(Box::new(trace))
}

/// What a profile changes.
#[derive(Clone, Copy)]
enum Owner {
    Host(HostId),
    Link(LinkId),
}

/// How one format spells events.
trait Dialect: Send {
    fn open(&mut self, out: &mut OutputFile) -> io::Result<()>;
    fn began(&mut self, out: &mut OutputFile, placed: &Placed) -> io::Result<()>;
    fn ended(&mut self, out: &mut OutputFile, placed: &Placed, date: f64, ending: Ending) -> io::Result<()>;
    fn set(&mut self, out: &mut OutputFile, date: f64, owner: Owner, variable: &str, value: f64) -> io::Result<()>;
    fn close(&mut self, out: &mut OutputFile) -> io::Result<()>;
}

struct Trace {
    platform: Arc<Platform>,
    dialect: Box<dyn Dialect>,
    file: OutputFile,
    /// After a failure nothing more is written.
    written: io::Result<()>,
}

impl Trace {
    fn write(&mut self, write: impl FnOnce(&mut dyn Dialect, &mut OutputFile) -> io::Result<()>) {
        if self.written.is_ok() {
            self.written = write(self.dialect.as_mut(), &mut self.file);
        }
    }
}

impl Sink for Trace {
    fn began(&mut self, placed: &Placed) {
        self.write(|dialect, out| dialect.began(out, placed));
    }

    fn ended(&mut self, placed: &Placed, date: f64, ending: Ending) {
        self.write(|dialect, out| dialect.ended(out, placed, date, ending));
    }

    fn changed(&mut self, date: f64, target: Target, value: f64) {
        let on = f64::from(value > 0.0);
        let (owner, variable, value) = match target {
            Target::Speed(host) => (Owner::Host(host), "speed", value * self.platform.host(host).speed),
            Target::HostState(host) => (Owner::Host(host), "host_on", on),
            Target::Bandwidth(link) => (Owner::Link(link), "bandwidth", value),
            Target::Latency(link) => (Owner::Link(link), "latency", value),
            Target::LinkState(link) => (Owner::Link(link), "link_on", on),
        };
        self.write(|dialect, out| dialect.set(out, date, owner, variable, value));
    }

    fn finish(mut self: Box<Self>) -> Result<(), Diagnostic> {
        self.write(|dialect, out| dialect.close(out));
        self.file.finish(self.written)
    }
}

fn lane_name(track: Track, lane: u32) -> String {
    let track = match track {
        Track::Cores => "core",
        Track::Disks => "disk",
        Track::Network => "receiving",
    };
    format!("{track} {lane}")
}

fn status(ending: Ending) -> &'static str {
    match ending {
        Ending::Done => "done",
        Ending::Failed(_) => "failed",
        Ending::Cancelled => "cancelled",
    }
}

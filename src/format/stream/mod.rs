//! Job streams: our TOML, and logs in the Standard Workload Format.

pub mod swf;

use std::io::{BufRead, Read};
use std::sync::Arc;

use super::experiment::node::{self, Node};
use super::workflow::ReadOptions;
use crate::diagnostic::{Diagnostic, Diagnostics, Error, Location};
use crate::source::{Source, Span};
use crate::units::parse_count;
use crate::workload::stream::{JobSource, Log, MAX_SOURCES, Stream};

/// The newest version of the stream file that is read.
pub const VERSION: u64 = 1;

/// A thousand sources with every key take a quarter of this.
const MAX_FILE_BYTES: usize = 1 << 20;
const PACE_KEYS: [&str; 3] = ["rate", "gaps", "load"];

/// Whether the file is meant as a stream file or a log.
pub fn recognises(source: &Source) -> bool {
    is_stream_file(source) || swf::recognises(source)
}

/// Reads a stream file, or a log as a stream of its own. Of the options, those for recorded seconds and cores apply.
pub fn read(source: &Arc<Source>, options: &ReadOptions) -> Result<(Stream, Vec<Diagnostic>), Error> {
    let mut diagnostics = Diagnostics::default();
    let mut stream = if is_stream_file(source) {
        read_toml(source, &mut diagnostics)?
    } else {
        let (log, warnings) = swf::read(source)?;
        diagnostics.extend(warnings);
        let places = vec![(String::new(), Location { source: Arc::clone(source), span: Span::line(1) })];
        Stream {
            sources: vec![JobSource { log: Some(Arc::new(log)), places, ..Default::default() }],
            ..Default::default()
        }
    };
    for jobs in &mut stream.sources {
        jobs.max_cores = options.max_cores.or(jobs.max_cores);
        if jobs.sizing_log().is_some() {
            jobs.reference_speed = options.reference_speed.or(jobs.reference_speed);
        }
    }
    // A value that could not be read would be reported again as missing.
    if !diagnostics.has_errors() {
        diagnostics.extend(stream.mistakes().into_iter().map(|mistake| mistake.at(source, Span::line(1))));
    }
    Ok((stream, diagnostics.finish()?))
}

/// The trimmed lines at the start of a file that are neither empty nor comments.
fn first_lines(source: &Source, comment: char) -> impl Iterator<Item = String> {
    const LOOKED_AT: u64 = 64 << 10;
    let lines = source.reader().into_iter().flat_map(|reader| reader.take(LOOKED_AT).lines().map_while(Result::ok));
    lines.map(|line| line.trim().to_lowercase()).filter(move |line| !line.is_empty() && !line.starts_with(comment))
}

fn is_stream_file(source: &Source) -> bool {
    let mut lines = first_lines(source, '#').take_while(|line| !line.starts_with(['<', '{'])).enumerate();
    lines.any(|(index, line)| match line.split_once('=') {
        _ if line.starts_with('[') => line.trim_start_matches(['[', ' ']).starts_with("source"),
        Some((key, _)) if index == 0 => {
            ["jobs", "warmup"].iter().chain(&JobSource::KEYS).any(|known| *known == key.trim())
        }
        Some((key, value)) => key.trim() == "source" && value.trim().starts_with('['),
        None => false,
    })
}

fn read_toml(source: &Arc<Source>, diagnostics: &mut Diagnostics) -> Result<Stream, Diagnostic> {
    let text = source.text().map_err(|cause| Diagnostic::unreadable(source.path(), &cause))?;
    if text.len() > MAX_FILE_BYTES {
        let error = Diagnostic::error("a stream file may hold at most 1 MiB").help("put recorded jobs in a `trace`");
        return Err(error.at(source, Span::line(1)));
    }
    let document = node::parse(source, &text)?;
    let entries = Node::root(source, &text, &document).entries()?;
    // A newer file may have keys that are unknown here, which would only distract.
    entries.iter().filter(|entry| key_of(entry) == "version").try_for_each(check_version)?;
    let (mut stream, mut seen) = (Stream::default(), Vec::new());
    for entry in &entries {
        let read = first_use(entry, &mut seen).and_then(|key| read_entry(&key, entry, &mut stream, diagnostics));
        diagnostics.keep("key", read);
    }
    Ok(stream)
}

fn key_of(entry: &Node) -> String {
    entry.key.to_lowercase().replace('-', "_")
}

/// The key of an entry, unless its table has had one that says the same.
fn first_use(entry: &Node, seen: &mut Vec<String>) -> Result<String, Diagnostic> {
    let (key, is_pace) = (key_of(entry), |key: &str| PACE_KEYS.contains(&key));
    if let Some(rival) = seen.iter().find(|other| **other == key || (is_pace(other) && is_pace(&key))) {
        let error = Diagnostic::error(format!("`{}` and `{rival}` say the same thing", entry.key));
        return Err(entry.locate_key(error.help("keep one of them")));
    }
    seen.extend(Some(key.clone()).filter(|key| is_source_key(key) || Stream::KEYS.contains(&key.as_str())));
    Ok(key)
}

fn is_source_key(key: &str) -> bool {
    key == "trace" || JobSource::KEYS.contains(&key)
}

fn check_version(entry: &Node) -> Result<(), Diagnostic> {
    let error = match entry.parse(parse_count)? {
        1..=VERSION => return Ok(()),
        0 => Diagnostic::error("the first version is 1"),
        newer => Diagnostic::error(format!("this stream has version {newer}, and this gridloom reads {VERSION}"))
            .help("it was written for a newer gridloom; install that"),
    };
    Err(entry.locate(error))
}

/// A number or a text, as it would be typed.
fn value(entry: &Node) -> Result<String, Diagnostic> {
    let help = "give one number or text; `gridloom sweep` runs a stream with each of several";
    entry.text().map(|text| text.text).map_err(|error| error.help(help))
}

fn read_entry(key: &str, entry: &Node, stream: &mut Stream, diagnostics: &mut Diagnostics) -> Result<(), Diagnostic> {
    match key {
        "version" => Ok(()),
        "source" => entry.items()?.iter().take(MAX_SOURCES + 1).try_for_each(|table| {
            stream.sources.push(read_source(table, diagnostics)?);
            Ok(())
        }),
        _ if Stream::KEYS.contains(&key) => {
            if key == "strategy" {
                stream.strategy_place = Some(entry.location());
            }
            stream.set(key, &value(entry)?).map_err(|error| entry.locate(error))
        }
        _ if is_source_key(key) => {
            let error = Diagnostic::error(format!("`{key}` belongs to a source"));
            Err(entry.locate_key(error.help("put it below a line `[[source]]`")))
        }
        _ => {
            let keys = Stream::KEYS.into_iter().chain(["source", "version"]);
            Err(entry.locate_key(Diagnostic::error(format!("a stream has no `{key}`")).choices(key, keys)))
        }
    }
}

fn read_source(table: &Node, diagnostics: &mut Diagnostics) -> Result<JobSource, Diagnostic> {
    let mut jobs = JobSource { places: vec![(String::new(), table.location())], ..JobSource::default() };
    let mut seen = Vec::new();
    for entry in &table.entries()? {
        let read = first_use(entry, &mut seen).and_then(|key| {
            check_source_key(&key).map_err(|error| entry.locate_key(error))?;
            match key.as_str() {
                "trace" => jobs.log = read_log(entry, diagnostics)?,
                _ => jobs.set(&key, &value(entry)?).map_err(|error| entry.locate(error))?,
            }
            jobs.places.push((key, entry.location()));
            Ok(())
        });
        diagnostics.keep("key", read);
    }
    Ok(jobs)
}

fn check_source_key(key: &str) -> Result<(), Diagnostic> {
    if is_source_key(key) {
        Ok(())
    } else if key == "version" || Stream::KEYS.contains(&key) {
        let error = Diagnostic::error(format!("`{key}` belongs to the whole stream"));
        Err(error.help("move it above the first `[[source]]`"))
    } else {
        let keys = JobSource::KEYS.into_iter().chain(["trace"]);
        Err(Diagnostic::error(format!("a source has no `{key}`")).choices(key, keys))
    }
}

/// `None` if it has mistakes, which are among the diagnostics.
fn read_log(entry: &Node, diagnostics: &mut Diagnostics) -> Result<Option<Arc<Log>>, Diagnostic> {
    let name = value(entry)?;
    let unreadable = |cause| entry.locate(Diagnostic::unreadable(name.as_ref(), &cause));
    let (log, found) = match swf::read(&entry.location().source.open_named(&name).map_err(unreadable)?) {
        Ok((log, warnings)) => (Some(Arc::new(log)), warnings),
        Err(Error::Input(mistakes)) => (None, mistakes),
        Err(other) => return Err(Diagnostic::error(other.reason())),
    };
    diagnostics.extend(found);
    Ok(log)
}

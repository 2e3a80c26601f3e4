//! SimGrid's time-independent traces, their index files, and host files.

mod action;
mod balance;
mod words;

use std::io::{BufRead, Read};
use std::ops::ControlFlow;
use std::sync::Arc;

use indexmap::IndexMap;

use self::action::{Context, Evidence};
use self::balance::Balance;
use self::words::Words;
use crate::diagnostic::{Diagnostic, Diagnostics, Error};
use crate::source::{Source, Span};
use crate::units::{grouped, parse_count};
use crate::workload::mpi::{Hostfile, MAX_RANKS, Trace};

/// Leaves room for two counts for each of a few million ranks.
const MAX_LINE_BYTES: u64 = 64 << 20;

/// Gives each line that is not blank or a comment, with its number.
fn for_each_line(
    source: &Arc<Source>,
    mut visit: impl FnMut(u32, &str) -> Result<ControlFlow<()>, Diagnostic>,
) -> Result<(), Diagnostic> {
    let unreadable = |cause| Diagnostic::unreadable(source.path(), &cause);
    let (mut reader, mut text, mut number) = (source.reader().map_err(unreadable)?, String::new(), 0u32);
    loop {
        text.clear();
        match reader.by_ref().take(MAX_LINE_BYTES).read_line(&mut text).map_err(unreadable)? as u64 {
            0 => return Ok(()),
            MAX_LINE_BYTES => {
                let error = Diagnostic::error(format!("this line is longer than {} MiB", MAX_LINE_BYTES >> 20));
                return Err(error.at(source, Span::line(number + 1)));
            }
            _ => {}
        }
        // A lone carriage return ends a line too.
        let ends = memchr::memchr2_iter(b'\r', b'\n', text.trim_ascii_end().as_bytes());
        let mut start = 0;
        for end in ends.chain([text.len()]) {
            let line = text[start..end].trim_ascii_end();
            (start, number) = (end + 1, number.saturating_add(1));
            if !matches!(line.trim_ascii_start().as_bytes(), [] | [b'#', ..]) && visit(number, line)?.is_break() {
                return Ok(());
            }
        }
    }
}

fn first_line(source: &Arc<Source>) -> Option<String> {
    let mut first = None;
    let read = for_each_line(source, |_, line| {
        first = Some(line.trim().to_owned());
        Ok(ControlFlow::Break(()))
    });
    read.ok().and(first)
}

fn is_trace(source: &Arc<Source>) -> bool {
    first_line(source).is_some_and(|line| {
        let mut words = Words::new(&line);
        words.rank().is_ok() && words.word("an action").is_ok_and(action::resembles_one)
    })
}

/// Whether a file is a trace, or an index of traces.
pub fn recognises(source: &Arc<Source>) -> bool {
    // The ending lets an index be known as one where its files are missing.
    let names_trace = |name: String| {
        [".txt", ".txt.gz", ".trace", ".ti"].iter().any(|ending| name.ends_with(ending))
            || source.open_named(&name).is_ok_and(|named| is_trace(&named))
    };
    is_trace(source) || first_line(source).is_some_and(names_trace)
}

/// Reads a trace, or the traces that an index names. Returns them with any warnings.
pub fn read(source: &Arc<Source>) -> Result<(Trace, Vec<Diagnostic>), Error> {
    let files = if is_trace(source) { vec![Arc::clone(source)] } else { read_index(source)? };
    let mut reading = Reading::of(&files, Context::default())?;
    // The number of ranks and the age of the format show only in the whole.
    let Evidence { needs_ranks, .. } = reading.context.evidence;
    let (ranks, is_untagged) = (reading.trace.rank_count(), reading.context.evidence.is_untagged());
    if needs_ranks || is_untagged {
        drop(reading);
        reading = Reading::of(&files, Context { ranks: Some(ranks), is_untagged, ..Context::default() })?;
    }
    let Reading { trace, mut diagnostics, balance, .. } = reading;
    if ranks == 0 && !diagnostics.has_errors() {
        diagnostics.push(Diagnostic::error("this trace has no actions").at(source, Span::line(1)));
    }
    if is_untagged {
        let warning = Diagnostic::warning(
            "this trace is read in the format of SimGrid 3.19, where a message has a peer, a count and a datatype",
        );
        diagnostics.push(
            warning.at(source, Span::line(1)).help("if the second number is a tag, give each message its datatype too"),
        );
    }
    balance.check(&trace, &mut diagnostics);
    Ok((trace, diagnostics.finish()?))
}

/// The files that an index names, each once.
fn read_index(index: &Arc<Source>) -> Result<Vec<Arc<Source>>, Error> {
    let (mut files, mut diagnostics) = (IndexMap::new(), Diagnostics::default());
    for_each_line(index, |number, line| {
        let name = line.trim();
        if !files.contains_key(name) {
            let opened = index
                .open_named(name)
                .map_err(|cause| Diagnostic::unreadable(name.as_ref(), &cause).at(index, Span::line(number)));
            files.extend(diagnostics.keep("file", opened).map(|file| (name.to_owned(), file)));
        }
        Ok(ControlFlow::Continue(()))
    })?;
    diagnostics.finish()?;
    Ok(files.into_values().collect())
}

#[derive(Default)]
struct Reading {
    trace: Trace,
    context: Context,
    balance: Balance,
    diagnostics: Diagnostics,
}

impl Reading {
    fn of(files: &[Arc<Source>], context: Context) -> Result<Self, Diagnostic> {
        let mut reading = Self { context, ..Self::default() };
        for source in files {
            for_each_line(source, |number, line| reading.add_line(source, number, line).map(ControlFlow::Continue))?;
        }
        Ok(reading)
    }

    fn add_line(&mut self, source: &Arc<Source>, number: u32, line: &str) -> Result<(), Diagnostic> {
        let mut words = Words::new(line);
        let read = self
            .read_rank(source, &mut words)
            .and_then(|rank| Ok((rank, action::read(&mut words, rank, &mut self.context)?)));
        match read {
            Ok((rank, Some(action))) => {
                if words.next().is_some() {
                    let surplus = || {
                        Diagnostic::warning("this argument is one too many, and is ignored")
                            .at(source, words.span(number))
                    };
                    self.diagnostics.push_folded("surplus", surplus);
                }
                self.balance.add(rank, number, &action);
                self.trace.push(rank, number, &action)?;
            }
            Ok((_, None)) => {}
            Err(error) => self.diagnostics.push_folded("line", || error.at(source, words.span(number))),
        }
        Ok(())
    }

    fn read_rank(&mut self, source: &Arc<Source>, words: &mut Words) -> Result<usize, Diagnostic> {
        let rank = words.rank()? as usize;
        match self.trace.source(rank) {
            None => self.trace.add_rank(rank, source),
            Some(known) if Arc::ptr_eq(known, source) => {}
            Some(known) => {
                let error = Diagnostic::error(format!("rank {rank} has lines in `{}` too", known.path().display()));
                return Err(error.help("keep the lines of a rank in one file"));
            }
        }
        Ok(rank)
    }
}

/// Reads a host on each line, as `NAME`, `NAME:RANKS` or `NAME slots=RANKS`.
pub fn read_hostfile(source: &Arc<Source>) -> Result<Hostfile, Error> {
    let (mut entries, mut diagnostics, mut total) = (Vec::new(), Diagnostics::default(), 0);
    for_each_line(source, |number, line| {
        let (line, span) = (line.split(" #").next().unwrap_or(line).trim(), Span::line(number));
        let counted =
            line.split_once("slots=").or(line.rsplit_once(':').filter(|(_, count)| parse_count(count).is_ok()));
        let (name, count) = counted.unwrap_or((line, "1"));
        let count =
            diagnostics.keep("count", parse_count(count).map_err(|error| Diagnostic::from(error).at(source, span)));
        total += count.unwrap_or(0);
        if total > MAX_RANKS as u64 {
            return Err(Diagnostic::error(format!(
                "the host file has room for more than {} ranks",
                grouped(MAX_RANKS as u64)
            ))
            .at(source, span));
        }
        entries.extend(count.map(|count| (name.trim().to_owned(), count as usize, span)));
        Ok(ControlFlow::Continue(()))
    })?;
    if total == 0 && !diagnostics.has_errors() {
        diagnostics.push(
            Diagnostic::error("the host file has no room for any rank")
                .at(source, Span::line(1))
                .help("write a host on each line"),
        );
    }
    diagnostics.finish()?;
    Ok(Hostfile { source: Arc::clone(source), entries })
}

//! Writing files so that a failure damages nothing.

use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::diagnostic::Diagnostic;

/// Writes a file that appears whole or not at all. A symbolic link is followed; a pipe or device is written directly.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostic> {
    let fill = |file: &mut dyn Write| {
        let mut buffered = BufWriter::new(file);
        write(&mut buffered)?;
        buffered.flush()
    };
    let written = if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        OpenOptions::new().write(true).open(path).and_then(|mut device| fill(&mut device))
    } else {
        AtomicWriteFile::open(fs::canonicalize(path).as_deref().unwrap_or(path)).and_then(|mut file| {
            fill(&mut file)?;
            file.commit()
        })
    };
    written.map_err(|cause| Diagnostic::error(format!("cannot write `{}`: {cause}", path.display())))
}

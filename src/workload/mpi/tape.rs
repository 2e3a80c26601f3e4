//! The calls of one rank, packed in small chunks.
//!
//! The text cannot be streamed itself: ranks may share a gzipped file, and their files may outnumber those that a process
//! can hold open. So it is read once, and what does not fit the budget goes to one temporary file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use super::Action;

/// A chunk is closed at this size, which usually leaves it within 1 KiB.
const CHUNK_BYTES: usize = 990;
const MEMORY_BUDGET: usize = 64_000_000;

/// Where the closed chunks of all ranks are.
#[derive(Debug, Default)]
pub(super) struct Shelf {
    /// The first bytes.
    memory: Vec<u8>,
    /// The others.
    file: Option<Mutex<File>>,
    length: u64,
}

#[derive(Debug, Default)]
pub(super) struct Tape {
    /// The start and length of each closed chunk on the shelf.
    chunks: Vec<(u64, u32)>,
    open: Vec<u8>,
}

/// How far a tape has been read.
#[derive(Default)]
pub struct Cursor {
    chunks_read: usize,
    chunk: Vec<u8>,
    at: usize,
}

impl Shelf {
    fn add(&mut self, chunk: &[u8]) -> io::Result<(u64, u32)> {
        if self.file.is_none() && self.memory.len() + chunk.len() > MEMORY_BUDGET {
            self.file = Some(Mutex::new(tempfile::tempfile()?));
        }
        match &mut self.file {
            Some(file) => file.get_mut().unwrap_or_else(PoisonError::into_inner).write_all(chunk)?,
            None => self.memory.extend_from_slice(chunk),
        }
        self.length += chunk.len() as u64;
        Ok((self.length - chunk.len() as u64, chunk.len() as u32))
    }

    fn read(&self, start: u64, chunk: &mut [u8]) -> io::Result<()> {
        match self.file.as_ref().zip(start.checked_sub(self.memory.len() as u64)) {
            Some((file, offset)) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(offset))?;
                file.read_exact(chunk)
            }
            None => (&self.memory[start as usize..]).read_exact(chunk),
        }
    }
}

impl Tape {
    pub fn push(&mut self, line: u32, action: &Action, shelf: &mut Shelf) -> io::Result<()> {
        self.open = postcard::to_extend(&(line, action), std::mem::take(&mut self.open)).map_err(io::Error::other)?;
        if self.open.len() >= CHUNK_BYTES {
            self.chunks.push(shelf.add(&self.open)?);
            self.open.clear();
        }
        Ok(())
    }

    pub fn next(&self, cursor: &mut Cursor, shelf: &Shelf) -> io::Result<Option<(u32, Action)>> {
        if cursor.at == cursor.chunk.len() && cursor.chunks_read <= self.chunks.len() {
            match self.chunks.get(cursor.chunks_read) {
                Some(&(start, length)) => {
                    cursor.chunk.reserve_exact((length as usize).saturating_sub(cursor.chunk.len()));
                    cursor.chunk.resize(length as usize, 0);
                    shelf.read(start, &mut cursor.chunk)?;
                }
                None => cursor.chunk.clone_from(&self.open),
            }
            (cursor.chunks_read, cursor.at) = (cursor.chunks_read + 1, 0);
        }
        if cursor.at == cursor.chunk.len() {
            return Ok(None);
        }
        let (call, rest) = postcard::take_from_bytes(&cursor.chunk[cursor.at..]).map_err(io::Error::other)?;
        cursor.at = cursor.chunk.len() - rest.len();
        Ok(Some(call))
    }
}

//! A short cut for plain tags, which make up nearly all of a large file.
//!
//! quick-xml finds the end of a tag, and its attributes then take a second pass. Here one pass over the decoder's
//! buffer does both. Whatever is not plain, or not wholly in the buffer, is left to quick-xml.

use super::Cursor;
use super::element::Element;

/// A copy of the text that the tokenizer would read next.
#[derive(Default)]
pub(super) struct Window {
    text: String,
    /// How much of it has been read here.
    taken: usize,
}

pub(super) enum PlainTag {
    Start { is_empty: bool },
    End,
}

const NAME: u8 = 1;
const VALUE: u8 = 2;

/// Where each byte may stand in a plain tag.
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = b' ';
    while byte <= b'~' {
        classes[byte as usize] = match byte {
            b'"' | b'\'' | b'&' => 0,
            b'_' | b':' | b'-' | b'.' => NAME | VALUE,
            _ if byte.is_ascii_alphanumeric() => NAME | VALUE,
            _ => VALUE,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn end_of(bytes: &[u8], mut at: usize, class: u8) -> usize {
    while at < bytes.len() && CLASSES[usize::from(bytes[at])] & class != 0 {
        at += 1;
    }
    at
}

impl Window {
    pub fn fill(&mut self, ahead: &[u8]) {
        self.text.push_str(std::str::from_utf8(ahead).unwrap_or_default());
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Empties it, and tells how many bytes the tokenizer must pass over.
    pub fn release(&mut self) -> usize {
        self.text.clear();
        std::mem::take(&mut self.taken)
    }

    /// Passes over white space and then over a tag, if that is plain. `open` is the name that an end tag must have.
    #[inline]
    pub fn take_tag(&mut self, cursor: &mut Cursor, element: &mut Element, open: &str) -> Option<PlainTag> {
        let bytes = self.text.as_bytes();
        while bytes.get(self.taken)?.is_ascii_whitespace() {
            cursor.advance(&[bytes[self.taken]]);
            self.taken += 1;
        }
        let inside = self.text.get(self.taken..)?.strip_prefix('<')?;
        let (tag, length) = match inside.strip_prefix('/') {
            Some(name) if !open.is_empty() && name.strip_prefix(open)?.starts_with('>') => {
                (PlainTag::End, open.len() + 3)
            }
            Some(_) => return None,
            None => read_start(inside, *cursor, element)?,
        };
        self.taken += length;
        cursor.column = cursor.column.saturating_add(length as u32);
        Some(tag)
    }
}

/// `text` follows the `<`. Gives the length of the whole tag.
#[inline]
fn read_start(text: &str, at: Cursor, element: &mut Element) -> Option<(PlainTag, usize)> {
    let bytes = text.as_bytes();
    let name_end = Some(end_of(bytes, 0, NAME)).filter(|end| *end > 0)?;
    element.begin(name_end, at);
    let mut end = name_end;
    loop {
        let mut start = end;
        while *bytes.get(start)? == b' ' {
            start += 1;
        }
        let is_empty = bytes[start] == b'/';
        if *bytes.get(start + usize::from(is_empty))? == b'>' {
            element.set_text(&text[..end]);
            return Some((PlainTag::Start { is_empty }, start + usize::from(is_empty) + 2));
        }
        let name = start..end_of(bytes, start, NAME);
        let &[b'=', quote @ (b'"' | b'\'')] = bytes.get(name.end..name.end + 2)? else { return None };
        let value = name.end + 2..end_of(bytes, name.end + 2, VALUE);
        let is_plain = start > end && !name.is_empty() && *bytes.get(value.end)? == quote;
        end = value.end + 1;
        if !(is_plain && element.add_plain(bytes, name, value)) {
            return None;
        }
    }
}

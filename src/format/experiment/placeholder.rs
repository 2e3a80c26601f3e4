//! `$name` and `${name}`, in any text.

use std::ops::Range;

/// The placeholders that every experiment has: the number of the replication, from 1, and its seed.
pub const BUILT_IN: [&str; 2] = ["replication", "seed"];

/// Whether a placeholder can bear this name.
pub fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.bytes().all(is_letter)
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The bytes and the name of each placeholder. It works on bytes so that a file keeps its encoding.
pub fn find(text: &[u8]) -> impl Iterator<Item = (Range<usize>, &str)> {
    memchr::memchr_iter(b'$', text).filter_map(|dollar| {
        let braces = usize::from(text.get(dollar + 1) == Some(&b'{'));
        let start = dollar + 1 + braces;
        let end = start + text[start..].iter().take_while(|byte| is_letter(**byte)).count();
        let name = str::from_utf8(&text[start..end]).ok().filter(|name| is_name(name))?;
        (braces == 0 || text.get(end) == Some(&b'}')).then_some((dollar..end + braces, name))
    })
}

/// The text with each placeholder replaced. One without a value stays, as files have their own uses for `$`.
pub fn fill<S: AsRef<str>>(text: &[u8], value_of: impl Fn(&str) -> Option<S>) -> Vec<u8> {
    let (mut filled, mut copied) = (Vec::with_capacity(text.len()), 0);
    for (bytes, value) in find(text).filter_map(|(bytes, name)| Some((bytes, value_of(name)?))) {
        filled.extend_from_slice(&text[copied..bytes.start]);
        filled.extend_from_slice(value.as_ref().as_bytes());
        copied = bytes.end;
    }
    filled.extend_from_slice(&text[copied..]);
    filled
}

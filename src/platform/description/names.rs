//! Names, stored once each.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Position;
use crate::platform::Name;

/// The names that a file mentions, declared or not. Index it with a [`Name`] for the text.
#[derive(Debug, Default)]
pub struct Names {
    texts: IndexSet<Box<str>, FxBuildHasher>,
    /// Lets a message point at an unknown name, though routes keep no place for each of theirs.
    first_mentions: Vec<Position>,
}

impl Names {
    /// The number of a name. `at` is asked only for a new one.
    #[inline]
    pub(crate) fn intern(&mut self, text: &str, at: impl FnOnce() -> Position) -> Name {
        self.find(text).unwrap_or_else(|| {
            self.first_mentions.push(at());
            Name::new(self.texts.insert_full(text.into()).0)
        })
    }

    /// The number of a name that was mentioned.
    #[inline]
    pub fn find(&self, text: &str) -> Option<Name> {
        self.texts.get_index_of(text).map(Name::new)
    }

    pub(crate) fn count(&self) -> usize {
        self.texts.len()
    }

    /// All of them, in order of first mention.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Name, &str)> {
        self.texts.iter().enumerate().map(|(index, text)| (Name::new(index), &**text))
    }

    pub(crate) fn first_mention(&self, name: Name) -> Position {
        self.first_mentions[name.index()]
    }
}

impl std::ops::Index<Name> for Names {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        &self.texts[name.index()]
    }
}

//! Declared routes, packed into about 16 bytes each, as a file may hold a route for every pair of hosts.

use std::num::NonZeroU32;

use super::Position;
use crate::platform::Name;
use crate::source::Span;

/// Which half of a split-duplex link a route takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// None was given.
    None,
    /// The `_UP` half.
    Up,
    /// The `_DOWN` half.
    Down,
}

/// A `<link_ctn>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// Among [`Description::link_names`](super::Description::link_names).
    pub link: Name,
    /// Which half.
    pub direction: Direction,
}

/// A route or a bypass, between hosts, routers or zones.
#[derive(Clone, Copy, Debug)]
pub struct RouteDecl {
    /// The source and the destination.
    pub ends: [Name; 2],
    /// The gateway of each end, where one is given.
    pub gateways: [Option<Name>; 2],
    /// Whether it also serves the way back.
    pub symmetrical: bool,
    /// Whether it replaces the route that the zones would find.
    pub bypass: bool,
    /// Where it is declared.
    pub at: Position,
}

/// The routes of one zone, in order.
#[derive(Debug, Default)]
pub struct RouteList {
    /// Per route, in LEB128: flags, ends, gateways, position, the length of the steps, and the steps.
    bytes: Vec<u8>,
    count: usize,
}

/// A route of a list, taken forwards or backwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::platform) struct RouteKey(NonZeroU32);

/// The links of a declared route.
#[derive(Clone, Debug)]
pub struct Steps<'a>(&'a [u8]);

const SYMMETRICAL: u32 = 1;
const BYPASS: u32 = 2;
const GATEWAYS: [u32; 2] = [4, 8];
const FILE_SHIFT: u32 = 4;

impl RouteKey {
    fn new(offset: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(2 * offset as u32))
    }

    pub fn backwards(self) -> Self {
        Self(self.0.saturating_add(1))
    }

    #[inline]
    pub fn is_backwards(self) -> bool {
        self.0.get() & 1 == 0
    }

    #[inline]
    fn offset(self) -> usize {
        (self.0.get() as usize - 1) / 2
    }
}

impl RouteList {
    /// What a [`RouteKey`] can address, less room for one more route: about a hundred million of them.
    const MAX_BYTES: usize = (1 << 31) - (1 << 20);

    /// Adds a route, unless the list is full.
    #[must_use]
    pub(crate) fn push(&mut self, route: &RouteDecl, steps: &[Step]) -> bool {
        if self.bytes.len() > Self::MAX_BYTES {
            return false;
        }
        let flag = |set: bool, bit: u32| if set { bit } else { 0 };
        let [source, destination] = [0, 1].map(|end| flag(route.gateways[end].is_some(), GATEWAYS[end]));
        let flags = flag(route.symmetrical, SYMMETRICAL) | flag(route.bypass, BYPASS) | source | destination;
        self.put(flags | route.at.file << FILE_SHIFT);
        for name in
            [Some(route.ends[0]), Some(route.ends[1]), route.gateways[0], route.gateways[1]].into_iter().flatten()
        {
            self.put(name.index() as u32);
        }
        self.put(route.at.span.line);
        self.put(route.at.span.column);
        let codes = steps.iter().map(|step| step.link.index() as u32 * 3 + step.direction as u32);
        self.put(codes.clone().map(|code| (code | 1).ilog2() / 7 + 1).sum());
        codes.for_each(|code| self.put(code));
        self.count += 1;
        true
    }

    /// How many routes there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The routes with their links.
    pub fn iter(&self) -> impl Iterator<Item = (RouteDecl, Steps<'_>)> {
        self.keyed().map(|(_, route, steps)| (route, steps))
    }

    pub(in crate::platform) fn keyed(&self) -> impl Iterator<Item = (RouteKey, RouteDecl, Steps<'_>)> {
        let mut rest = self.bytes.as_slice();
        std::iter::from_fn(move || {
            let key = RouteKey::new(self.bytes.len() - rest.len());
            (!rest.is_empty()).then(|| take_route(&mut rest)).map(|(route, steps)| (key, route, steps))
        })
    }

    /// The route as it was declared, whichever way the key takes it.
    #[inline]
    pub(in crate::platform) fn get(&self, key: RouteKey) -> (RouteDecl, Steps<'_>) {
        take_route(&mut &self.bytes[key.offset()..])
    }

    #[inline]
    fn put(&mut self, mut value: u32) {
        while value >= 0x80 {
            self.bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.bytes.push(value as u8);
    }
}

#[inline]
fn take(bytes: &mut &[u8]) -> u32 {
    let (mut value, mut shift) = (0, 0);
    while let Some((&byte, rest)) = bytes.split_first() {
        *bytes = rest;
        value |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
        shift += 7;
    }
    value
}

#[inline]
fn take_route<'a>(bytes: &mut &'a [u8]) -> (RouteDecl, Steps<'a>) {
    let flags = take(bytes);
    let mut name = || Name::new(take(bytes) as usize);
    let ends = [name(), name()];
    let gateways = [(flags & GATEWAYS[0] != 0).then(&mut name), (flags & GATEWAYS[1] != 0).then(&mut name)];
    let at = Position { file: flags >> FILE_SHIFT, span: Span { line: take(bytes), column: take(bytes), width: 0 } };
    let length = take(bytes) as usize;
    let (steps, rest) = bytes.split_at(length);
    *bytes = rest;
    (RouteDecl { ends, gateways, symmetrical: flags & SYMMETRICAL != 0, bypass: flags & BYPASS != 0, at }, Steps(steps))
}

impl Iterator for Steps<'_> {
    type Item = Step;

    #[inline]
    fn next(&mut self) -> Option<Step> {
        let code = (!self.0.is_empty()).then(|| take(&mut self.0))? as usize;
        Some(Step { link: Name::new(code / 3), direction: [Direction::None, Direction::Up, Direction::Down][code % 3] })
    }
}

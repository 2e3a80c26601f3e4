//! What a platform file declares, with the place of each declaration, in one form for all generations.
//!
//! Names are not yet resolved, so declarations may come in any order. Shorthands that are rarely large (`peer`,
//! `cabinet`, `foreach`, rules) are spelled out; a `<cluster>` stays one declaration.

mod names;
mod radical;
mod routes;

use std::sync::Arc;

pub use self::names::Names;
pub use self::radical::Radical;
pub(super) use self::routes::RouteKey;
pub use self::routes::{Direction, RouteDecl, RouteList, Step, Steps};
use super::{Host, Link, Name, Profile, Topology, ZoneId};
use crate::diagnostic::Diagnostic;
use crate::source::{Source, Span};

/// A place in one of a description's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// An index into [`Description::sources`].
    pub file: u32,
    /// The place in that file.
    pub span: Span,
}

/// Everything that a platform declares.
#[derive(Debug)]
pub struct Description {
    /// The file, then those that it includes.
    pub sources: Vec<Arc<Source>>,
    /// The keys and values of `<config>`.
    pub config: Vec<(String, String, Position)>,
    /// The names of hosts, routers and zones.
    pub names: Names,
    /// The names of links, which may repeat those of hosts.
    pub link_names: Names,
    /// By [`ZoneId`].
    pub zones: Vec<ZoneDecl>,
    /// The hosts outside clusters.
    pub hosts: Vec<HostDecl>,
    /// The routers outside clusters.
    pub routers: Vec<RouterDecl>,
    /// The links outside clusters.
    pub links: Vec<LinkDecl>,
    /// The disks.
    pub disks: Vec<DiskDecl>,
    /// The profiles in use, in the order in which SimGrid creates them.
    pub profiles: Vec<ProfileDecl>,
    /// Whether the file holds a deployment too.
    pub has_actors: bool,
    /// Warnings of the reader that are worth a check, but not every run.
    pub remarks: Vec<Diagnostic>,
}

/// A zone or a cluster.
#[derive(Debug)]
pub struct ZoneDecl {
    /// Its id.
    pub name: Name,
    /// The zone that holds it. The root is its own parent.
    pub parent: ZoneId,
    /// How it finds routes.
    pub routing: Routing,
    /// What it holds directly, in order. Empty for a `<cluster>`.
    pub members: Vec<Member>,
    /// Its routes and bypasses.
    pub routes: RouteList,
    /// Its `<host_link>`s.
    pub host_links: Vec<HostLinkDecl>,
    /// Its `<backbone>`.
    pub backbone: Option<Name>,
    /// Keys and values, in the order written.
    pub properties: Vec<(String, String)>,
    /// Where it is declared.
    pub at: Position,
}

/// How a zone finds routes.
#[derive(Clone, Debug, PartialEq)]
pub enum Routing {
    /// Declared routes only.
    Full,
    /// Shortest paths, with the ties of Floyd and Warshall's algorithm.
    Floyd,
    /// Shortest paths, with the ties of Dijkstra's algorithm.
    Dijkstra,
    /// `routing="Cluster"`: a private link per host, and a backbone.
    Star,
    /// Private links, and latencies from coordinates.
    Vivaldi,
    /// One wireless link.
    Wifi,
    /// No routes.
    None,
    /// A `<cluster>`, whose hosts, links and routes all follow from a few figures.
    Cluster(Box<ClusterDecl>),
}

impl Routing {
    /// SimGrid's name for it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Full => "Full",
            Self::Floyd => "Floyd",
            Self::Dijkstra => "DijkstraCache",
            Self::Star | Self::Cluster(_) => "Cluster",
            Self::Vivaldi => "Vivaldi",
            Self::Wifi => "Wifi",
            Self::None => "None",
        }
    }
}

/// Something that a zone holds directly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Member {
    /// An index into [`Description::hosts`].
    Host(usize),
    /// An index into [`Description::routers`].
    Router(usize),
    /// A zone or a cluster.
    Zone(ZoneId),
}

/// A `<host>`.
#[derive(Clone, Debug)]
pub struct HostDecl {
    /// Its id.
    pub name: Name,
    /// Its figures.
    pub host: Host,
    /// Vivaldi coordinates, in milliseconds.
    pub coordinates: Option<[f64; 3]>,
    /// Where it is declared.
    pub at: Position,
}

/// A `<router>`.
#[derive(Clone, Debug)]
pub struct RouterDecl {
    /// Its id.
    pub name: Name,
    /// Vivaldi coordinates, in milliseconds.
    pub coordinates: Option<[f64; 3]>,
    /// Where it is declared.
    pub at: Position,
}

/// A `<link>` or `<backbone>`.
#[derive(Clone, Debug)]
pub struct LinkDecl {
    /// Its id, among [`Description::link_names`].
    pub name: Name,
    /// The zone that declares it.
    pub zone: ZoneId,
    /// Its figures.
    pub link: Link,
    /// Whether it stands for two links, `_UP` and `_DOWN`.
    pub split: bool,
    /// The byte/s that a station of a Wifi link may use. Empty for any other link.
    pub rates: Vec<f64>,
    /// Keys and values, in the order written.
    pub properties: Vec<(String, String)>,
    /// Where it is declared.
    pub at: Position,
}

/// A `<host_link>`.
#[derive(Clone, Copy, Debug)]
pub struct HostLinkDecl {
    /// The host.
    pub host: Name,
    /// The link that it sends on.
    pub up: Name,
    /// The link that it receives on.
    pub down: Name,
    /// Where it is declared.
    pub at: Position,
}

/// A `<disk>`, or an old `<storage>`.
#[derive(Clone, Debug)]
pub struct DiskDecl {
    /// Its id.
    pub name: String,
    /// The host that it is attached to.
    pub host: Name,
    /// Byte/s.
    pub read_bandwidth: f64,
    /// Byte/s.
    pub write_bandwidth: f64,
    /// Keys and values, in the order written.
    pub properties: Vec<(String, String)>,
    /// Where it is declared.
    pub at: Position,
}

/// The figures of a `<cluster>`.
#[derive(Clone, Debug, PartialEq)]
pub struct ClusterDecl {
    /// What stands before the number in a host's name.
    pub prefix: String,
    /// What stands after it.
    pub suffix: String,
    /// The numbers: one for each host.
    pub radical: Radical,
    /// The figures of every host.
    pub host: Host,
    /// How the hosts are wired.
    pub topology: Topology,
    /// The figures of every cable.
    pub link: Link,
    /// Whether a cable is two links, `_UP` and `_DOWN`.
    pub split: bool,
    /// Only in a flat cluster.
    pub backbone: Option<Link>,
    /// Caps all the traffic of each host and switch.
    pub limiter: Option<Link>,
    /// Serves each host that talks to itself.
    pub loopback: Option<Link>,
    /// Every flat cluster has one, and no other.
    pub router: Option<Name>,
}

/// What a profile changes, before its name is resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProfileKind {
    /// Of a host.
    Speed,
    /// Of a host.
    HostState,
    /// Of a link.
    Bandwidth,
    /// Of a link.
    Latency,
    /// Of a link.
    LinkState,
}

impl ProfileKind {
    /// Whether it changes a host, and not a link.
    pub fn of_host(self) -> bool {
        matches!(self, Self::Speed | Self::HostState)
    }
}

/// A `*_file` attribute or a `<trace_connect>`.
#[derive(Clone, Debug)]
pub struct ProfileDecl {
    /// What it changes.
    pub kind: ProfileKind,
    /// The host or the link.
    pub element: Name,
    /// The values.
    pub profile: Arc<Profile>,
    /// Whether it is a `<trace_connect>`.
    pub connected: bool,
    /// Where it is declared.
    pub at: Position,
}

impl Default for Description {
    /// Nothing but the root zone.
    fn default() -> Self {
        let mut names = Names::default();
        let root = ZoneDecl::new(names.intern("_world_", Position::default), Routing::Full, Position::default());
        Self {
            sources: Vec::new(),
            config: Vec::new(),
            names,
            link_names: Names::default(),
            zones: vec![root],
            hosts: Vec::new(),
            routers: Vec::new(),
            links: Vec::new(),
            disks: Vec::new(),
            profiles: Vec::new(),
            has_actors: false,
            remarks: Vec::new(),
        }
    }
}

impl ZoneDecl {
    /// An empty zone.
    pub(crate) fn new(name: Name, routing: Routing, at: Position) -> Self {
        Self {
            name,
            parent: ZoneId::ROOT,
            routing,
            members: Vec::new(),
            routes: RouteList::default(),
            host_links: Vec::new(),
            backbone: None,
            properties: Vec::new(),
            at,
        }
    }

    /// The value of a property.
    pub fn property(&self, key: &str) -> Option<&str> {
        super::resource::property(&self.properties, key)
    }
}

impl LinkDecl {
    /// A link that is neither split nor wireless.
    pub(crate) fn new(name: Name, zone: ZoneId, link: Link, at: Position) -> Self {
        Self { name, zone, link, split: false, rates: Vec::new(), properties: Vec::new(), at }
    }
}

impl Description {
    /// The declaration of a zone.
    #[inline]
    pub fn zone(&self, zone: ZoneId) -> &ZoneDecl {
        &self.zones[zone.index()]
    }

    /// Adds a zone as the last member of `parent`.
    pub(crate) fn add_zone(&mut self, parent: ZoneId, zone: ZoneDecl) -> ZoneId {
        let id = ZoneId::new(self.zones.len());
        self.zones[parent.index()].members.push(Member::Zone(id));
        self.zones.push(ZoneDecl { parent, ..zone });
        id
    }

    /// Adds a host as the last member of `zone`.
    pub(crate) fn add_host(&mut self, zone: ZoneId, host: HostDecl) {
        self.zones[zone.index()].members.push(Member::Host(self.hosts.len()));
        self.hosts.push(host);
    }

    /// Adds a router as the last member of `zone`.
    pub(crate) fn add_router(&mut self, zone: ZoneId, router: RouterDecl) {
        self.zones[zone.index()].members.push(Member::Router(self.routers.len()));
        self.routers.push(router);
    }

    /// The id of a member, and where it is declared.
    pub fn declaration(&self, member: Member) -> (Name, Position) {
        match member {
            Member::Host(index) => (self.hosts[index].name, self.hosts[index].at),
            Member::Router(index) => (self.routers[index].name, self.routers[index].at),
            Member::Zone(zone) => (self.zone(zone).name, self.zone(zone).at),
        }
    }

    /// Makes a diagnostic point at a position, if that is in a file.
    pub fn locate(&self, diagnostic: Diagnostic, at: Position) -> Diagnostic {
        match self.sources.get(at.file as usize) {
            Some(source) if at.span.line > 0 => diagnostic.at(source, at.span),
            _ => diagnostic,
        }
    }

    pub(crate) fn error(&self, at: Position, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::error(message), at)
    }

    pub(crate) fn warning(&self, at: Position, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::warning(message), at)
    }

    /// `line 7`, and the file if there are several.
    pub(crate) fn line_of(&self, at: Position) -> String {
        match self.sources.get(at.file as usize) {
            Some(source) if self.sources.len() > 1 => format!("line {} of `{}`", at.span.line, source.path().display()),
            _ => format!("line {}", at.span.line),
        }
    }
}

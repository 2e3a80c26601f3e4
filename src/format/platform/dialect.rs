//! What differs between the generations of the format: spellings, units and defaults.

use crate::diagnostic::Diagnostic;
use crate::format::xml::Element;
use crate::units::Dimension;

/// The whole part of the root's `version`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Generation {
    V0,
    V1,
    V2,
    V3,
    V4,
}

use Generation::{V0, V1, V2, V3, V4};

impl Generation {
    /// None for a `<platform>` without a version, which is found with the content of any generation from 2 on.
    pub fn of(root: &Element) -> Result<Option<Self>, Diagnostic> {
        let Some(attribute) = root.get("version") else { return Ok(root.is("platform_description").then_some(V0)) };
        match attribute.quantity(Dimension::Number)? {
            version if version <= 4.1 => Ok(Some([V0, V1, V2, V3, V4][version as usize])),
            _ => Err(attribute.error("the format has no version above 4.1").help("write `version=\"4.1\"`")),
        }
    }

    /// What multiplies a number without a unit: version 0 counts in Mflop/s and MB/s.
    pub fn bare_factor(self, dimension: Dimension) -> f64 {
        if self == V0 && matches!(dimension, Dimension::Speed | Dimension::Bandwidth) { 1e6 } else { 1.0 }
    }
}

/// What an element is, whatever it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tag {
    Root,
    Include,
    Config,
    Property,
    Zone,
    Host,
    Router,
    Peer,
    Cluster,
    Cabinet,
    Disk,
    Link,
    Backbone,
    HostLink,
    Route,
    ZoneRoute,
    Bypass,
    Step,
    Trace,
    TraceConnect,
    Actor,
    Set,
    Foreach,
    MultiRoute,
    Random,
    StorageType,
    Storage,
    Mount,
    OwnStorage,
    Gpu,
}

/// Each spelling with the last generation that has it. The current one of a tag comes first.
const TAGS: [(&str, Tag, Generation); 42] = [
    ("link_ctn", Tag::Step, V4),
    ("route", Tag::Route, V4),
    ("link", Tag::Link, V4),
    ("host", Tag::Host, V4),
    ("prop", Tag::Property, V4),
    ("router", Tag::Router, V4),
    ("peer", Tag::Peer, V4),
    ("host_link", Tag::HostLink, V4),
    ("zoneRoute", Tag::ZoneRoute, V4),
    ("ASroute", Tag::ZoneRoute, V4),
    ("route_element", Tag::Step, V1),
    ("link:ctn", Tag::Step, V2),
    ("network_link", Tag::Link, V1),
    ("cpu", Tag::Host, V1),
    ("zone", Tag::Zone, V4),
    ("AS", Tag::Zone, V4),
    ("cluster", Tag::Cluster, V4),
    ("cabinet", Tag::Cabinet, V4),
    ("backbone", Tag::Backbone, V4),
    ("disk", Tag::Disk, V4),
    ("bypassRoute", Tag::Bypass, V4),
    ("bypassZoneRoute", Tag::Bypass, V4),
    ("bypassASroute", Tag::Bypass, V4),
    ("trace", Tag::Trace, V4),
    ("trace_connect", Tag::TraceConnect, V4),
    ("trace:connect", Tag::TraceConnect, V2),
    ("platform", Tag::Root, V4),
    ("platform_description", Tag::Root, V1),
    ("config", Tag::Config, V4),
    ("actor", Tag::Actor, V4),
    ("process", Tag::Actor, V4),
    ("include", Tag::Include, V4),
    ("set", Tag::Set, V2),
    ("foreach", Tag::Foreach, V2),
    ("route:multi", Tag::MultiRoute, V2),
    ("random", Tag::Random, V4),
    ("storage_type", Tag::StorageType, V4),
    ("model_prop", Tag::Property, V4),
    ("storage", Tag::Storage, V4),
    ("mount", Tag::Mount, V4),
    ("mstorage", Tag::OwnStorage, V4),
    ("gpu", Tag::Gpu, V4),
];

impl Tag {
    /// The tag, and whether a file of this generation may spell it so.
    #[inline]
    pub fn of(element: &Element, generation: Option<Generation>) -> Option<(Self, bool)> {
        let name = element.name();
        // Comparing with a literal is much faster than searching the table.
        match name {
            "link_ctn" => return Some((Self::Step, true)),
            "route" => return Some((Self::Route, true)),
            _ => {}
        }
        match TAGS.iter().find(|(spelling, ..)| *spelling == name) {
            Some(&(_, tag, last)) => Some((tag, generation <= Some(last))),
            None => TAGS.iter().find(|(spelling, ..)| element.is(spelling)).map(|&(_, tag, _)| (tag, false)),
        }
    }

    /// The spelling in version 4.1. None if that has no such element.
    pub fn current_name(self) -> Option<&'static str> {
        TAGS.iter().find(|(_, tag, last)| *tag == self && *last == V4).map(|(name, ..)| *name)
    }

    pub fn spellings() -> impl Iterator<Item = &'static str> {
        TAGS.iter().map(|(name, ..)| *name)
    }

    /// Where it belongs, for one that was found elsewhere.
    pub fn home(self) -> &'static str {
        match self {
            Self::Root => "around the whole file",
            Self::Step => "inside a route",
            Self::Disk | Self::Mount | Self::OwnStorage => "inside a <host>",
            Self::Property => "inside a <config>, <zone>, <host>, <link> or <cluster>",
            _ => "directly inside a <zone>",
        }
    }
}

/// Attributes that were renamed: the current name, the old one, and the last generation that has the old one.
pub(super) const RENAMED: [(&str, &str, Generation); 5] = [
    ("id", "name", V1),
    ("speed", "power", V3),
    ("coordinates", "vivaldi", V3),
    ("speed_file", "availability_file", V4),
    ("storageId", "id", V4),
];

/// Attributes of a model that SimGrid abandoned. They have no bearing on today's times.
pub(super) const OBSOLETE_OF_HOST: &str =
    "interference_send|interference_recv|interference_send_recv|max_outgoing_rate";
pub(super) const OBSOLETE_OF_ROUTE: &str =
    "impact_on_src|impact_on_dst|impact_on_src_with_other_recv|impact_on_dst_with_other_send";

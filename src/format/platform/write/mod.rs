//! Writes a platform as version 4.1, in the order and the nesting that SimGrid demands.

mod actors;
mod profiles;
mod resources;
mod zones;

use std::io::{self, Write};
use std::sync::Arc;

use self::actors::Actor;
use self::profiles::Profiles;
pub use self::profiles::text as profile_text;
use crate::diagnostic::{Diagnostic, Diagnostics, Error};
use crate::format::deployment;
use crate::format::xml::{Tag, XmlWriter, property_tags};
use crate::platform::description::{Member, Position, Routing};
use crate::platform::{ModelKind, ModelOptions, Platform, ZoneId};
use crate::source::Source;

/// Options that today's SimGrid refuses, and that change nothing here.
const REMOVED_OPTIONS: [&str; 6] = [
    "network/coordinates",
    "network/sender-gap",
    "workstation/model",
    "host/model",
    "storage/model",
    "smpi/running-power",
];

/// What goes with a platform's XML.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// The names and texts of the profiles that belong beside it.
    pub files: Vec<(String, String)>,
    /// What version 4.1 cannot say, so that SimGrid may give other times.
    pub warnings: Vec<Diagnostic>,
}

struct Writer<'a> {
    platform: &'a Platform,
    xml: XmlWriter<'a>,
    profiles: Profiles,
    /// By zone: the links that it declares.
    links: Vec<Vec<usize>>,
    /// By link.
    is_written: Vec<bool>,
    warnings: Diagnostics,
}

/// A platform, a deployment, or both in one file, ready to be written as version 4.1.
pub struct Conversion {
    platform: Option<Arc<Platform>>,
    actors: Vec<Actor>,
    warnings: Vec<Diagnostic>,
    comments: Vec<String>,
}

impl Conversion {
    /// A platform that has no file yet, with comments to stand above it.
    pub fn of(platform: impl Into<Arc<Platform>>, comments: Vec<String>) -> Self {
        Self { platform: Some(platform.into()), actors: Vec::new(), warnings: Vec::new(), comments }
    }

    /// Reads a file of any generation.
    pub fn read(source: &Arc<Source>) -> Result<Self, Error> {
        let platform = (!deployment::recognises(source)).then(|| Platform::read(source)).transpose()?;
        let mut diagnostics = Diagnostics::default();
        diagnostics.extend(platform.iter().flat_map(Platform::warnings).cloned());
        let mut actors = Vec::new();
        if platform.as_ref().is_none_or(|platform| platform.description().has_actors) {
            diagnostics.extend(deployment::read(source)?.1);
            actors = actors::read(source, &mut diagnostics)?;
        }
        Ok(Self { platform: platform.map(Arc::new), actors, warnings: diagnostics.finish()?, comments: Vec::new() })
    }

    /// What was doubtful in the file, or read leniently.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Writes clean XML that SimGrid loads, and that gives the same times.
    ///
    /// Profiles that were files become files again if there is a `stem` to begin their names, and otherwise traces.
    pub fn write(self, out: &mut dyn Write, stem: Option<&str>) -> io::Result<Written> {
        let (mut xml, mut written) = (XmlWriter::begin(out)?, Written::default());
        self.comments.iter().try_for_each(|comment| xml.comment(comment))?;
        if let Some(platform) = &self.platform {
            let mut writer = Writer::new(platform, xml, stem);
            writer.config()?;
            writer.root()?;
            writer.traces()?;
            written = Written { files: writer.profiles.files, warnings: writer.warnings.finish().unwrap_or_default() };
            xml = writer.xml;
        }
        self.actors.into_iter().try_for_each(|(tag, children)| xml.element(tag, children))?;
        xml.close().map(|()| written)
    }
}

impl<'a> Writer<'a> {
    fn new(platform: &'a Platform, xml: XmlWriter<'a>, stem: Option<&str>) -> Self {
        let (description, mut warnings) = (platform.description(), Diagnostics::default());
        let mut links = vec![Vec::new(); description.zones.len()];
        description.links.iter().enumerate().for_each(|(index, link)| links[link.zone.index()].push(index));
        let (profiles, is_written) =
            (Profiles::new(platform, stem, &mut warnings), vec![false; description.links.len()]);
        Self { platform, xml, profiles, links, is_written, warnings }
    }

    fn warn(&mut self, kind: &'static str, at: Position, message: &str, help: &str) {
        self.warnings.push_folded(kind, || self.platform.description().warning(at, message).help(help));
    }

    fn config(&mut self) -> io::Result<()> {
        let mut settings: Vec<(String, String)> = Vec::new();
        for (key, value, at) in &self.platform.description().config {
            let key = key.trim().replace('_', "-");
            let is_spelling =
                |current: &&str| [key.clone(), format!("{key}h")].iter().any(|old| old.eq_ignore_ascii_case(current));
            let key = ModelOptions::keys().find(is_spelling).unwrap_or(&key);
            let value = match self.platform.options().kind.filter(|_| key == "network/model") {
                Some(ModelKind::Raw) => "raw".to_owned(),
                Some(ModelKind::Constant) => "Constant".to_owned(),
                Some(kind) => kind.to_string().to_uppercase(),
                None => value.trim().to_owned(),
            };
            if key.starts_with("smpi/o") {
                let message = format!("SimGrid knows `{key}` only in programs that smpirun starts");
                self.warn("smpi option", *at, &message, "remove it for any other program");
            }
            settings.retain(|(earlier, _)| earlier != key);
            if !REMOVED_OPTIONS.contains(&key) {
                settings.push((key.to_owned(), value));
            }
        }
        if settings.is_empty() { Ok(()) } else { self.xml.element(Tag::new("config"), property_tags(&settings)) }
    }

    /// SimGrid wants one zone at the top.
    fn root(&mut self) -> io::Result<()> {
        let description = self.platform.description();
        let root = description.zone(ZoneId::ROOT);
        let is_bare = self.links[ZoneId::ROOT.index()].is_empty() && root.routes.count() == 0;
        match root.members[..] {
            [Member::Zone(only)] if is_bare && !matches!(description.zone(only).routing, Routing::Cluster(_)) => {
                self.zone(only)
            }
            _ => self.zone(ZoneId::ROOT),
        }
    }

    /// `wanted`, lengthened until nothing else has that name.
    fn fresh_name(&self, mut wanted: String) -> String {
        while self.platform.description().names.find(&wanted).is_some() || self.platform.find_host(&wanted).is_some() {
            wanted.push('_');
        }
        wanted
    }
}

//! Profiles, as files beside the platform or as traces within it.

use std::io;
use std::sync::Arc;

use indexmap::IndexMap;

use super::Writer;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::format::xml::Tag;
use crate::platform::{Binding, Host, HostId, Law, LinkId, Platform, Profile, Target};

pub(super) struct Profiles {
    /// Those that are not yet written.
    pending: IndexMap<Target, Option<Binding>>,
    stem: Option<String>,
    pub files: Vec<(String, String)>,
}

/// Version 4.1 has no `availability`, so it goes into the speed, and the speed's profile is divided by it.
pub(super) fn folded_ratio(host: &Host) -> f64 {
    if host.availability > 0.0 { host.availability } else { 1.0 }
}

/// The profile, made to begin at 0. One that repeats cannot, and one that begins at date 0 need not.
fn starting_at_zero(profile: Option<&Profile>) -> Option<Profile> {
    match profile {
        None => Some(Profile::Listed { points: vec![(0.0, 0.0)], period: None }),
        Some(Profile::Listed { points, period: None }) => {
            let first = points.first().is_none_or(|(date, _)| *date > 0.0).then_some((0.0, 0.0));
            Some(Profile::Listed { points: first.into_iter().chain(points.iter().copied()).collect(), period: None })
        }
        Some(_) => None,
    }
}

fn begins_at_once(profile: &Profile) -> bool {
    match profile {
        Profile::Listed { points, .. } => points.first().is_some_and(|(date, _)| *date == 0.0),
        Profile::Stochastic { steps, .. } => steps.first().is_some_and(|(delay, _)| *delay == Law::Fixed(0.0)),
    }
}

fn scaled(profile: &Profile, factor: f64) -> Profile {
    let scale = |law: Law| match law {
        Law::Fixed(value) => Law::Fixed(value * factor),
        Law::Uniform(low, high) => Law::Uniform(low * factor, high * factor),
        Law::Exponential(rate) => Law::Exponential(rate / factor),
        Law::Normal(mean, deviation) => Law::Normal(mean * factor, deviation * factor),
    };
    let mut profile = profile.clone();
    match &mut profile {
        Profile::Listed { points, .. } => points.iter_mut().for_each(|(_, value)| *value *= factor),
        Profile::Stochastic { steps, .. } => steps.iter_mut().for_each(|(_, value)| *value = scale(*value)),
    }
    profile
}

/// What the file of a profile holds.
pub fn text(profile: &Profile) -> String {
    let law = |law: &Law| match law {
        Law::Fixed(value) => format!("DET {value}"),
        Law::Uniform(low, high) => format!("UNIF {low} {high}"),
        Law::Exponential(rate) => format!("EXP {rate}"),
        Law::Normal(mean, deviation) => format!("NORM {mean} {deviation}"),
    };
    match profile {
        Profile::Listed { points, period } => {
            let lines = points.iter().map(|(date, value)| format!("{date} {value}\n"));
            period.map(|period| format!("PERIODICITY {period}\n")).into_iter().chain(lines).collect()
        }
        Profile::Stochastic { steps, looping } => {
            let lines = steps.iter().map(|(delay, value)| format!("{} {}\n", law(delay), law(value)));
            [if *looping { "STOCHASTIC LOOP\n" } else { "STOCHASTIC\n" }.to_owned()].into_iter().chain(lines).collect()
        }
    }
}

/// What old `state` and `availability` attributes set to 0 at the start. No cluster has them.
fn zero_at_start(platform: &Platform) -> impl Iterator<Item = Target> {
    let description = platform.description();
    let hosts = description.hosts.iter().filter(|host| !host.host.on || host.host.availability == 0.0);
    let of_hosts = hosts.filter_map(|host| platform.find_host(&description.names[host.name])).flat_map(|id| {
        let host = platform.host(id);
        [(!host.on).then_some(Target::HostState(id)), (host.availability == 0.0).then_some(Target::Speed(id))]
    });
    let listed = platform.links().take_while(|link| *link != platform.loopback());
    of_hosts.flatten().chain(listed.filter(|link| !platform.link(*link).on).map(Target::LinkState))
}

impl Profiles {
    pub fn new(platform: &Platform, stem: Option<&str>, warnings: &mut Diagnostics) -> Self {
        let mut pending = IndexMap::new();
        for mut binding in platform.bindings().iter().cloned() {
            if let Target::Speed(host) = binding.target {
                binding.profile = Arc::new(scaled(&binding.profile, 1.0 / folded_ratio(platform.host(host))));
            }
            pending.insert(binding.target, Some(binding));
        }
        for target in zero_at_start(platform) {
            let known: &mut Option<Binding> = pending.entry(target).or_default();
            let profile = known.as_ref().map(|binding| &*binding.profile);
            if let Some(profile) = starting_at_zero(profile) {
                *known = Some(Binding { target, profile: Arc::new(profile), connected: false });
            } else if !profile.is_some_and(begins_at_once) {
                let warning = Diagnostic::warning("version 4.1 cannot start this at 0 and then follow its profile");
                warnings.push(locate(platform, warning.help("it now starts normally; edit the profile"), target));
            }
        }
        Self { pending, stem: stem.map(str::to_owned), files: Vec::new() }
    }

    pub fn attach_to_host(&mut self, tag: Tag, name: &str, host: HostId) -> Tag {
        let tag = tag.maybe("speed_file", self.file(name, "speed", &[Target::Speed(host)]));
        tag.maybe("state_file", self.file(name, "state", &[Target::HostState(host)]))
    }

    pub fn attach_to_link(&mut self, mut tag: Tag, name: &str, halves: &[LinkId]) -> Tag {
        let kinds = [Target::Bandwidth, Target::Latency, Target::LinkState];
        for (figure, kind) in ["bandwidth", "latency", "state"].into_iter().zip(kinds) {
            let targets: Vec<Target> = halves.iter().copied().map(kind).collect();
            tag = tag.maybe(&format!("{figure}_file"), self.file(name, figure, &targets));
        }
        tag
    }

    /// Makes a file of the profile that these targets have, and gives its name. SimGrid refuses to share one.
    fn file(&mut self, owner: &str, figure: &str, targets: &[Target]) -> Option<String> {
        let stem = self.stem.as_ref()?;
        let binding = self.pending.get(targets.first()?)?.as_ref()?;
        // A trace can become a file unless it has a value for date 0, which would then come too early.
        let is_link = matches!(binding.target, Target::Bandwidth(_) | Target::Latency(_) | Target::LinkState(_));
        if binding.connected && (!is_link || begins_at_once(&binding.profile)) {
            return None;
        }
        let owner: String = owner.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).take(40).collect();
        let name = format!("{stem}.{}.{owner}.{figure}", self.files.len() + 1);
        self.files.push((name.clone(), text(&binding.profile)));
        self.pending.extend(targets.iter().map(|target| (*target, None)));
        Some(name)
    }
}

fn locate(platform: &Platform, diagnostic: Diagnostic, target: Target) -> Diagnostic {
    match target {
        Target::Speed(host) | Target::HostState(host) => platform.at_host(diagnostic, host),
        Target::Bandwidth(link) | Target::Latency(link) | Target::LinkState(link) => platform.at_link(diagnostic, link),
    }
}

impl Writer<'_> {
    /// Writes the profiles that did not become files.
    pub(super) fn traces(&mut self) -> io::Result<()> {
        let platform = self.platform;
        for (index, binding) in std::mem::take(&mut self.profiles.pending).into_values().flatten().enumerate() {
            let (kind, element) = match binding.target {
                Target::Speed(host) => ("SPEED", platform.host_name(host)),
                Target::HostState(host) => ("HOST_AVAIL", platform.host_name(host)),
                Target::Bandwidth(link) => ("BANDWIDTH", platform.link_name(link)),
                Target::Latency(link) => ("LATENCY", platform.link_name(link)),
                Target::LinkState(link) => ("LINK_AVAIL", platform.link_name(link)),
            };
            if !binding.connected && begins_at_once(&binding.profile) && kind != "SPEED" {
                self.warnings.push_folded("late first value", || {
                    let warning = Diagnostic::warning(
                        "as a trace, this profile's value for date 0 comes after the actors' first step",
                    );
                    locate(
                        platform,
                        warning.help("write to a file with `-o`, which keeps profiles as files"),
                        binding.target,
                    )
                });
            }
            if !matches!(binding.target, Target::Speed(_) | Target::HostState(_)) {
                self.warnings.push_folded("link trace", || {
                    let warning = Diagnostic::warning("SimGrid 3.32 refuses to connect a trace to a link");
                    locate(
                        platform,
                        warning.help("give a <link> its profile as a file; `-o` does so where it can"),
                        binding.target,
                    )
                });
            }
            let id = format!("{element}-{}-{}", kind.to_lowercase(), index + 1);
            self.xml.open(Tag::new("trace").with("id", &id).with("periodicity", -1))?;
            self.xml.text(&text(&binding.profile))?;
            self.xml.close()?;
            self.xml
                .element(Tag::new("trace_connect").with("kind", kind).with("trace", id).with("element", element), [])?;
        }
        Ok(())
    }
}

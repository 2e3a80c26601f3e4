//! Reading platforms, and routing on them.

mod clusters;
mod convert;
mod generations;
mod mistakes;
mod profiles;
mod routing;
mod shortest_paths;
mod xml;

use gridloom::platform::{HostId, Platform, Route, Router};
use gridloom::{Diagnostic, Error};

/// A platform of version 4.1 whose content begins on line 1.
fn modern(content: &str) -> String {
    format!(
        r#"<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd"><platform version="4.1">{content}</platform>"#
    )
}

fn zone(id: &str, routing: &str, content: &str) -> String {
    format!(r#"<zone id="{id}" routing="{routing}">{content}</zone>"#)
}

/// An element for each word.
fn hosts(names: &str) -> String {
    names.split(' ').map(|name| format!(r#"<host id="{name}" speed="1Gf"/>"#)).collect()
}

fn links(names: &str) -> String {
    names.split(' ').map(|name| format!(r#"<link id="{name}" bandwidth="1MBps" latency="1ms"/>"#)).collect()
}

fn steps(names: &str) -> String {
    names.split(' ').map(|name| format!(r#"<link_ctn id="{name}"/>"#)).collect()
}

fn route(from: &str, to: &str, names: &str) -> String {
    format!(r#"<route src="{from}" dst="{to}">{}</route>"#, steps(names))
}

/// `ends` are the two zones and then their gateways.
fn zone_route(ends: [&str; 4], names: &str) -> String {
    let [from, to, exit, entry] = ends;
    format!(r#"<zoneRoute src="{from}" dst="{to}" gw_src="{exit}" gw_dst="{entry}">{}</zoneRoute>"#, steps(names))
}

#[track_caller]
fn load(xml: &str) -> Platform {
    Platform::parse(xml).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn host(platform: &Platform, name: &str) -> HostId {
    platform.find_host(name).unwrap()
}

/// The names of the links with spaces between them, or why there is no route.
#[track_caller]
fn way(platform: &Platform, from: &str, to: &str) -> String {
    let (from, to, mut route) = (host(platform, from), host(platform, to), Route::default());
    match platform.route(&mut Router::default(), from, to, &mut route) {
        Ok(()) => route.links.iter().map(|link| platform.link_name(*link)).collect::<Vec<_>>().join(" "),
        Err(_) => describe(&platform.no_route(from, to)),
    }
}

fn describe(found: &Diagnostic) -> String {
    let (line, help) = (found.location.as_ref().map_or(0, |at| at.span.line), found.help.as_deref().unwrap_or(""));
    format!("{}:{line}: {}; {help}", if found.is_error() { "error" } else { "warning" }, found.message)
}

/// All that a check finds.
fn findings(xml: &str) -> Vec<String> {
    match Platform::parse(xml) {
        Ok(platform) => platform.warnings().iter().chain(&platform.lint()).map(describe).collect(),
        Err(Error::Input(found)) => found.iter().map(describe).collect(),
        Err(other) => panic!("{other}"),
    }
}

/// Holds that there is one finding for each entry, with all of its `|`-separated parts.
#[track_caller]
fn assert_findings(xml: &str, expected: &[&str]) {
    let found = findings(xml);
    let fits = |(found, parts): (&String, &&str)| parts.split('|').all(|part| found.contains(part));
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(fits),
        "{found:#?}\nexpected {expected:#?}"
    );
}

//! Recorded runs, their charts and their pages.

mod browser;
mod charts;
mod pages;
mod timeline;

use tempfile::TempDir;

use crate::support::{folder, zone};

/// A name that is markup, a formula, a comment and the end of a string, as it is and as XML spells it.
pub const AWKWARD: (&str, &str) = ("=</script><b>\"é\" #&", "=&lt;/script>&lt;b>&quot;é&quot; #&amp;");

/// Options under which a transfer takes its latency plus its bytes over the bandwidth.
pub const PLAIN: &str = "--model cm02 --cfg=network/crosstraffic:0 --cfg=network/TCP-gamma:0";

/// A trace for a platform.
pub fn profile(kind: &str, element: &str, lines: &str) -> String {
    format!(
        r#"<trace id="t" periodicity="0">{lines}</trace><trace_connect trace="t" kind="{kind}" element="{element}"/>"#
    )
}

/// Two hosts of 1 Gflop/s, `a` and one with two cores, and a link `l` of 1 MB/s and 0.5 s between them.
pub fn pair(second: &str, more: &str) -> String {
    zone(&format!(
        r#"<host id="a" speed="1Gf"/><host id="{second}" speed="1Gf" core="2"/>
        <link id="l" bandwidth="1MBps" latency="0.5s"/><route src="a" dst="{second}"><link_ctn id="l"/></route>{more}"#
    ))
}

/// A deployment with a script for each host and its steps, which are separated by commas.
pub fn scripts(actors: &[(&str, &str)]) -> String {
    let actor = |(host, steps): &(&str, &str)| {
        let arguments: String = steps.split(", ").map(|step| format!(r#"<argument value="{step}"/>"#)).collect();
        format!(r#"<actor host="{host}" function="script">{arguments}</actor>"#)
    };
    format!(r#"<platform version="4.1">{}</platform>"#, actors.iter().map(actor).collect::<String>())
}

/// `p.xml` and `d.xml`. Under [`PLAIN`], `a` computes from 0 to 1 and sends from 1 to 3.5; the second host computes
/// from 3.5 to 5.5 on its first core, and from 4 to 5 on its second.
pub fn example(second: &str, more: &str) -> TempDir {
    let deployment = scripts(&[
        ("a", "compute 1e9, send box 2e6"),
        (second, "recv box, compute 2e9"),
        (second, "sleep 4, compute 1e9"),
    ]);
    folder(&[("p.xml", &pair(second, more)), ("d.xml", &deployment)])
}

//! Random stars and multi-site grids, each with a large bag.

use std::fmt::Write;
use std::sync::Arc;

use gridloom::engine::Network;
use gridloom::platform::ModelKind;
use gridloom::random::{Purpose, Random};
use gridloom::runner::{Options, Outcome, Run, Runner, prepare};
use gridloom::{Platform, Seed, Workload};
use rand::RngExt;

/// Scenarios whose bags would be larger are drawn again, to keep them quick.
const MAX_TASKS: f64 = 40_000.0;

pub struct Scenario {
    pub runner: Box<dyn Runner>,
    pub platform: String,
    pub deployment: String,
}

impl Scenario {
    pub fn run(&self, strategy: &str) -> Outcome {
        let run = Run { strategy: Some(strategy.parse().unwrap()), metrics_only: true, ..Run::default() };
        self.runner
            .run(&run)
            .unwrap_or_else(|error| panic!("{strategy}: {error}\n{}\n{}", self.platform, self.deployment))
    }
}

fn spread(random: &mut Random, low: f64, high: f64) -> f64 {
    low * (high / low).powf(random.random())
}

fn pick<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    choices[random.random_range(0..choices.len())]
}

fn link(random: &mut Random, id: &str, bandwidths: (f64, f64), latencies: (f64, f64), policy: &str) -> String {
    let (bandwidth, latency) = (spread(random, bandwidths.0, bandwidths.1), spread(random, latencies.0, latencies.1));
    format!(
        "<link id=\"{id}\" bandwidth=\"{bandwidth:.3e}Bps\" latency=\"{latency:.3e}s\" sharing_policy=\"{policy}\"/>\n"
    )
}

fn crossing(id: &str, policy: &str) -> String {
    format!(r#"<link_ctn id="{id}"{}/>"#, if policy == "SPLITDUPLEX" { r#" direction="UP""# } else { "" })
}

/// 2 to 64 slaves of 0.5 to 20 Gflop/s, each on its own link, and mostly behind one link of the master's.
fn star(random: &mut Random) -> String {
    let (policy, has_uplink) = (pick(random, &["SHARED", "SPLITDUPLEX"]), random.random_bool(0.8));
    let mut zone = String::from("<host id=\"n-0-0\" speed=\"1Gf\"/>\n");
    zone += &link(random, "up", (1e7, 1.25e9), (1e-5, 1e-3), policy);
    let (longest, mut routes) = (pick(random, &[1e-4, 5e-3, 5e-2]), String::new());
    for slave in 0..spread(random, 2.0, 65.0) as usize {
        writeln!(zone, "<host id=\"n-1-{slave}\" speed=\"{:.3e}f\"/>", spread(random, 5e8, 2e10)).unwrap();
        zone += &link(random, &format!("l{slave}"), (1e6, 1.25e9), (1e-5, longest), policy);
        let links =
            if has_uplink { crossing("up", policy) } else { String::new() } + &crossing(&format!("l{slave}"), policy);
        writeln!(routes, "<route src=\"n-0-0\" dst=\"n-1-{slave}\">{links}</route>").unwrap();
    }
    zone + &routes
}

/// 2 to 6 clusters of 2 to 32 hosts, with a wide-area link between each two. The master is in the first.
fn grid(random: &mut Random) -> String {
    let (sites, policy) = (random.random_range(2..=6), pick(random, &["SHARED", "SPLITDUPLEX"]));
    let (mut zone, mut routes) = (String::new(), String::new());
    for site in 0..sites {
        let (last, speed) = (spread(random, 1.0, 32.0) as usize, spread(random, 5e8, 2e10));
        let bandwidth = pick(random, &[1.25e8, 1.25e9]);
        writeln!(
            zone,
            "<cluster id=\"c{site}\" prefix=\"n-{site}-\" suffix=\"\" radical=\"0-{last}\" speed=\"{speed:.3e}f\" \
             bw=\"{bandwidth}Bps\" lat=\"50us\" bb_bw=\"2.5GBps\" bb_lat=\"20us\" router_id=\"r{site}\"/>"
        )
        .unwrap();
        for other in 0..site {
            let id = format!("wan-{other}-{site}");
            zone += &link(random, &id, (1e6, 1.25e9), (1e-3, 5e-2), policy);
            let ends = format!("src=\"c{other}\" dst=\"c{site}\" gw_src=\"r{other}\" gw_dst=\"r{site}\"");
            writeln!(routes, "<zoneRoute {ends}>{}</zoneRoute>", crossing(&id, policy)).unwrap();
        }
    }
    zone + &routes
}

/// A bag whose lower bound is 100 to 300 times what the mean task takes on the median slave, transfers included.
pub fn large_bag(seed: u64) -> Scenario {
    let mut random = Seed(seed).stream(Purpose::Generator, 0);
    loop {
        if let Some(scenario) = try_large_bag(&mut random) {
            return scenario;
        }
    }
}

fn try_large_bag(random: &mut Random) -> Option<Scenario> {
    let zone = if random.random_bool(0.5) { star(random) } else { grid(random) };
    let model = pick(random, &["lv08", "lv08", "lv08", "cm02", "raw"]);
    let xml = format!(
        "<platform version=\"4.1\"><config><prop id=\"network/model\" value=\"{model}\"/></config>\n\
         <zone id=\"world\" routing=\"Full\">\n{zone}</zone></platform>"
    );
    let platform = Arc::new(Platform::parse(&xml).unwrap());
    let flops = spread(random, 1e8, 1e11);
    let bytes = flops * spread(random, 1e-5, 3e-2);
    let result = if random.random_bool(0.25) { bytes * spread(random, 0.01, 1.0) } else { 0.0 };
    let shapes = pick(random, &[[0, 0, 0], [0, 0, 0], [0, 0, 0], [1, 0, 0], [1, 1, 0], [2, 0, 0], [2, 2, 0]]);
    let [flops_law, bytes_law, result_law] =
        [(flops, shapes[0]), (bytes, shapes[1]), (result, shapes[2])].map(|(mean, shape)| match shape {
            0 => format!("{mean:.4e}"),
            1 => format!("uniform({:.4e}, {:.4e})", 0.2 * mean, 1.8 * mean),
            _ => format!("lognormal(mean={mean:.4e}, sd={mean:.4e})"),
        });

    let master = platform.find_host("n-0-0").unwrap();
    let slaves: Vec<_> = platform.hosts().filter(|host| *host != master).collect();
    let mut network = Network::new(Arc::clone(&platform), platform.options().resolve(ModelKind::default()));
    let mut times: Vec<f64> = slaves
        .iter()
        .map(|&slave| {
            let back = if result > 0.0 { network.estimate(slave, master, result).unwrap().seconds } else { 0.0 };
            network.estimate(master, slave, bytes).unwrap().seconds + flops / platform.host(slave).speed + back
        })
        .collect();
    times.sort_by(f64::total_cmp);
    let typical = times[times.len() / 2];

    let actors: String = slaves
        .iter()
        .map(|slave| format!("<actor host=\"{}\" function=\"slave\"/>\n", platform.host_name(*slave)))
        .collect();
    let scenario = |count: f64| {
        let arguments = [count.to_string(), flops_law.clone(), bytes_law.clone(), format!("result_bytes={result_law}")];
        let arguments = arguments.map(|argument| format!("<argument value=\"{argument}\"/>")).concat();
        let deployment = format!(
            "<platform version=\"4.1\"><actor host=\"n-0-0\" function=\"master\">{arguments}</actor>\n{actors}</platform>"
        );
        let runner = prepare(&platform, &Workload::parse(&deployment).unwrap(), &Options::default()).unwrap();
        Scenario { runner, platform: xml.clone(), deployment }
    };
    let (wanted, mut count) = (typical * spread(random, 100.0, 280.0), 100.0);
    while count <= MAX_TASKS {
        let candidate = scenario(count);
        match candidate.run("guided").metric("lower_bound").unwrap() {
            bound if bound >= wanted => return (bound <= 300.0 * typical).then_some(candidate),
            bound => count = (count * 1.02 * wanted / bound).ceil(),
        }
    }
    None
}

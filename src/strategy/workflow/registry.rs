//! The built-in strategies for workflows, by name.

use super::adaptive::{Hierarchical, Hybrid, Levels, Policy, Settings};
use super::list::{Choice, List, Priority};
use super::online::{AtRandom, Dynamic, RoundRobin};
use super::search::Search;
use super::{Online, Static, Strategy};
use crate::diagnostic::Diagnostic;
use crate::random::Seed;
use crate::spec::{Arguments, Parameter, Spec, choose};
use crate::strategy::{Entry, Listing};
use crate::units::Dimension;

type Built = Result<Box<dyn Strategy>, Diagnostic>;

const TOPCUOGLU: &str = "Topcuoglu, Hariri and Wu, 2002";
const MAHESWARAN: &str = "Maheswaran, Ali, Siegel, Hensgen and Freund, 1999";

const fn parameter(name: &'static str, default: Option<&'static str>, meaning: &'static str) -> Parameter {
    Parameter { name, default, meaning }
}

const PLAN: Parameter = parameter("plan", Some("heft"), "the strategy that makes the static plan");
const PERIOD: Parameter =
    parameter("period", None, "the time between events; by default about 1/50 of the plan's makespan");
const BLOCK: Parameter = parameter("block", None, "the tasks placed again at an event; by default 4 for each core");
const THRESHOLD: Parameter = parameter(
    "threshold",
    Some("0.25"),
    "the gain that a move must beat, as a share of the time until the task would end",
);
const FLOPS: Parameter = parameter("flops", Some("0"), "what an event costs its scheduler's host");
const HOST: Parameter = parameter("host", None, "where the top scheduler runs; by default the first site's gateway");

const fn entry(
    name: &'static str,
    summary: &'static str,
    source: &'static str,
    parameters: &'static [Parameter],
    build: fn(&Arguments) -> Built,
) -> Entry<Box<dyn Strategy>> {
    Entry { listing: Listing { name, aliases: &[], summary, parameters, source }, build }
}

const fn also(mut entry: Entry<Box<dyn Strategy>>, aliases: &'static [&'static str]) -> Entry<Box<dyn Strategy>> {
    entry.listing.aliases = aliases;
    entry
}

/// Every built-in strategy for workflows. The first is the default.
pub const ENTRIES: &[Entry<Box<dyn Strategy>>] = &[
    entry("heft", "The task with the longest way to go, on the host that ends it first.", TOPCUOGLU, &[], |_| {
        planned(List::HEFT)
    }),
    entry("cpop", "The critical path on one host, and other tasks where they end first.", TOPCUOGLU, &[], |_| {
        planned(List::CPOP)
    }),
    entry(
        "peft",
        "Like heft, with an optimistic cost of all that follows on each host.",
        "Arabnejad and Barbosa, 2014",
        &[],
        |_| planned(List::PEFT),
    ),
    entry(
        "dls",
        "The pair of a ready task and a host with the highest dynamic level.",
        "Sih and Lee, 1993",
        &[],
        |_| planned(List::DLS),
    ),
    entry(
        "lookahead",
        "Like heft, on the host after which the task's children end first.",
        "Bittencourt, Sakellariou and Madeira, 2010",
        &[],
        |_| planned(List::LOOKAHEAD),
    ),
    entry(
        "etf",
        "The pair of a ready task and a host that can start first.",
        "Hwang, Chow, Anger and Lee, 1989",
        &[],
        |_| planned(List::ETF),
    ),
    also(
        entry("min-min", "The ready task that can end soonest, on that host.", MAHESWARAN, &[], |_| {
            planned(List::MIN_MIN)
        }),
        &["minmin"],
    ),
    also(
        entry("max-min", "The ready task whose soonest end is latest, on that host.", MAHESWARAN, &[], |_| {
            planned(List::MAX_MIN)
        }),
        &["maxmin"],
    ),
    entry("sufferage", "The ready task that would lose most on its second-best host.", MAHESWARAN, &[], |_| {
        planned(List::SUFFERAGE)
    }),
    entry(
        "list",
        "A list scheduler from its parts.",
        "gridloom",
        &[
            parameter(
                "priority",
                Some("upward"),
                "upward, upward-downward, optimistic, static-level, file-order, dynamic-level, \
                earliest-start, min-min, max-min or sufferage",
            ),
            parameter(
                "choice",
                Some("earliest-finish"),
                "earliest-finish, earliest-start, critical-path, optimistic or lookahead",
            ),
            parameter("insertion", Some("true"), "whether a task may fill a gap before tasks that are placed already"),
        ],
        list,
    ),
    entry(
        "search",
        "Improves the best classic plan by simulating variations of it, with contention.",
        "gridloom",
        &[
            parameter(
                "budget",
                None,
                "the candidates to simulate; by default 8 million over the number of tasks and edges",
            ),
            parameter("seed", Some("0"), "decides which candidates are tried"),
        ],
        search,
    ),
    entry("dynamic", "The oldest ready task goes to the fastest host that has room.", "gridloom", &[], |_| {
        Ok(Box::new(Online::new(Dynamic::default())))
    }),
    also(
        entry("round-robin", "Ready tasks go to the hosts in turn.", "gridloom", &[], |_| {
            Ok(Box::new(Online::new(RoundRobin::default())))
        }),
        &["rr"],
    ),
    entry("random", "Each ready task goes to any host.", "gridloom", &[], |_| Ok(Box::new(Online::new(AtRandom)))),
    entry(
        "hybrid",
        "Follows a static plan until it is disturbed, then keeps placing the next tasks again.",
        "Boeres, Lima and Rebello, 2003",
        &[
            PLAN,
            parameter("policy", Some("earliest-finish"), "earliest-finish, min-min, critical-path or keep"),
            PERIOD,
            BLOCK,
            THRESHOLD,
            FLOPS,
            HOST,
        ],
        |arguments| Ok(Box::new(Hybrid::new(settings(arguments)?, arguments.choice("policy", &Policy::NAMES)?))),
    ),
    entry(
        "hierarchical",
        "Like hybrid, with global, site and machine schedulers that talk over the network.",
        "Figueira, Kraus and Boeres, 2005",
        &[
            PLAN,
            parameter("global", Some("earliest-finish"), "the policy that moves tasks between sites"),
            parameter("local", Some("earliest-finish"), "the policy that moves tasks within a site"),
            parameter(
                "sites",
                Some("[]"),
                "policies in place of `local`, in the sites' order or as [SITE=POLICY, ...]",
            ),
            parameter("relay", Some("false"), "whether data between sites passes through their gateway hosts"),
            parameter("bytes", Some("0"), "the size of a control message"),
            PERIOD,
            BLOCK,
            THRESHOLD,
            FLOPS,
            HOST,
        ],
        hierarchical,
    ),
];

/// Makes the built-in strategy that `spec` names.
pub fn build(spec: &Spec) -> Result<Box<dyn Strategy>, Diagnostic> {
    crate::strategy::build(ENTRIES, "workflows", spec.single()?)
}

fn planned(list: List) -> Built {
    Ok(Box::new(Static::new(list)))
}

fn list(arguments: &Arguments) -> Built {
    let (priority, choice) =
        (arguments.choice("priority", &Priority::NAMES)?, arguments.choice("choice", &Choice::NAMES)?);
    planned(List::new(priority, choice, arguments.flag("insertion")?))
}

fn optional_count(arguments: &Arguments, key: &str, least: u64) -> Result<Option<u64>, Diagnostic> {
    arguments.get(key).map(|_| arguments.count(key, least..=1_000_000_000)).transpose()
}

fn search(arguments: &Arguments) -> Built {
    let (budget, seed) = (optional_count(arguments, "budget", 0)?, Seed(arguments.count("seed", 0..=u64::MAX)?));
    Ok(Box::new(Static::new(Search { budget, seed })))
}

fn settings(arguments: &Arguments) -> Result<Settings, Diagnostic> {
    let period = |text| match Dimension::Time.parse(text)? {
        seconds if seconds >= 1e-6 => Ok(seconds),
        _ => Err(Diagnostic::error("it must be at least 1us")),
    };
    Ok(Settings {
        plan: arguments.read("plan", |text| build(&text.parse()?))?,
        period: arguments.get("period").map(|_| arguments.read("period", period)).transpose()?,
        block: optional_count(arguments, "block", 1)?.map(|block| block as usize),
        threshold: arguments.quantity("threshold", Dimension::Number)?,
        flops: arguments.quantity("flops", Dimension::Work)?,
        host: arguments.get("host").map(str::to_owned),
    })
}

fn hierarchical(arguments: &Arguments) -> Built {
    let site = |item: &str| {
        let (name, policy) =
            item.rsplit_once(['=', ':']).map_or((None, item), |(name, policy)| (Some(name.trim()), policy));
        choose("policy", policy, &Policy::NAMES).map(|policy| (name.map(str::to_owned), policy))
    };
    let levels = Levels {
        global: arguments.choice("global", &Policy::NAMES)?,
        local: arguments.choice("local", &Policy::NAMES)?,
        sites: arguments.list("sites", site)?,
        relay: arguments.flag("relay")?,
        bytes: arguments.quantity("bytes", Dimension::Size)?,
    };
    Ok(Box::new(Hierarchical::new(settings(arguments)?, levels)))
}

//! Quantities, strategies and distributions as users write them.

use gridloom::Seed;
use gridloom::random::{Distribution, Purpose};
use gridloom::spec::{Parameter, Spec};
use gridloom::units::{Dimension, Spelling};
use proptest::prelude::*;

use crate::support::seeded;

#[test]
fn simgrid_units_have_their_documented_values() {
    for (dimension, text, value) in [
        (Dimension::Time, "2w", 1_209_600.0),
        (Dimension::Time, "3m", 180.0),
        (Dimension::Time, "1ps", 1e-12),
        (Dimension::Speed, "1Ef", 1e18),
        (Dimension::Speed, "1E3kf", 1e6),
        (Dimension::Speed, "2gigaflops", 2e9),
        (Dimension::Bandwidth, "8kbps", 1000.0),
        (Dimension::Bandwidth, "8bps", 1.0),
        (Dimension::Bandwidth, "1MiBps", 1_048_576.0),
        (Dimension::Size, "1.5GB", 1.5e9),
        (Dimension::Size, "8Kib", 1024.0),
    ] {
        assert_eq!(dimension.parse_spelled(text), Ok((value, Spelling::Exact)), "{text}");
    }
}

#[test]
fn loose_units_with_one_reading_are_read_and_corrected() {
    for (dimension, text, value, exact) in [
        (Dimension::Bandwidth, "12.5 MB/s", 12.5e6, "12.5MBps"),
        (Dimension::Bandwidth, "1Gbit/s", 125e6, "1Gbps"),
        (Dimension::Bandwidth, "1KBps", 1e3, "1kBps"),
        (Dimension::Speed, "42TF", 42e12, "42Tf"),
        (Dimension::Speed, "2 GFlop/s", 2e9, "2Gf"),
        (Dimension::Time, "2 min", 120.0, "2m"),
    ] {
        assert_eq!(dimension.parse_spelled(text), Ok((value, Spelling::Loose(exact.into()))), "{text}");
    }
}

#[test]
fn doubtful_quantities_are_refused_with_their_cause() {
    for (text, cause) in [
        ("100mbps", "bits or bytes"),
        ("100MBPS", "bits or bytes"),
        ("1,5MBps", "comma"),
        ("-1Bps", "negative"),
        ("1e999", "too large"),
        ("NaN", "not a number"),
        ("inf", "not a number"),
        ("3Gf", "unknown unit"),
    ] {
        assert!(Dimension::Bandwidth.parse(text).unwrap_err().message.contains(cause), "{text}");
    }
}

#[test]
fn strategies_nest_and_join() {
    let spec: Spec = "Power_of_d( d = 1e+1 ) + tags(cutoffs=[4, 20], plan=list(a=1, b=2))".parse().unwrap();
    assert_eq!(spec.to_string(), "power-of-d(d=1e+1) + tags(cutoffs=[4, 20], plan=list(a=1, b=2))");
    let parameters = ["cutoffs", "plan"].map(|name| Parameter { name, default: None, meaning: "" });
    let arguments = spec.parts()[1].bind(&parameters).unwrap();
    assert_eq!(arguments.list("cutoffs", |item| Dimension::Work.parse(item)).unwrap(), [4.0, 20.0]);
    assert!("tags(cutoffs=[4)".parse::<Spec>().unwrap_err().message.contains("brackets"));
    assert_eq!(
        "tags(cutof=1)".parse::<Spec>().unwrap().parts()[0].bind(&parameters).unwrap_err().help.as_deref(),
        Some("the choices are `cutoffs`, `plan`")
    );
}

#[test]
fn distributions_have_their_textbook_means() {
    for (text, mean) in [
        ("uniform(1, 3)", 2.0),
        ("integers(1, 16)", 8.5),
        ("exp(mean=2)", 2.0),
        // The half-normal: sqrt(2 / pi).
        ("normal(mean=0, sd=1)", 0.797885),
        ("lognormal(mean=3, sd=2)", 3.0),
        // alpha low^alpha (low^(1 - alpha) - high^(1 - alpha)) / ((alpha - 1) (1 - (low / high)^alpha)).
        ("pareto(alpha=1.1, low=1, high=100)", 4.085245),
        ("hyperexp(mean=2, cv=2)", 2.0),
        // scale times Gamma(1.5) = sqrt(pi) / 2.
        ("weibull(shape=2, scale=2)", 1.772454),
    ] {
        let distribution = Distribution::parse(text, Dimension::Number).unwrap();
        let mut random = Seed(1).stream(Purpose::Workload, 0);
        let sampled = (0..400_000).map(|_| distribution.sample(&mut random)).sum::<f64>() / 4e5;
        assert!((distribution.mean() / mean - 1.0).abs() < 1e-6, "{text}");
        assert!((sampled / mean - 1.0).abs() < 0.02, "{text}: {sampled}");
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn spelled_quantities_read_back_exactly(mantissa in 0.0..10.0, exponent in -12..20) {
        let value = mantissa * 10f64.powi(exponent);
        for dimension in [Dimension::Time, Dimension::Speed, Dimension::Bandwidth, Dimension::Size] {
            prop_assert_eq!(dimension.parse_spelled(&dimension.spell(value)), Ok((value, Spelling::Exact)));
        }
    }
}

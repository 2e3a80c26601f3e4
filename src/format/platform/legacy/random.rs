//! `<random>`, from which `power="$rand(id)"` draws.

use indexmap::IndexMap;
use rand::RngExt;
use statrs::distribution::{Beta, ContinuousCDF};

use crate::format::platform::values::STAND_IN;
use crate::format::platform::{Fatal, Reader};
use crate::format::xml::{Attribute, XmlReader};
use crate::platform::Host;
use crate::random::{Purpose, Random, Seed};
use crate::units::{Dimension, parse_count};

#[derive(Default)]
pub(super) struct Speeds {
    /// None for one whose figures no law has.
    generators: IndexMap<String, Option<Generator>>,
    /// The one that gave the speed read last, if any did.
    last: Option<usize>,
}

/// A beta law stretched between two speeds.
struct Generator {
    bounds: [f64; 2],
    mean: f64,
    /// None where there is no spread.
    shape: Option<Beta>,
    stream: Random,
}

impl Generator {
    /// Fits the law by its first two moments.
    fn new([low, high, mean, deviation]: [f64; 4], stream: Random) -> Option<Self> {
        let (centre, variance) = ((mean - low) / (high - low), (deviation / (high - low)).powi(2));
        let weight = centre * (1.0 - centre) / variance - 1.0;
        let shape =
            if deviation == 0.0 { None } else { Some(Beta::new(centre * weight, (1.0 - centre) * weight).ok()?) };
        (low <= mean && mean <= high).then_some(Self { bounds: [low, high], mean, shape, stream })
    }

    fn draw(&mut self) -> f64 {
        let (Some(shape), [low, high]) = (&self.shape, self.bounds) else { return self.mean };
        let (level, mut interval) = (self.stream.random::<f64>(), [0.0, 1.0]);
        // Bisection, because the library's own inverse may not return for extreme shapes.
        for _ in 0..40 {
            let middle = f64::midpoint(interval[0], interval[1]);
            interval[usize::from(shape.cdf(middle) > level)] = middle;
        }
        low + interval[1] * (high - low)
    }
}

impl Speeds {
    /// A copy of the host that was read last, with a speed of its own if that is random.
    pub fn redraw(&mut self, host: &Host) -> Host {
        match self.last.and_then(|index| self.generators[index].as_mut()).map(Generator::draw) {
            Some(speed) => Host { speed, speeds: vec![speed], ..host.clone() },
            None => host.clone(),
        }
    }
}

impl Reader {
    pub(super) fn random(&mut self, xml: &mut XmlReader) -> Fatal {
        const REQUIRED: [&str; 5] = ["min", "max", "mean", "std_deviation", "id"];
        let element = xml.element();
        element.check(&REQUIRED, &["generator", "seed", "radical"], &mut self.diagnostics);
        let figures = [0, 1, 2, 3].map(|index| self.capacity(element, REQUIRED[index], Dimension::Speed));
        let seed = Seed(self.parsed(element, "seed", parse_count).unwrap_or(0));
        let generators = &mut self.legacy.speeds.generators;
        let generator = Generator::new(figures, seed.stream(Purpose::Generator, generators.len() as u32));
        generators.extend(element.get("id").map(|id| (id.value().to_owned(), generator)));
        self.end(xml)
    }

    /// A draw, if the attribute asks for one.
    pub(in crate::format::platform) fn random_speed(&mut self, attribute: Attribute<'_>) -> Option<f64> {
        let speeds = &mut self.legacy.speeds;
        speeds.last = None;
        let id = attribute.value().trim().strip_prefix("$rand(")?.strip_suffix(')')?;
        speeds.last = speeds.generators.get_index_of(id);
        let error = match speeds.generators.get_mut(id) {
            Some(Some(generator)) => {
                self.diagnostics.push_folded("random speed", || {
                    let warning =
                        attribute.warning("this speed is drawn from the same law as in SimGrid, but not the same draw");
                    warning.help("it is the same in every run; `gridloom convert` writes it down")
                });
                return Some(generator.draw());
            }
            Some(None) => attribute
                .error(format!("no law has the figures of the <random> `{id}`"))
                .help("`mean` must lie between `min` and `max`, and `std_deviation` must be small enough to fit"),
            None => {
                attribute.error(format!("no <random> above has the id `{id}`")).suggest(id, speeds.generators.keys())
            }
        };
        self.diagnostics.push_folded("bad value", || error);
        Some(STAND_IN)
    }
}

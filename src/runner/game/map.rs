//! Where the players are, and who sees whom. The map is a unit square whose edges wrap round.

use std::f64::consts::{PI, TAU};

use rand::RngExt;

use super::rules::Rules;
use crate::random::{Distribution, Random};

const PLAYERS_PER_HOT_SPOT: f64 = 50.0;
/// The radius is fitted to the surroundings of at least this many players, taken at several dates if there are fewer.
const SAMPLE: usize = 4096;

pub type Point = [f32; 2];

/// A straight walk. Roaming and bouncing both keep players evenly spread over their ground, so the density never drifts.
#[derive(Clone, Copy)]
struct Walk {
    start: Point,
    heading: Point,
    /// The corner of the square hot spot that it bounces about in.
    hot_spot: Option<Point>,
}

pub struct Map {
    walks: Vec<Walk>,
    hot_spot_side: f64,
    /// Of the area of interest.
    radius: f64,
    /// By player, at the last survey. `None` while it is out of the game.
    places: Vec<Option<Point>>,
    /// Cells per side. They are no narrower than the radius.
    side: usize,
    /// By cell, row after row: where its players begin in `sorted`.
    starts: Vec<u32>,
    sorted: Vec<(Point, u32)>,
}

/// The cell that holds a point, in a grid of so many per side.
pub fn cell_of(point: Point, side: usize) -> [usize; 2] {
    point.map(|coordinate| ((coordinate * side as f32) as usize).min(side - 1))
}

impl Map {
    pub fn new(rules: &Rules, random: &mut Random) -> Self {
        let crowd = rules.players as f64 * rules.crowd;
        let point = |random: &mut Random| [random.random(), random.random()];
        let spots: Vec<Point> = (0..(crowd / PLAYERS_PER_HOT_SPOT).ceil() as usize).map(|_| point(random)).collect();
        let walks = (0..rules.players).map(|_| {
            let (sine, cosine) = libm::sincos(TAU * random.random::<f64>());
            let hot_spot =
                random.random_bool(rules.crowd).then(|| spots[random.random_range(0..spots.len() as u32) as usize]);
            Walk { start: point(random), heading: [cosine as f32, sine as f32], hot_spot }
        });
        let mut map = Self {
            walks: walks.collect(),
            hot_spot_side: (rules.crowd / rules.crowding / spots.len().max(1) as f64).sqrt(),
            radius: 1.0,
            places: vec![None; rules.players],
            side: 1,
            starts: Vec::new(),
            sorted: Vec::new(),
        };
        if rules.neighbours < (rules.players - 1) as f64 {
            map.fit_radius(rules);
        }
        map
    }

    /// Finds the radius at which players have so many neighbours on average.
    fn fit_radius(&mut self, rules: &Rules) {
        // Hot spots only add neighbours, so the radius for an even spread is too large, but for chance and the map's edges.
        self.set_radius(1.3 * (rules.neighbours / (PI * (rules.players - 1) as f64)).sqrt());
        // Fewer players tell as much where each has many neighbours.
        let sample = (SAMPLE as f64 * (16.0 / rules.neighbours).min(1.0)) as usize;
        let (surveys, mut squares) = (sample.div_ceil(rules.players), Vec::new());
        let looked_at = rules.players.min(sample);
        for survey in 0..surveys {
            self.survey(rules.speed * rules.seconds * survey as f64 / surveys as f64, |_| true);
            (0..looked_at).for_each(|player| self.look_around(player, |_, square| squares.push(square)));
        }
        let wanted = (rules.neighbours * (surveys * looked_at) as f64) as usize;
        if wanted < squares.len() {
            self.set_radius(f64::from(*squares.select_nth_unstable_by(wanted, f32::total_cmp).1).sqrt());
        }
    }

    fn set_radius(&mut self, radius: f64) {
        self.radius = radius;
        self.side = (1.0 / radius).min((self.walks.len() as f64).sqrt()).max(1.0) as usize;
    }

    /// Notes where the players who are in the game stand once they have walked so many radii.
    pub fn survey(&mut self, radii: f64, mut is_in: impl FnMut(usize) -> bool) {
        let (side, walked) = (self.side, radii * self.radius);
        let cell = |point| cell_of(point, side).into_iter().rfold(0, |index, part| index * side + part);
        self.starts.clear();
        self.starts.resize(side * side + 1, 0);
        for (player, walk) in self.walks.iter().enumerate() {
            self.places[player] = is_in(player).then(|| walk.after(walked, self.hot_spot_side));
            self.places[player].into_iter().for_each(|place| self.starts[cell(place)] += 1);
        }
        (1..self.starts.len()).for_each(|at| self.starts[at] += self.starts[at - 1]);
        self.sorted.resize(self.starts[side * side] as usize, Default::default());
        for (player, place) in self.places.iter().enumerate() {
            if let Some(place) = *place {
                let start = &mut self.starts[cell(place)];
                *start -= 1;
                self.sorted[*start as usize] = (place, player as u32);
            }
        }
    }

    pub fn place(&self, player: usize) -> Option<Point> {
        self.places[player]
    }

    /// Gives each player in the area of interest of another, with the square of their distance.
    pub fn look_around(&self, player: usize, mut visit: impl FnMut(u32, f32)) {
        let Some(here) = self.places[player] else { return };
        let (side, reach) = (self.side, (self.radius * self.radius) as f32);
        let near = |at: usize| (0..side.min(3)).map(move |step| (at + side - 1 + step) % side);
        let [column, row] = cell_of(here, side);
        for cell in near(row).flat_map(|row| near(column).map(move |column| row * side + column)) {
            for &(there, other) in &self.sorted[self.starts[cell] as usize..self.starts[cell + 1] as usize] {
                let [across, down] = [0, 1].map(|axis| (here[axis] - there[axis]).abs()).map(|gap| gap.min(1.0 - gap));
                let square = across * across + down * down;
                if square < reach && other as usize != player {
                    visit(other, square);
                }
            }
        }
    }
}

impl Walk {
    fn after(&self, distance: f64, hot_spot_side: f64) -> Point {
        // Truncation is much faster than `floor` where the processor has no instruction for that.
        let fraction = |value: f64| value - (value as i64) as f64 + f64::from(u8::from(value < 0.0));
        [0, 1].map(|axis| {
            let (start, way) = (f64::from(self.start[axis]), f64::from(self.heading[axis]) * distance);
            fraction(self.hot_spot.map_or(start + way, |corner| {
                let inside = (2.0 * fraction(start + way / (2.0 * hot_spot_side)) - 1.0).abs();
                f64::from(corner[axis]) + inside * hot_spot_side
            })) as f32
        })
    }
}

/// Who is in the game. All are at first; stays and pauses are exponential.
pub struct Attendance {
    /// By player: whether it is in, and until when.
    states: Vec<(bool, f64)>,
    /// The mean seconds out, and in.
    means: [f64; 2],
    random: Random,
    pub joins: u64,
    pub leaves: u64,
}

impl Attendance {
    pub fn new(rules: &Rules, random: Random) -> Self {
        let mut attendance =
            Self { states: Vec::new(), means: [rules.pause, rules.session], random, joins: 0, leaves: 0 };
        attendance.states = (0..rules.players)
            .map(|_| (true, if rules.session > 0.0 { attendance.draw(true) } else { f64::INFINITY }))
            .collect();
        attendance
    }

    fn draw(&mut self, is_in: bool) -> f64 {
        Distribution::Exponential { mean: self.means[usize::from(is_in)] }.sample(&mut self.random)
    }

    /// Whether a player is in at `date`, which must not go back. It changes sides at most once for each call.
    pub fn is_in(&mut self, player: usize, date: f64) -> bool {
        let (was_in, until) = self.states[player];
        if until <= date {
            *(if was_in { &mut self.leaves } else { &mut self.joins }) += 1;
            self.states[player] = (!was_in, until + self.draw(!was_in));
        }
        self.states[player].0
    }
}

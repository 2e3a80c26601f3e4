//! The arguments of `game`.

use crate::diagnostic::Diagnostic;
use crate::runner::deployment::Keywords;
use crate::units::{Dimension, grouped};

pub const KEYS: [&str; 12] = [
    "players",
    "seconds",
    "rate",
    "neighbours",
    "bytes",
    "deadline",
    "speed",
    "crowd",
    "crowding",
    "session",
    "pause",
    "strategy",
];

const MAX_PLAYERS: usize = 5_000_000;
/// Of players and those who see them. It bounds the messages under way.
const MAX_PAIRS: f64 = 5e7;
const MAX_MESSAGES: f64 = 1e11;

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub players: usize,
    pub seconds: f64,
    /// Between two updates of a player.
    pub period: f64,
    /// The mean number of players in an area of interest.
    pub neighbours: f64,
    pub bytes: f64,
    pub deadline: f64,
    /// In radii of the area of interest per second.
    pub speed: f64,
    /// The share of players in hot spots.
    pub crowd: f64,
    /// How much denser these are than the map's mean.
    pub crowding: f64,
    /// The mean seconds in the game; 0 for no leaving.
    pub session: f64,
    /// The mean seconds out of it.
    pub pause: f64,
}

impl Rules {
    pub fn read(arguments: &mut Keywords, peers: usize) -> Self {
        let players = arguments.count("players", 2..=MAX_PLAYERS).unwrap_or(peers.clamp(2, MAX_PLAYERS));
        let mut quantity =
            |key, dimension, allowed, default| arguments.quantity(key, dimension, allowed).unwrap_or(default);
        let rules = Self {
            players,
            seconds: quantity("seconds", Dimension::Time, 1e-3..=1e7, 10.0),
            period: 1.0 / quantity("rate", Dimension::Number, 1e-3..=1e4, 10.0),
            neighbours: quantity("neighbours", Dimension::Number, 0.01..=1e4, 8.0),
            bytes: quantity("bytes", Dimension::Size, 0.0..=1e12, 100.0),
            deadline: quantity("deadline", Dimension::Time, 0.0..=1e7, 0.2),
            speed: quantity("speed", Dimension::Number, 0.0..=1e3, 0.1),
            crowd: quantity("crowd", Dimension::Number, 0.0..=1.0, 0.2),
            crowding: quantity("crowding", Dimension::Number, 1.0..=1e3, 4.0),
            session: quantity("session", Dimension::Time, 0.0..=1e12, 1800.0),
            pause: quantity("pause", Dimension::Time, 0.0..=1e12, 20.0),
        };
        let most = (players - 1) as f64;
        if rules.neighbours > most && arguments.has("neighbours") {
            arguments.report(
                "neighbours",
                Diagnostic::warning(format!("there are only {most} other players, so all see each other")),
            );
        }
        let pairs = players as f64 * rules.neighbours.clamp(1.0, most);
        if pairs > MAX_PAIRS {
            arguments.report(
                "players",
                Diagnostic::error(format!(
                    "`players` times `neighbours` must be at most {}",
                    grouped(MAX_PAIRS as u64)
                )),
            );
        } else if pairs * rules.seconds / rules.period > MAX_MESSAGES {
            let error =
                Diagnostic::error(format!("this game would send more than {} messages", grouped(MAX_MESSAGES as u64)));
            arguments.report("seconds", error.help("shorten it"));
        }
        Self { neighbours: rules.neighbours.min(most), ..rules }
    }
}

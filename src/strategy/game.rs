//! For the function `game`: which way an update takes from its author to the players around.

use super::{Choice, Entry, Listing};
use crate::diagnostic::Diagnostic;
use crate::spec::Parameter;

/// Who passes an update on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relay {
    /// The game's own host.
    Server,
    /// The coordinator of the author's region.
    Regions {
        /// The mean number of players in a region.
        players: usize,
    },
    /// Nobody.
    Direct,
}

pub(crate) const ENTRIES: &[Entry<Relay>] = &[
    Entry {
        listing: Listing {
            name: "server",
            aliases: &[],
            summary: "Every update goes to the game's host, which sends it to each player who can see its author.",
            parameters: &[],
            source: "a common baseline",
        },
        build: |_| Ok(Relay::Server),
    },
    Entry {
        listing: Listing {
            name: "regions",
            aliases: &[],
            summary: "The player with the best uplink in each region passes its updates on, and hands over when it leaves.",
            parameters: &[Parameter {
                name: "players",
                default: Some("16"),
                meaning: "the mean number of players in a region",
            }],
            source: "after Knutsson, Lu, Xu and Hopkins, Peer-to-peer support for massively multiplayer games (2004)",
        },
        build: |arguments| Ok(Relay::Regions { players: arguments.count("players", 1..=u32::MAX.into())? as usize }),
    },
    Entry {
        listing: Listing {
            name: "direct",
            aliases: &["peer-to-peer"],
            summary: "Each player sends its updates to everyone who can see it.",
            parameters: &[],
            source: "a common baseline",
        },
        build: |_| Ok(Relay::Direct),
    },
];

impl Relay {
    /// What a strategy stands for.
    pub fn of(choice: &Choice) -> Result<Self, Diagnostic> {
        choice.make(|spec| super::build(ENTRIES, "games", spec.single()?))
    }
}

"""A game of 300,000 players, beside as many scripted peers that only exchange messages."""

from bench import Bench, header, row
from workloads import actor, cluster, write_xml

PLAYERS = 300_000
# The workload `peers` sends so many for each peer.
MESSAGES_PER_PEER = 10


def run(bench: Bench) -> None:
    header("workload", "messages", "seconds", "us per message", "over peers", "MB", "late")
    peers = bench.gridloom("run", *bench.workload("peers", 10), "--format", "json")
    messages = MESSAGES_PER_PEER * len(peers.json()["processes"])
    cost = peers.seconds / messages
    row("peers", f"{messages:,}", peers.seconds, 1e6 * cost, "", peers.megabytes, "")

    # The server has the same link as a peer, about a twentieth of what it needs.
    write_xml(bench.scratch / "platform.xml", [cluster("n", PLAYERS + 1)])
    arguments = [f"players={PLAYERS}", "seconds=1", "rate=10", "neighbours=8", "bytes=100"]
    write_xml(bench.scratch / "game.xml", [actor("n0", "game", arguments)])
    for strategy in ["direct", "regions", "server"]:
        options = ["--strategy", strategy, "--format", "json"]
        game = bench.gridloom("run", "platform.xml", "game.xml", *options, repetitions=1)
        result = game.json()
        own = game.seconds / result["messages"]
        late = f"{result['late_share']:.0%}"
        row(strategy, f"{result['messages']:,}", game.seconds, 1e6 * own, f"{own / cost:.2f}x", game.megabytes, late)

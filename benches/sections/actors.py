"""Message ping-pong through the Rust API, beside the async mode of the crate simcore."""

from bench import Bench, run_rust


def run(_: Bench) -> None:
    run_rust("ping_pong")

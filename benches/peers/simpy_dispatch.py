"""Power-of-two dispatch in SimPy: Poisson arrivals of exponential jobs, at servers with a FCFS queue each."""

import argparse
import json
import random
from collections.abc import Generator

import simpy

Process = Generator[simpy.Event, None, None]


def mean_response(servers: int, jobs: int, load: float, seed: int) -> float:
    environment, rng = simpy.Environment(), random.Random(seed)
    queues = [simpy.Resource(environment) for _ in range(servers)]
    lengths = [0] * servers
    total = 0.0

    def job(server: int) -> Process:
        nonlocal total
        arrival = environment.now
        with queues[server].request() as turn:
            yield turn
            yield environment.timeout(rng.expovariate(1.0))
        lengths[server] -= 1
        total += environment.now - arrival

    def source() -> Process:
        for _ in range(jobs):
            yield environment.timeout(rng.expovariate(load * servers))
            first = rng.randrange(servers)
            second = (first + rng.randrange(1, servers)) % servers
            server = second if lengths[second] < lengths[first] else first
            lengths[server] += 1
            environment.process(job(server))

    environment.process(source())
    environment.run()
    return total / jobs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("servers", type=int, help="at least 2")
    parser.add_argument("jobs", type=int)
    parser.add_argument("--load", type=float, default=0.9)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print(json.dumps({"mean_response": mean_response(options.servers, options.jobs, options.load, options.seed)}))


if __name__ == "__main__":
    main()

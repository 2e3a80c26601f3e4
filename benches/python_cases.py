"""The gridloom side of the section `python`. Each case prints one number."""

import sys
import time

import gridloom

FLOPS, BYTES = 5e9, 100_000


def built_in(platform: str, deployment: str) -> float:
    """The CPU seconds of the call, loading included."""
    started = time.process_time()
    gridloom.run(platform, deployment)
    return time.process_time() - started


def strategy(platform: str, deployment: str) -> float:
    class InTurn(gridloom.BagStrategy):
        protocol = "push"

        def place(self, task: int, view: gridloom.BagView) -> int:
            return task % view.slave_count

    return gridloom.run(platform, deployment, InTurn).makespan


def actors(platform: str, tasks: str, hosts: str) -> float:
    slaves, ends = [f"n{host}" for host in range(1, int(hosts))], [0.0]

    async def master(me: gridloom.Actor) -> None:
        for task in range(int(tasks)):
            await me.send(slaves[task % len(slaves)], FLOPS, BYTES)
        for name in slaves:
            await me.send(name, 0.0, 0)

    async def slave(me: gridloom.Actor, name: str) -> None:
        while flops := await me.recv(name):
            await me.compute(flops)
            ends[0] = me.now

    simulation = gridloom.Simulation(platform)
    simulation.spawn("n0", master)
    for name in slaves:
        simulation.spawn(name, slave, name)
    simulation.run()
    return ends[0]


def evaluator(platform: str, placements: str, seed: str) -> float:
    """Random placements per CPU second of 100 tasks in ten layers, each with two parents in the layer before."""
    import numpy

    workflow, random = gridloom.Workflow(), numpy.random.default_rng(int(seed))
    for task in range(100):
        workflow.add_task(f"t{task}", random.uniform(1e8, 2e9))
        for parent in random.choice(10, 2, replace=False) if task >= 10 else ():
            workflow.add_edge(f"t{task // 10 * 10 - 10 + parent}", f"t{task}", random.uniform(1e7, 2e8))
    evaluate = gridloom.Evaluator(platform, workflow)
    population = random.integers(len(evaluate.hosts), size=(int(placements), 100))
    started = time.process_time()
    assert numpy.isfinite(evaluate(population)).all()
    return int(placements) / (time.process_time() - started)


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*sys.argv[2:]))

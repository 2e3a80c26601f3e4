"""A master that deals equal tasks in turn, and its slaves, on python3-simgrid. Prints the date of the last task's end."""

import sys

# mypy takes this for the section of the same name.
from simgrid import Actor, Engine, Mailbox, this_actor  # type: ignore[attr-defined]

FLOPS, BYTES = 5e9, 100_000
ends = [0.0]


def master(tasks: int, slaves: list[str]) -> None:
    boxes = [Mailbox.by_name(slave) for slave in slaves]
    for task in range(tasks):
        boxes[task % len(boxes)].put(FLOPS, BYTES)
    for box in boxes:
        box.put(0.0, 0)


def slave(name: str) -> None:
    box = Mailbox.by_name(name)
    while flops := box.get():
        this_actor.execute(flops)
        ends[0] = Engine.clock


if __name__ == "__main__":
    platform, tasks, hosts = sys.argv[1:]
    engine = Engine([sys.argv[0], "--log=root.thresh:critical"])
    engine.load_platform(platform)
    slaves = [f"n{host}" for host in range(1, int(hosts))]
    Actor.create("master", engine.host_by_name("n0"), master, int(tasks), slaves)
    for name in slaves:
        Actor.create("slave", engine.host_by_name(name), slave, name)
    engine.run()
    print(ends[0])

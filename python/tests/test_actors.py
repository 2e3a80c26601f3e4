import asyncio

import gridloom
import pytest
from support import IDEAL, pair


def run(*actors, platform=None):
    simulation = gridloom.Simulation(platform or pair(), **IDEAL)
    for host, actor in zip(("slow", "fast"), actors, strict=False):
        simulation.spawn(host, actor)
    return simulation.run()


def test_a_message_carries_any_object():
    message, received = (4e9, object()), []

    async def boss(me):
        sending = me.send("jobs", message, 1e8)
        await me.compute(5e8)
        await sending

    async def worker(me):
        received.append(await me.recv("jobs"))
        await me.compute(received[0][0])

    # The transfer takes 1 s and hides the boss's 0.5 s. The worker then computes for 2 s.
    result = run(boss, worker)
    assert received[0] is message and result.end_time == pytest.approx(3)
    assert result.processes[0] == {"host": "slow", "function": "boss", "end": pytest.approx(1), "status": "done"}


def test_a_timeout_can_be_caught_and_a_child_spawned():
    async def child(me, seconds):
        await me.sleep(seconds)

    async def parent(me):
        with pytest.raises(gridloom.ActivityError) as raised:
            await me.timeout(2, me.recv("never"))
        assert (raised.value.cause, me.now, me.host) == ("Timeout", 2, "slow")
        me.spawn("fast", child, 3)

    processes = run(parent).processes
    assert (processes["function"], processes["end"]) == (["parent", "child"], [2, 5])


def test_a_failed_host_fails_its_actor_and_the_peer(tmp_path):
    async def sender(me):
        await me.send("box", None, 1e9)

    async def receiver(me):
        await me.recv("box")

    (tmp_path / "state.txt").write_text("1 0\n")
    processes = run(sender, receiver, platform=pair(state_file=tmp_path / "state.txt")).processes
    assert (processes["status"], processes["end"]) == (["failed"] * 2, [1, 1])


async def waits_for_ever(me):
    await me.recv("never")


async def divides_by_zero(me):
    await me.sleep(1)
    return 1 / 0


async def computes_nonsense(me):
    await me.compute(float("nan"))


async def awaits_asyncio(me):
    await asyncio.sleep(0)


async def awaits_twice(me):
    nap = me.sleep(1)
    await nap
    await nap


async def lends_itself(me):
    me.spawn("fast", lambda _: waits_for_ever(me))


@pytest.mark.parametrize(
    ("actor", "error"),
    [
        (waits_for_ever, gridloom.StuckError),
        (divides_by_zero, ZeroDivisionError),
        (computes_nonsense, ValueError),
        (awaits_asyncio, TypeError),
        (awaits_twice, RuntimeError),
        (lends_itself, RuntimeError),
        (lambda me: None, TypeError),
    ],
)
def test_a_mistake_ends_the_run(actor, error):
    with pytest.raises(error):
        run(actor, waits_for_ever)

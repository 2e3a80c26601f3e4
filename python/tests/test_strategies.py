import traceback

import gridloom
import pytest
from support import BAG, IDEAL, ROOT, SMALL_BAG, TWO_SITES, Broken, FirstIdle, InTurn, fork, pair, stream


def strategy(base, place, **attributes):
    return type("Mine", (base,), {"place": place, **attributes})


@pytest.mark.parametrize(("ours", "built_in"), [(InTurn, "round-robin"), (FirstIdle, "dynamic")])
def test_a_bag_strategy_equals_its_built_in_twin(ours, built_in):
    assert gridloom.run(TWO_SITES, BAG, ours).makespan == gridloom.run(TWO_SITES, BAG, built_in).makespan


def test_a_bag_strategy_meets_failures():
    unreliable = ROOT / "platforms/unreliable.xml"
    assert gridloom.run(unreliable, BAG, FirstIdle).makespan == gridloom.run(unreliable, BAG, "dynamic").makespan


def test_a_workflow_strategy_sees_estimates_and_meets_contention():
    seen = {}

    def place(self, task, view):
        seen[view.task_name(task)] = (view.now, view.seconds(task, 1), view.input_seconds(task, 1), view.parents(task))
        return view.hosts_for(task)[0 if task == 0 else 1]

    result = gridloom.run(pair(), fork(), strategy(gridloom.WorkflowStrategy, place), **IDEAL)
    # `a` ends on `slow` at 2. Two edges share the wire until 4. Then `fast` runs two tasks of 2 s.
    assert (result.strategy, result.makespan) == ("mine", pytest.approx(8))
    assert seen == {"a": (0, 1, 0, []), "b": (2, 2, 1, [(0, 1e8)]), "c": (2, 2, 1, [(0, 1e8)])}


def test_a_stream_strategy_agrees_with_queueing_theory():
    class OnlyFast(gridloom.StreamStrategy):
        def place(self, flops, view):
            return max(view.servers, key=view.speed)

    jobs = gridloom.Workload('jobs = 30000\nwarmup = 1000\n[[source]]\nrate = 1\nflops = "exp(mean=1Gf)"\n')
    # M/M/1 with 1 arrival and 2 services per second: the mean response is 1 / (2 - 1).
    assert gridloom.run(pair(), jobs, OnlyFast).to_pandas().mean_response.item() == pytest.approx(1, rel=0.08)


def test_each_run_has_its_own_state_and_seeded_draws():
    class Gambler(gridloom.BagStrategy):
        randomized = True

        def __init__(self):
            self.placed = []

        def place(self, task, view):
            assert task not in self.placed
            self.placed.append(task)
            return self.random.choice(view.up())

    rankings = [gridloom.compare(TWO_SITES, SMALL_BAG, [Gambler(), "heap"], replications=4).table() for _ in range(2)]
    gambler = next(record for record in rankings[0] if record["strategy"] == "gambler")
    assert rankings[0] == rankings[1] and gambler["makespan_low"] < gambler["makespan_high"]


@pytest.mark.parametrize("simulate", [gridloom.run, gridloom.compare])
@pytest.mark.parametrize(
    ("base", "workload"),
    [(gridloom.BagStrategy, SMALL_BAG), (gridloom.WorkflowStrategy, fork()), (gridloom.StreamStrategy, stream(100))],
)
class TestMistakes:
    def test_an_exception_keeps_its_traceback(self, simulate, base, workload):
        def place(self, task, view):
            return {}["missing"]

        with pytest.raises(KeyError) as raised:
            simulate(pair(), workload, strategy(base, place))
        assert traceback.extract_tb(raised.tb)[-1].line == 'return {}["missing"]'

    @pytest.mark.parametrize("answer", [99, -1, "fast", 0.5])
    def test_a_wrong_answer_is_an_error(self, simulate, base, workload, answer):
        with pytest.raises((gridloom.InputError, IndexError, TypeError), match=str(answer)):
            simulate(pair(), workload, strategy(base, lambda *_: answer))

    def test_never_placing_is_an_error(self, simulate, base, workload):
        with pytest.raises(gridloom.Error):
            simulate(pair(), workload, strategy(base, lambda *_: None))

    def test_a_view_cannot_outlive_its_call(self, simulate, base, workload):
        views = []
        simulate(pair(), workload, strategy(base, lambda _, task, view: views.append(view) or 0))
        with pytest.raises(RuntimeError, match="while `place` runs"):
            _ = views[0].now


def test_an_exception_is_not_taken_for_a_skipped_strategy():
    with pytest.raises(ZeroDivisionError):
        gridloom.compare(TWO_SITES, SMALL_BAG, ["heap", Broken])


def test_a_strategy_of_another_kind_or_with_a_taken_name_is_refused():
    with pytest.raises(gridloom.InputError, match="another kind"):
        gridloom.run(pair(), fork(), InTurn)
    with pytest.raises(ValueError, match="two strategies are called `in-turn`"):
        gridloom.compare(TWO_SITES, BAG, [InTurn, InTurn()])

import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import gridloom
import pytest
from support import SMALL_BAG, TWO_SITES, Broken, EndsItsWorker, InTurn, command, fork, pair

STUDY = {
    "platforms": [TWO_SITES],
    "workloads": ["tasks(20, flops=exp(mean=1Gf), bytes=$bytes)"],
    "parameters": {"bytes": ["1kB", "1MB"]},
    "replications": 3,
}


def test_a_file_gives_the_commands_table(tmp_path):
    path = tmp_path / "study.toml"
    path.write_text('platforms = ["cluster(hosts=4)"]\nworkloads = ["tasks(20)"]\nstrategies = ["heap", "random"]\n')
    swept = gridloom.sweep(path, out=tmp_path / "ours", replications=2, seed=5)
    command("sweep", path, "--out", tmp_path / "theirs", "--replications=2", "--seed=5")
    assert (tmp_path / "ours/results.csv").read_text() == (tmp_path / "theirs/results.csv").read_text()
    assert (len(swept.to_pandas()), len(swept.to_polars()), len(swept.summary)) == (4, 4, 2)
    assert "<img" in swept._repr_html_()


def test_objects_can_be_swept():
    swept = gridloom.sweep(platforms=[pair()], workloads=[fork()], strategies="heft", options={"hosts": "fast"})
    assert swept.results["makespan"] == [5]


def test_a_python_strategy_equals_its_built_in_twin():
    frame = gridloom.sweep(strategies=[InTurn, "round-robin"], **STUDY).to_pandas()
    ours, theirs = (list(frame[frame.strategy == name].makespan) for name in ("in-turn", "round-robin"))
    assert ours == theirs and len(set(ours)) == 6


@pytest.mark.parametrize("kind", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_an_executor_gives_the_local_results_without_the_files(kind, tmp_path):
    class DeletesTheInput(kind):
        def submit(self, *arguments):
            (tmp_path / "two-sites.xml").unlink(missing_ok=True)
            return super().submit(*arguments)

    study = {**STUDY, "platforms": [shutil.copy(TWO_SITES, tmp_path)], "strategies": ["heap", "random"]}
    local = gridloom.sweep(**study)
    with DeletesTheInput(2) as executor:
        assert gridloom.sweep(executor=executor, batch_size=5, **study).results == local.results


def test_dask_loses_nothing_when_a_worker_dies(tmp_path):
    from distributed import Client, LocalCluster

    study = {**STUDY, "strategies": ["heap", EndsItsWorker(tmp_path / "mark")]}
    settings = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
        remote = gridloom.sweep(executor=client.get_executor(pure=False), batch_size=2, **study)
    assert (tmp_path / "mark").exists()
    assert remote.results == gridloom.sweep(**study).results and set(remote.results["status"]) == {"done"}


def test_a_broken_pool_keeps_what_it_had_done(tmp_path):
    study = {**STUDY, "strategies": ["heap", EndsItsWorker(tmp_path / "mark")], "batch_size": 1}
    with ProcessPoolExecutor(1) as executor, pytest.raises(BrokenProcessPool):
        gridloom.sweep(executor=executor, out=tmp_path / "out", **study)
    with pytest.raises(gridloom.InputError, match="resume=True"):
        gridloom.sweep(out=tmp_path / "out", **study)
    assert gridloom.sweep(out=tmp_path / "out", resume=True, **study).results == gridloom.sweep(**study).results


def test_an_exception_in_a_strategy_ends_the_sweep():
    with ProcessPoolExecutor(1) as pool:
        for executor in None, pool:
            with pytest.raises(ZeroDivisionError):
                gridloom.sweep(platforms=[TWO_SITES], workloads=[SMALL_BAG], strategies=Broken, executor=executor)

import pickle

import gridloom
import networkx
import numpy
import pytest
from gridloom import Platform, Workflow
from support import BAG, IDEAL, ROOT, TWO_SITES, command, fork, pair


@pytest.mark.filterwarnings("ignore:SimGrid")
@pytest.mark.parametrize("name", ["two-sites.xml", "unreliable.xml", "two-hosts.xml"])
def test_a_platform_keeps_its_times_when_saved_or_pickled(name, tmp_path):
    path = ROOT / "platforms" / name
    platform = Platform.load(path)
    platform.save(tmp_path / "saved.xml")
    copies = [platform, pickle.loads(pickle.dumps(platform)), tmp_path / "saved.xml"]
    assert [gridloom.run(copy, BAG).makespan for copy in copies] == [gridloom.run(path, BAG).makespan] * 3


def test_a_platform_holds_its_profile(tmp_path):
    (tmp_path / "half.txt").write_text("0 0.5\n")
    platform = pair(speed_file=tmp_path / "half.txt")
    (tmp_path / "half.txt").unlink()
    platform.save(tmp_path / "saved.xml")
    # 10 Gflop at half of 1 Gflop/s.
    for copy in pickle.loads(pickle.dumps(platform)), tmp_path / "saved.xml":
        assert gridloom.run(copy, fork(), hosts="slow").makespan == pytest.approx(20)


def test_a_graph_becomes_a_platform_and_comes_back():
    graph = networkx.Graph()
    graph.add_nodes_from(["a", "b&c"], speed="1Gf")
    graph.add_edge("a", "hub", bandwidth="100MBps", latency=0.25, sharing_policy="SPLITDUPLEX")
    graph.add_edge("hub", "b&c", bandwidth=5e7, latency=0.25)
    back = Platform.from_networkx(graph).to_networkx()
    assert {frozenset(edge) for edge in back.edges} == {frozenset(edge) for edge in graph.edges}
    assert (back.nodes["a"]["speed"], back.edges["a", "hub"]["sharing_policy"]) == (1e9, "SPLITDUPLEX")
    task = gridloom.Workload("flops,bytes\n1e9,1e6\n")
    # 0.5 s of latency, 1 MB at 50 MB/s, and 1 s of computing.
    assert gridloom.run(Platform.from_networkx(back), task, model="raw").makespan == pytest.approx(1.52)


def test_a_backbone_is_not_dropped_silently():
    cluster = '<cluster id="c" prefix="n" suffix="" radical="0-3" speed="1Gf" bw="1GBps" lat="0" bb_bw="1GBps"/>'
    with pytest.raises(gridloom.InputError, match="backbone"):
        Platform.from_networkx(Platform(f'<platform version="4.1">{cluster}</platform>').to_networkx())


def test_a_workflow_survives_files_graphs_and_pickling(tmp_path):
    fork().save(tmp_path / "fork.dot")
    graph = fork().to_networkx()
    assert (graph.nodes["b"], graph.edges["a", "b"]) == ({"flops": 4e9}, {"bytes": 1e8})
    graph.nodes["b"]["flops"] = numpy.int64(4e9)
    for copy in Workflow.load(tmp_path / "fork.dot"), Workflow.from_networkx(graph), pickle.loads(pickle.dumps(fork())):
        assert networkx.utils.graphs_equal(copy.to_networkx(), fork().to_networkx())
        assert gridloom.run(pair(), copy, hosts="fast", **IDEAL).makespan == pytest.approx(5)


def test_a_cycle_is_an_input_error():
    workflow = fork()
    workflow.add_edge("b", "a")
    with pytest.raises(gridloom.InputError, match="cycle"):
        gridloom.run(pair(), workflow)


def test_generators_are_those_of_the_command():
    platform = Platform.generate("cluster", hosts=3, speed="uniform(1Gf, 4Gf)", seed=2)
    printed = command("generate", "cluster", "--hosts=3", "--speed=uniform(1Gf, 4Gf)", "--seed=2").stdout
    assert (len(platform.hosts), platform.to_text()) == (3, Platform(printed).to_text())
    assert gridloom.check(gridloom.generate_tasks(7, flops="2Gf")).task_table.tasks == 7
    assert gridloom.check(platform, gridloom.generate_deployment(platform, tasks=5)).deployment.actors == 3
    assert gridloom.generate_profile("load", seed=1) == command("generate", "load", "--seed=1").stdout
    with pytest.raises(gridloom.InputError, match="hosts"):
        Platform.generate("cluster", hosts=-1)


def test_a_workflow_is_generated():
    chain = Workflow.generate("chain", tasks=5, flops="2Gf")
    assert (len(chain.edges), gridloom.run(pair(), chain).makespan) == (4, pytest.approx(5))


def test_objects_draw_themselves(tmp_path):
    for drawable in Platform.load(TWO_SITES), fork():
        drawable.draw(tmp_path / "picture.svg")
        assert "<svg" in (tmp_path / "picture.svg").read_text() and "<img" in drawable._repr_html_()

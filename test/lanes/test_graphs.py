import json
import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import Oracle
from scipy.sparse.csgraph import csgraph_from_dense, floyd_warshall
from worlds import RING, floor, geojson

from planner_node import (
    MapError,
    Planner,
    PlannerConfig,
    PlanningError,
    Reason,
    RouteGraph,
    load_map,
)
from planner_node.bench.scenarios import ROBOT_MAPS
from planner_node.lanes import LanePlanner

ALGORITHMS = "astar", "ida", "sma"


@st.composite
def graphs(draw):
    """A graph, scipy's costs on it, and a generator. Whole costs make ties, and some are zero."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    count, directed = random.integers(1, 30), random.random() < 0.5
    nodes = dict(enumerate(random.random((count, 2)).tolist()))
    costs = (
        random.integers(0, 5, 3 * count)
        if random.random() < 0.5
        else random.random(3 * count) * 1e-3
    )
    edges = [
        (*random.integers(count, size=2).tolist(), cost)
        for cost in costs[: random.integers(3 * count)]
    ]
    dense = np.full((count, count), np.inf)
    for a, b, cost in edges:
        dense[a, b] = min(dense[a, b], cost)
    expected = floyd_warshall(csgraph_from_dense(dense, null_value=np.inf), directed=directed)
    return RouteGraph(nodes, edges, directed), expected, random


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@given(graphs(), st.sampled_from(["euclidean", "zero", "inconsistent"]))
def test_each_search_finds_scipys_cost(algorithm, made, heuristic):
    graph, expected, random = made
    if heuristic == "inconsistent":
        shares = random.choice([0, 0.3, 1 - 1e-12], len(expected))

        def heuristic(node, goal):
            return shares[node] * min(expected[node, goal], 1e6)

    for start, goal in random.integers(len(expected), size=(5, 2)).tolist():
        memory = int(random.choice([len(expected), 12, 6, 3]))
        try:
            route = graph.route(
                start, goal, heuristic, algorithm=algorithm, max_nodes=memory, max_planning_time=60
            )
        except PlanningError as error:
            if error.reason is Reason.NO_PATH:
                assert expected[start, goal] == math.inf
            else:
                assert (algorithm, error.reason) == ("sma", Reason.INVALID_REQUEST)
                assert memory < len(expected)
            continue
        assert route.cost == pytest.approx(expected[start, goal])
        assert route.cost == pytest.approx(sum(graph.edges[a][b] for a, b in pairwise(route.nodes)))
        assert (route.nodes[0], route.nodes[-1]) == (start, goal)
        assert algorithm != "sma" or route.held <= memory


@given(graphs())
def test_all_pairs_agree_with_floyd_warshall(made):
    graph, expected, _ = made
    assert graph.all_pairs() == pytest.approx(expected)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@given(graphs())
def test_a_weight_bounds_the_cost(algorithm, made):
    graph, expected, random = made
    goal = int(random.choice(np.flatnonzero(np.isfinite(expected[0]))))
    route = graph.route(
        0,
        goal,
        lambda node, goal: min(expected[node, goal], 1e6) * (node % 2),
        weight=2,
        algorithm=algorithm,
    )
    assert route.cost <= 2 * expected[0, goal] + 1e-12


def test_the_count_of_expansions_includes_the_goal_and_a_missing_cost_is_the_length():
    graph = RouteGraph({"S": (0, 0), "A": (2, 1), "G": (5, 5)}, [("S", "A", 3), ("A", "G")])
    assert graph.route("G", "S")[:3] == (["G", "A", "S"], 8, 3)


def test_too_little_memory_or_time_is_said():
    line = RouteGraph({n: (n, 0) for n in range(6)}, [*pairwise(range(6)), (0, 5, 99)])
    assert line.route(0, 5, algorithm="sma", max_nodes=6).cost == 5
    with pytest.raises(PlanningError, match=r"max_nodes \(5\) is too little"):
        line.route(0, 5, algorithm="sma", max_nodes=5)
    for algorithm in ALGORITHMS:
        with pytest.raises(PlanningError, match="max_planning_time"):
            line.route(0, 5, algorithm=algorithm, max_planning_time=1e-12)


@pytest.mark.parametrize("cost", [-1, math.inf, math.nan, "dear"])
def test_a_bad_cost_is_refused_by_its_edge(cost):
    with pytest.raises(MapError, match="the edge from 'S' to 'G' costs"):
        RouteGraph({"S": (0, 0), "G": (1, 0)}, [("S", "G", cost)])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"endid": 1', '"endid": 77', "names 77, which is no node"),
        ('"endid": 1', '"end": 1', "has no endid"),
        ('"id": 1', '"id": 0', "two nodes have the id 0"),
        ('"features": [', '"features": [3, ', "feature 1 is not"),
        ("]}", "", "not valid JSON"),
        ("[5.0, 1.0]", '["5,0", 1]', "node 1 must be at two finite numbers"),
        ("[5.0, 1.0]", '"51"', "node 1 must be at two finite numbers"),
        ('"endid": 1', '"endid": 1, "overridable": "maybe"', "0 to 1: overridable must be"),
        ('"endid": 1', '"endid": 1, "metadata": {"speed_limit": -1}', "0 to 1: speed_limit must"),
        ('"endid": 1', '"endid": 1, "metadata": {"speed_limit": "slow"}', "speed_limit must"),
        ('"endid": 1', '"endid": 1, "metadata": 3', "0 to 1: metadata must be"),
    ],
)
def test_a_broken_graph_file_is_refused(tmp_path, old, new, cause):
    (file := tmp_path / "lanes.geojson").write_text(geojson(RING).replace(old, new, 1))
    with pytest.raises(MapError, match=rf"lanes\.geojson: .*{cause}"):
        RouteGraph.load(file)


def test_a_files_edges_run_one_way_at_the_cost_that_nav2_gives_them(tmp_path):
    document = json.loads(geojson(RING))
    document["features"][4]["properties"].update(cost=50, overridable=False, startid="0")
    document["features"][6]["properties"].update(cost=50)
    document["features"][8]["properties"].update(metadata={"speed_limit": 0.5})
    del document["features"][5]
    (file := tmp_path / "lanes.geojson").write_text(json.dumps(document), "utf-8-sig")
    edges = RouteGraph.load(file).edges
    assert (edges[0], edges[1]) == ({1: 50, 3: 2}, {2: 4})


def loaded(folder, document):
    (file := folder / "lanes.geojson").write_text(json.dumps(document))
    return RouteGraph.load(file)


def test_numbers_and_flags_may_be_saved_as_text(tmp_path):
    document = json.loads(geojson(RING), parse_int=str, parse_float=str)
    document["features"][4]["properties"].update(cost="50", overridable="False")
    document["features"][5]["properties"].update(metadata={"speed_limit": "0.5"})
    graph = loaded(tmp_path, document)
    assert graph.nodes == RING.nodes
    assert (graph.edges[0][1], graph.edges[1][0]) == (50, 8)


@pytest.mark.parametrize("zero", [0, 0.0, "0"])
def test_no_route_takes_an_edge_whose_speed_limit_is_0(tmp_path, caplog, zero):
    """Nav2 divides the length by it, unless the edge has a cost of its own."""
    caplog.set_level("WARNING")
    document, stopped = json.loads(geojson(RING)), {"speed_limit": zero}
    document["features"][4]["properties"].update(metadata=stopped)
    document["features"][5]["properties"].update(metadata=stopped, cost=1, overridable=False)
    graph = loaded(tmp_path, document)
    assert (graph.route(0, 1).nodes, graph.route(1, 0).nodes) == ([0, 3, 2, 1], [1, 0])
    assert caplog.messages[0].endswith("speed_limit of 0: the edge from 0 to 1")


def test_the_log_names_the_operations_that_are_not_run(tmp_path, caplog):
    caplog.set_level("WARNING")
    document = json.loads(geojson(RING))
    assert loaded(tmp_path, document).edges == RING.edges and not caplog.messages
    lift, door = {"type": "call_lift", "trigger": "NODE"}, {"type": "open_door"}
    document["features"][2]["properties"].update(operations=[lift])
    document["features"][4]["properties"].update(operations={"front": door})
    assert loaded(tmp_path, document).edges == RING.edges
    (message,) = caplog.messages
    assert message.endswith("'call_lift' at node 2, 'open_door' at the edge from 0 to 1")


def test_the_robot_keeps_to_open_lanes_and_never_doubles_back():
    planner = Planner(floor(6, 4), PlannerConfig(lane_detour=0))
    lanes, ends = LanePlanner(planner, RING), ((1.8, 0.8), (5.2, 1, 2.0))
    route, plan = lanes.route(*ends)
    assert route.nodes == [0, 1]
    assert plan.waypoints == pytest.approx(np.array([(1.8, 0.8), (1.8, 1), (5, 1), (5.2, 1)]))
    planner.update_map(blocked := floor(6, 4, (3, 0.9, 3.2, 1.1)))
    route, plan = lanes.route(*ends)
    assert route.nodes == [0, 3, 2, 1]
    assert plan.poses[-1].tolist() == [5.2, 1, 2.0]
    assert Oracle(blocked, PlannerConfig()).is_safe(plan.waypoints)
    planner.update_map(floor(6, 4, (3, 0.9, 3.2, 1.1), (3, 2.9, 3.2, 3.1)))
    with pytest.raises(PlanningError, match="no open lanes lead"):
        lanes.route(*ends)


def test_ends_part_way_along_a_one_way_lane_keep_to_it_and_to_its_direction():
    corners = {"A": (1, 1), "B": (19, 1), "C": (19, 3), "M": (10, 3), "D": (1, 3)}
    planner = Planner(floor(20, 4), PlannerConfig(lane_detour=0))
    lanes = LanePlanner(planner, RouteGraph(corners, pairwise("ABCMDA"), directed=True))
    for x in np.arange(1.1, 17, 0.2):
        plan = lanes.plan((x, 1), (18, 1))
        assert plan.waypoints.tolist() == [[x, 1], [18, 1]]
    assert lanes.plan((9, 1), (2, 1)).length == pytest.approx(40 - 7)
    assert lanes.plan((11, 1), (19, 1.8)).length == pytest.approx(8.8)
    planner.update_map(floor(20, 4, (5, 0.9, 5.2, 1.1)))
    assert lanes.plan((8, 1), (19, 3)).length == pytest.approx(13)
    with pytest.raises(PlanningError, match="no open lanes lead"):
        lanes.plan((3, 1), (19, 3))


@pytest.mark.parametrize("name", ["sample", "depot", "warehouse"])
def test_nav2s_graphs_load_and_route(data, name):
    graph = RouteGraph.load(data / f"graphs/{name}_graph.geojson")
    names, costs = list(graph.nodes), graph.all_pairs()
    pairs = np.random.default_rng(0).choice(np.argwhere(np.isfinite(costs)), 15)
    for a, b in pairs:
        for algorithm in ALGORITHMS:
            assert graph.route(names[a], names[b], algorithm=algorithm).cost == pytest.approx(
                costs[a, b]
            )
    if name in ROBOT_MAPS:
        grid = load_map(data / "ros" / ROBOT_MAPS[name])
        lanes, oracle = LanePlanner(Planner(grid), graph), Oracle(grid, PlannerConfig())
        for a, b in pairs:
            assert oracle.is_safe(
                lanes.plan(graph.nodes[names[a]], graph.nodes[names[b]]).waypoints
            )

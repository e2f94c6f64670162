"""The same parameters give the same robot, or the same refusal, by every way in."""

from dataclasses import replace
from pathlib import Path

import pytest
from parameter_files import (
    BOX,
    NAV2_WAYS,
    REFUSALS,
    commanded,
    launched,
    nav2_file,
    saved,
    served,
)

from planner_node import PlannerConfig, load_map
from planner_node.cli.stops.reading import read_stops
from planner_node.config.node_settings import NodeSettings
from planner_node.config.reader import read_node
from planner_node.config.robot_file import RobotFile, read_file
from planner_node.config.stock_planners import OURS
from planner_node.ros.launching.nav2_params import with_our_plugin
from planner_node.tracking import TrackingSettings


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def by_the_node(values):
    return read_node([PlannerConfig(), NodeSettings(), TrackingSettings()], values)[0]


WAYS = {
    "node": by_the_node,
    "node's file": lambda values: commanded(saved({"/**": {"ros__parameters": values}})),
    **{way.__name__: lambda values, way=way: way(nav2_file(values)) for way in NAV2_WAYS},
}
every_way = pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)


@every_way
@pytest.mark.parametrize("model", [{}, {"motion_model": "auto"}])
def test_a_turning_radius_alone_is_a_car(way, model, caplog):
    caplog.set_level("INFO")
    robot = way({"minimum_turning_radius": 1} | model).robot
    assert (robot.can_spin, robot.turning_radius) == (False, 1)
    assert "turn on the spot" not in caplog.text


@every_way
@pytest.mark.parametrize("model", ["differential", "omni"])
def test_the_log_says_that_a_robot_with_a_radius_may_still_spin(way, model, caplog):
    caplog.set_level("INFO")
    assert way({"minimum_turning_radius": 1, "motion_model": model}).robot.can_spin
    assert caplog.text.count("may still turn on the spot") == 1


def test_under_nav2_a_polygon_stays_on_the_map_though_it_may_cross_unknown_space():
    for config in (
        served(nav2_file({"footprint": BOX})),
        replace(commanded(nav2_file({}, footprint=BOX), "--weight", "2"), tolerance=0),
        commanded(nav2_file({}), "--footprint", BOX),
    ):
        assert config.allow_unknown and config.stays_on_map
    assert not commanded(nav2_file({}, footprint=BOX), "--robot-radius", "0.3").stays_on_map
    assert commanded(nav2_file({"allow_unknown": False})).stays_on_map
    assert not by_the_node({"footprint": BOX, "allow_unknown": True}).stays_on_map


@every_way
@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("robot_raduis", "did you mean robot_radius"),
        ("RobotRadius", "did you mean robot_radius"),
        ("robot.radius", "did you mean robot_radius"),
        ("foot_print", "did you mean footprint"),
        ("wieght", "did you mean weight"),
        ("min_turning_radius", "did you mean minimum_turning_radius"),
        ("turning_radius", "write minimum_turning_radius"),
        ("outer_radius", "robot_radius or footprint"),
        ("radius", "robot_radius or footprint"),
        ("robot_width", "robot_radius or footprint"),
        ("keepout_mask_file", "as keepout|KeepoutFilter"),
        ("no_go_zones", "as keepout|KeepoutFilter"),
        ("zones_file", "polygons as zones"),
        ("one_way_aisles", "polygons as zones"),
        ("zone", "did you mean zones"),
        ("slow_zones", "as speed_mask|SpeedFilter"),
    ],
)
def test_a_name_that_is_unsafe_to_ignore_is_refused_with_what_to_write(way, name, advice):
    with pytest.raises(REFUSALS, match=f"{name} is not a parameter.*({advice})"):
        way({name: 0.6})


@pytest.mark.parametrize("way", [served, commanded, lambda file: with_our_plugin(file, "", {})])
def test_keepout_left_in_a_nav2_file_is_refused_unless_it_is_empty(way):
    for place in (nav2_file, lambda values: nav2_file({}, values)):
        with pytest.raises(REFUSALS, match="add a KeepoutFilter"):
            way(place({"keepout": "mask.yaml"}))
        way(place({"keepout": ""}))


@pytest.mark.parametrize("way", NAV2_WAYS)
def test_rules_that_nav2s_server_would_ignore_are_refused(way):
    with pytest.raises(REFUSALS, match="zones is not a parameter of the server; put it under Grid"):
        way(nav2_file({}, {"zones": "site.json"}))
    with pytest.raises(REFUSALS, match="add a SpeedFilter"):
        way(nav2_file({"speed_mask": "slow.yaml"}))


def test_the_commands_take_the_zones_and_lanes_of_the_plugins_block():
    block = {"zones": "site.json", "graph_file": "lanes.geojson", "closed_lanes": [12, 13]}
    _, node, _ = read_file(RobotFile(nav2_file(block)), {}, 0.05)
    assert (node.zones, node.graph_file, node.closed_ids) == (
        *list(block.values())[:2],
        ("12", "13"),
    )


OF_OTHERS = """
    robot_description base_frame base_frame_id robot_frame global_frame base_footprint time_zone
    xy_goal_tolerance goal_tolerance transform_tolerance inflation_radius wheel_radius wheel_base
    width height deadzone robot_model_type occupied_thresh_default speed_limit_topic

    allow_partial_planning analytic_expansion_max_cost analytic_expansion_ratio change_penalty
    cache_obstacle_heuristic coarse_search_resolution cost_travel_multiplier downsample_costmap
    how_many_corners max_iterations non_straight_penalty retrospective_penalty rotation_penalty
    smooth_path smoother.tolerance use_astar use_quadratic_cost_penalty w_heuristic_cost
"""


@every_way
def test_the_names_of_other_nodes_and_of_stock_planners_are_only_logged(way, caplog):
    caplog.set_level("INFO")
    way(dict.fromkeys(OF_OTHERS.split(), 1) | {"motion_model": "omni", "use_sim_time": True})
    assert all(name in caplog.text for name in OF_OTHERS.split())


def laughs(first, each):
    lines = (f"a{n + 1}: &a{n + 1} " + each % ", ".join([f"*a{n}"] * 9) for n in range(9))
    return "\n".join([f"a0: &a0 {first}", *lines])


def stops_in(file):
    return read_stops(Path(file))


@pytest.mark.parametrize(
    "read",
    [
        commanded,
        launched,
        load_map,
        stops_in,
        lambda file: PlannerConfig(footprint=Path(file).read_text()),
    ],
)
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[" * 500 + "]" * 500, "too deep"),
        ("[" * 21 + "]" * 21, "too deep"),
        ("a: &a [*a]", "too deep"),
        (laughs("[x]", "[%s]"), "too large"),
        (laughs("{x: 1}", "{<<: [%s]}").rpartition("\n")[0], "too large"),
        ("#" * 300_000, "too large"),
        ("a: [", "not valid YAML"),
    ],
    ids=lambda text: text[:20],
)
def test_every_yaml_has_limits(read, text, cause):
    with pytest.raises(REFUSALS, match=cause):
        read(saved(text))


@pytest.mark.parametrize("way", NAV2_WAYS)
def test_anchors_and_merge_keys_work(way):
    file = saved(
        "/**: {ros__parameters: {Shared: &shared {tolerance: &near 0.1, weight: 3}}}\n"
        "planner_server:\n  ros__parameters:\n"
        f"    GridBased: {{<<: *shared, plugin: '{OURS}', weight: 2, pose_spacing: *near}}\n"
    )
    config = way(file)
    assert (config.tolerance, config.weight, config.pose_spacing) == (0.1, 2, 0.1)

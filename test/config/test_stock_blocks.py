"""A stock planner's block gives the robot that it gave that planner."""

import json
import math

import numpy as np
import pytest
from parameter_files import BOX, NAV2_WAYS, REFUSALS, commanded, launched, nav2_file, served

from planner_node.config.params_file import node_parameters
from planner_node.config.reader import read_block
from planner_node.config.stock_planners import HYBRID, LATTICE, NAVFN, SMAC_2D, THETA_STAR
from planner_node.ros.launching.nav2_params import with_our_plugin

SPINS = "spins"
SEARCH, RADIUS, FILE = "motion_model_for_search", "minimum_turning_radius", "lattice_filepath"
REVERSE, FINAL = "allow_reverse_expansion", "use_final_approach_orientation"
# As in Smac's README, which gives the settings of its three planners in one block.
OF_ALL_SMAC = {SEARCH: "DUBIN", RADIUS: 0.4, REVERSE: False, "rotation_penalty": 5.0} | {
    "angle_quantization_bins": 64,
    "cost_travel_multiplier": 2.0,
    "smooth_path": True,
}


@pytest.fixture(autouse=True)
def among_lattices(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for model in "ackermann", "Ackermann", "diff", "omni":
        metadata = {"motion_model": model, "turning_radius": 1}
        (tmp_path / lattice(model)).write_text(json.dumps({"lattice_metadata": metadata}))


def lattice(model):
    return f"{model}{'_capital' * model[0].isupper()}.json"


def swapped(file):
    """By its `plugin` line alone, so that the plugin is not told which planner it replaces."""
    return served(file)


def motion(config):
    robot = config.robot
    if robot.can_spin and not config.minimum_turning_radius:
        return SPINS
    return config.motion_model, robot.turning_radius, robot.can_reverse


every_way = pytest.mark.parametrize("way", [swapped, launched, commanded])
ways_that_know_the_planner = pytest.mark.parametrize("way", [launched, commanded])


@every_way
@pytest.mark.parametrize(
    ("plugin", "block", "moves", "tolerance"),
    [
        (NAVFN, {"use_astar": True}, SPINS, 0.5),
        (THETA_STAR, {"how_many_corners": 8}, SPINS, 0),
        (THETA_STAR, {"w_euc_cost": 1.0, "use_astar": False}, SPINS, 0),
        (SMAC_2D, {"cost_travel_multiplier": 2.0, "use_astar": False}, SPINS, 0.125),
        (SMAC_2D, OF_ALL_SMAC | {SEARCH: "2D", "tolerance": 0.3}, SPINS, 0.3),
        (SMAC_2D, {SEARCH: "MOORE", RADIUS: 0.4}, SPINS, 0.125),
        (HYBRID, OF_ALL_SMAC, ("ackermann", 0.4, False), 0.25),
        (HYBRID, OF_ALL_SMAC | {SEARCH: "REEDS_SHEPP"}, ("ackermann", 0.4, True), 0.25),
        (HYBRID, {SEARCH: "REEDS_SHEPP", REVERSE: True}, ("ackermann", 0.4, True), 0.25),
        (HYBRID, {RADIUS: 1.5, "use_astar": False}, ("ackermann", 1.5, False), 0.25),
        (HYBRID, {SEARCH: "DUBIN", "motion_model": "auto"}, ("ackermann", 0.4, False), 0.25),
        (HYBRID, {"angle_quantization_bins": 72, RADIUS: 0}, SPINS, 0.25),
        (LATTICE, {"rotation_penalty": 5.0}, ("ackermann", 0.5, False), 0.25),
        (LATTICE, {REVERSE: True}, ("ackermann", 0.5, True), 0.25),
        (LATTICE, {"rotation_penalty": 5.0, RADIUS: 0.2}, ("ackermann", 0.5, False), 0.25),
        (HYBRID, {"rotation_penalty": 5.0, RADIUS: 2}, ("ackermann", 2, False), 0.25),
        (LATTICE, {FILE: "", RADIUS: 0.4}, ("ackermann", 0.5, False), 0.25),
        (LATTICE, {FILE: lattice("Ackermann")}, ("ackermann", 1, False), 0.25),
        (LATTICE, {FILE: lattice("ackermann"), RADIUS: 0.4}, ("ackermann", 1, False), 0.25),
        (LATTICE, {FILE: lattice("ackermann"), RADIUS: 0}, ("ackermann", 1, False), 0.25),
        (LATTICE, {FILE: lattice("diff"), REVERSE: True}, ("differential", 1, True), 0.25),
        (LATTICE, {FILE: lattice("omni"), REVERSE: True}, ("omni", 1, False), 0.25),
        (LATTICE, {FILE: lattice("diff"), SEARCH: "MOORE"}, ("differential", 1, False), 0.25),
        (
            LATTICE,
            {FILE: lattice("ackermann"), SEARCH: "DUBIN", RADIUS: 1},
            ("ackermann", 1, False),
            0.25,
        ),
    ],
)
def test_a_block_gives_its_planners_motion_and_tolerance(way, plugin, block, moves, tolerance):
    config = way(nav2_file({"plugin": plugin} | block))
    assert (motion(config), config.tolerance) == (moves, tolerance)


@ways_that_know_the_planner
@pytest.mark.parametrize(
    ("plugin", "moves", "tolerance"),
    [
        (NAVFN, SPINS, 0.5),
        (THETA_STAR, SPINS, 0),
        (SMAC_2D, SPINS, 0.125),
        (HYBRID, ("ackermann", 0.4, False), 0.25),
        (LATTICE, ("ackermann", 0.5, False), 0.25),
    ],
)
def test_a_plugin_line_alone_gives_that_planners_defaults(way, plugin, moves, tolerance):
    for block in {"plugin": plugin}, {"plugin": plugin.replace("::", "/")}, {"replaces": plugin}:
        config = way(nav2_file(block))
        assert (motion(config), config.tolerance) == (moves, tolerance)


@pytest.mark.parametrize("way", NAV2_WAYS)
def test_a_block_of_no_known_planner_has_the_least_tolerance_of_any(way):
    assert way(nav2_file({})).tolerance == 0.125


@ways_that_know_the_planner
@pytest.mark.parametrize("plugin", [NAVFN, THETA_STAR, SMAC_2D])
def test_what_the_replaced_planner_ignores_is_ignored_with_a_warning(way, plugin, caplog):
    caplog.set_level("WARNING")
    left_over = {RADIUS: 1, "goal_heading_mode": "ALL_DIRECTION", "tolerance": 0.4}
    config = way(nav2_file({"plugin": plugin} | left_over))
    assert (motion(config), config.goal_heading_mode) == (SPINS, "default")
    assert config.tolerance == (0 if plugin == THETA_STAR else 0.4)
    assert f"ignoring {RADIUS}, as " in caplog.text


@pytest.mark.parametrize("way", NAV2_WAYS)
def test_our_own_parameters_are_obeyed_beside_a_2d_planners_names(way):
    config = way(nav2_file({"w_euc_cost": 1.0, "tolerance": 0.4}))
    assert config.tolerance == 0.4
    config = way(nav2_file({"use_astar": True, "goal_heading_mode": "all_direction"}))
    assert config.goal_heading_mode == "all_direction"


@pytest.mark.parametrize(
    ("block", "is_obeyed"),
    [
        ({"use_astar": True}, True),
        ({"replaces": THETA_STAR}, True),
        ({"motion_model": "ackermann", RADIUS: 1}, True),
        ({SEARCH: "DUBIN"}, False),
        ({SEARCH: "DUBIN", "motion_model": "ackermann"}, False),
        ({"replaces": HYBRID}, False),
        ({FILE: lattice("diff")}, False),
    ],
)
def test_hybrid_and_lattice_always_end_at_the_goals_yaw(block, is_obeyed):
    server = node_parameters(nav2_file(block | {FINAL: True}), "planner_server")
    assert read_block("GridBased", server, {}).use_final_approach_orientation == is_obeyed


@every_way
@pytest.mark.parametrize(
    ("name", "given", "taken"), [("reverse_penalty", 0.3, 1), ("cost_penalty", 250.0, 100)]
)
def test_a_penalty_that_smac_takes_is_taken(way, name, given, taken):
    config = way(nav2_file({"plugin": HYBRID, SEARCH: "REEDS_SHEPP", name: given}))
    assert getattr(config, name) == taken


@pytest.mark.parametrize(
    ("block", "by_lattice"),
    [
        ({FILE: lattice("diff")}, ("differential", 1, False)),
        ({FILE: lattice("ackermann")}, ("ackermann", 1, False)),
        ({REVERSE: True}, ("ackermann", 0.5, True)),
    ],
)
def test_a_block_that_could_be_two_robots_is_refused_until_its_planner_is_named(block, by_lattice):
    block = OF_ALL_SMAC | block
    with pytest.raises(ValueError, match="different robots; add `replaces: "):
        swapped(nav2_file(block))
    assert motion(swapped(nav2_file(block | {"replaces": HYBRID}))) == ("ackermann", 0.4, False)
    assert motion(swapped(nav2_file(block | {"replaces": LATTICE}))) == by_lattice


@pytest.mark.parametrize(
    "block",
    [
        {RADIUS: 1, "angle_quantization_bins": 72, FILE: lattice("diff")},
        {RADIUS: 1, "angle_quantization_bins": 72, REVERSE: True},
        {SEARCH: "MOORE", REVERSE: True},
        {SEARCH: "2D", FILE: lattice("ackermann")},
    ],
)
def test_what_is_left_over_from_another_planner_is_never_guessed_at(block):
    with pytest.raises(ValueError, match="different robots"):
        swapped(nav2_file(block))


@pytest.mark.parametrize("way", NAV2_WAYS)
def test_replaces_must_name_a_stock_planner(way):
    with pytest.raises(REFUSALS, match=f"did you mean {HYBRID}"):
        way(nav2_file({"replaces": "nav2_smac_planner::SmacPlannerHybird"}))


@every_way
def test_our_motion_model_makes_the_radius_beside_it_ours(way):
    block = {"plugin": LATTICE, FILE: lattice("diff"), "motion_model": "ackermann", RADIUS: 2}
    assert motion(way(nav2_file(block))) == ("ackermann", 2, False)
    block = {"plugin": HYBRID, SEARCH: "DUBIN", "motion_model": "differential"}
    assert motion(way(nav2_file(block))) == SPINS


@every_way
def test_a_lattices_radius_needs_no_warning(way, caplog):
    caplog.set_level("WARNING")
    assert way(nav2_file({"plugin": LATTICE, FILE: lattice("diff")})).robot.can_spin
    assert "spot" not in caplog.text


def test_the_launch_file_leaves_a_lattices_path_for_nav2_to_substitute():
    path = "$(find-pkg-share my_robot)/diff.json"
    tree = with_our_plugin(nav2_file({"plugin": LATTICE, FILE: path}), "", {})
    assert tree["planner_server"]["ros__parameters"]["GridBased"][FILE] == path


@pytest.mark.parametrize("way", NAV2_WAYS)
@pytest.mark.parametrize(
    ("block", "costmap", "padding"),
    [
        ({}, {"robot_radius": 0.3}, 0.3 + 0.1),
        ({"robot_radius": 0.4}, {"footprint": BOX}, 0.4 + 0.1),
        ({}, {"footprint": BOX, "footprint_padding": 0}, 0.1 + 0.025),
        ({"footprint": BOX}, {"footprint_padding": 0.07}, 0.07 + 0.1 + 0.025),
    ],
)
def test_the_blocks_padding_is_added_to_any_body(way, block, costmap, padding):
    config = way(nav2_file(block | {"footprint_padding": 0.1}, **costmap))
    assert config.robot.body.padding == pytest.approx(padding, abs=0.005)


@pytest.mark.parametrize("way", NAV2_WAYS)
def test_a_body_covers_the_forks_that_nav2s_padding_moves_outwards(way):
    side = [(-0.5, 0.4), (1.0, 0.4), (1.0, 0.3), (0.2, 0.3)]
    outline = np.array(side + [(x, -y) for x, y in reversed(side)])
    body = way(nav2_file({}, footprint=str(outline.tolist()), footprint_padding=0.1)).robot.body
    assert body.covers(outline) and body.covers(outline + 0.1 * np.sign(outline))
    assert body.padding == pytest.approx(0.1 * math.sqrt(2) + 0.025)

"""`--params-file` finds the robot in Nav2's file, or says which choice is still to be made."""

import shlex

import pytest
from parameter_files import BOX, commanded, costmap_block, nav2_file, saved, server_block

from planner_node.cli.arguments import UsageError
from planner_node.cli.main import main
from planner_node.config.stock_planners import HYBRID, LATTICE, NAVFN, OURS, THETA_STAR

CAR = server_block(GridBased={"plugin": HYBRID, "minimum_turning_radius": 1.0})
LONG = costmap_block(footprint=BOX)
CORNER = 0.51, 0.31  # with the costmap's padding


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def under(namespace, tree):
    return {f"{namespace}/{node}": block for node, block in tree.items()}


@pytest.mark.parametrize(
    "tree",
    [
        CAR | LONG,
        {"robot1": CAR | LONG},
        {"fleet": {"robot1": CAR | LONG}},
        under("/robot1", CAR | LONG),
        under("/**", CAR | LONG),
        under("/*", CAR | LONG),
        under("/**", CAR) | under("/robot1", LONG),
        CAR | LONG["global_costmap"],
    ],
)
def test_the_only_robot_of_a_file_is_found_in_its_namespace(tree):
    config = commanded(saved(tree))
    assert (config.robot.can_spin, config.robot.turning_radius) == (False, 1)
    assert config.footprint[0] == CORNER


@pytest.mark.parametrize(
    "server",
    [{}, server_block(expected_planner_frequency=1.0), server_block(GridBased={"use_astar": True})],
)
def test_a_file_that_names_no_plugin_gives_the_costmaps_body_and_navfns_motion(server):
    config = commanded(saved(server | LONG))
    assert (config.footprint[0], config.robot.can_spin, config.tolerance) == (CORNER, True, 0.5)


def test_the_nodes_own_block_wins_over_a_costmap_alone():
    node = {"planner_node": {"ros__parameters": {"robot_radius": 0.4}}}
    for tree in node, {"/**": node["planner_node"]}:
        assert commanded(saved(tree | LONG)).robot.body.padding == 0.4


@pytest.mark.parametrize(
    "block",
    [
        lambda radius: costmap_block(robot_radius=radius),
        lambda radius: {"planner_node": {"ros__parameters": {"robot_radius": radius}}},
    ],
)
def test_a_flag_picks_one_of_several_namespaces(block):
    file = saved({"robot1": block(0.3), "robot2": block(0.5)})
    for flags in [], ["--namespace", "robot3"]:
        with pytest.raises(UsageError, match="/robot1, /robot2; pick one with --namespace"):
            commanded(file, *flags)
    for name, radius in ("robot1", 0.3), ("/robot2/", 0.5):
        assert commanded(file, "--namespace", name).robot_radius == pytest.approx(radius, abs=0.01)


def test_a_block_outside_any_namespace_counts_in_each():
    file = saved(CAR | {"robot1": LONG, "robot2": costmap_block(robot_radius=0.5)})
    config = commanded(file, "--namespace", "robot1")
    assert (config.robot.can_spin, config.footprint[0]) == (False, CORNER)
    assert not commanded(saved(CAR | LONG), "--namespace", "any").robot.can_spin


def test_flags_apply_before_a_lattice_file_is_missed():
    block = {"plugin": LATTICE, "lattice_filepath": "/robot/lattice.json"}
    file = nav2_file(block | {"allow_reverse_expansion": True, "minimum_turning_radius": 0.4})
    with pytest.raises(UsageError, match="gives no motion model"):
        commanded(file)
    robot = commanded(file, "--motion-model", "differential").robot
    assert robot.can_spin and robot.can_reverse
    with pytest.raises(UsageError, match="minimum_turning_radius must be above 0"):
        commanded(file, "--motion-model", "ackermann")  # the block's is left over
    flags = "--motion-model", "ackermann", "--minimum-turning-radius", "1"
    assert commanded(file, *flags).robot.turning_radius == 1


def test_flags_say_how_the_robot_of_an_unknown_planner_moves():
    file = nav2_file({"plugin": "other::Planner"}, footprint=BOX)
    with pytest.raises(UsageError, match="--motion-model"):
        commanded(file)
    config = commanded(file, "--motion-model", "omni")
    assert (config.robot.can_slide, config.footprint[0]) == (True, CORNER)


def test_a_radius_on_the_command_line_is_a_car_whatever_planner_the_file_names():
    file = nav2_file({"plugin": NAVFN})
    assert not commanded(file, "--minimum-turning-radius", "1").robot.can_spin


def with_planners(**plugins):
    blocks = {name: {"plugin": plugin} for name, plugin in plugins.items()}
    return saved(server_block(planner_plugins=list(plugins), **blocks) | LONG)


@pytest.mark.parametrize("first", [NAVFN, OURS])
def test_planners_for_different_robots_are_refused_until_a_flag_picks_one(first):
    file = with_planners(Grid=first, Car=HYBRID)
    for flags in [], ["--planner-id", "Cra"], ["--motion-model", "ackermann"]:
        with pytest.raises(UsageError, match="with --planner-id: Grid, Car"):
            commanded(file, *flags)
    assert commanded(file, "--planner-id", "Grid").robot.can_spin
    assert not commanded(file, "--planner-id", "Car").robot.can_spin
    assert not commanded(file, "--minimum-turning-radius", "1").robot.can_spin


def test_of_planners_for_one_robot_ours_is_read_or_else_the_first():
    assert commanded(with_planners(A=THETA_STAR, B=NAVFN)).tolerance == 0
    assert commanded(with_planners(A=THETA_STAR, B=OURS)).tolerance == 0.125


@pytest.mark.parametrize(
    ("costmap", "cell"),
    [({}, 0.2), ({"resolution": 0.05}, 0.2), ({"resolution": 0.05, "rolling_window": True}, 0.05)],
)
def test_a_costmap_has_the_maps_cells_unless_it_rolls(costmap, cell):
    config = commanded(nav2_file({}, footprint=BOX, **costmap), resolution=0.2)
    assert config.footprint_padding == cell / 2


def test_flags_stand_in_for_what_the_file_leaves_to_a_launch_file():
    file = nav2_file({"plugin": HYBRID}, footprint="[[<min_x>, 0]]")
    with pytest.raises(UsageError, match="global_costmap: footprint must be"):
        commanded(file)
    robot = commanded(file, "--robot-radius", "0.3", "--minimum-turning-radius", "0").robot
    assert robot.is_round and robot.body.padding == 0.3


def test_the_log_says_where_the_motion_is_a_guess(caplog):
    caplog.set_level("WARNING")
    commanded(saved({"my_server": CAR["planner_server"]} | LONG))
    commanded(with_planners(A=NAVFN, B="fork::SmacPlannerHybrid"))
    assert ["names no plugin" in text for text in caplog.messages] == [True, False]
    assert "ignoring the planner B" in caplog.text


def test_a_namespaces_own_block_wins_over_one_outside_it():
    file = saved({"r1": costmap_block(robot_radius=0.6)} | costmap_block(robot_radius=0.2))
    assert commanded(file, "--namespace", "r1").robot_radius > 0.6


def test_the_final_approach_orientation_leaves_the_goals_yaw_open():
    config = commanded(nav2_file({"plugin": NAVFN, "use_final_approach_orientation": True}))
    assert config.goal_heading_mode == "all_direction"


def test_the_command_that_info_suggests_keeps_the_choices(capsys):
    file = saved({"r1": LONG, "r2": CAR | LONG})
    choices = ["--namespace", "r2", "--planner-id", "GridBased"]
    assert not main(["info", "builtin", "--params-file", file, *choices])
    suggested = shlex.split(capsys.readouterr().out.partition("planner_node ")[2].splitlines()[0])
    assert not main(suggested)


def test_a_choice_needs_a_file(capsys):
    assert main(["info", "builtin", "--namespace", "robot1"]) != 0
    assert "need --params-file" in capsys.readouterr().err
